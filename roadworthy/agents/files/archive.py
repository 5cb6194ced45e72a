"""The contents of a Stable-Baselines3 file, read without running anything from it.

Stable-Baselines3's own loader unpickles parts of the file, and a pickle can run any code. Here `data` is read
as JSON, its pickled fields are left alone, and the weights are loaded by torch with `weights_only`.
"""

import hashlib
import io
import json
import os
import re
import zipfile
import zlib
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np

from roadworthy.core.arrays import Singles
from roadworthy.core.checksums import read_checked, write_checked
from roadworthy.core.errors import RoadworthyError
from roadworthy.core.files import cache_folder

MAX_UNPACKED_BYTES = 500_000_000

_MODELS_REMEMBERED, _LARGEST_REMEMBERED = 64, 10_000_000
_DAMAGED = "Download or save it again."


@dataclass(frozen=True)
class Archive:
    data: dict[str, Any]
    weights: dict[str, Singles]
    version: str  # of Stable-Baselines3
    is_from_gym_0: bool = False  # or it does not show that it was saved with Gymnasium 1.0 or later


def read_archive(path: Path) -> Archive:
    try:
        with zipfile.ZipFile(path) as file:
            if not {"data", "policy.pth"} <= set(file.namelist()):
                raise RoadworthyError(
                    'This zip is no Stable-Baselines3 model: it lacks "data" or "policy.pth". Use a file written by '
                    "model.save()."
                )
            check_size([file.getinfo("data"), file.getinfo("policy.pth")])
            data = json.loads(file.read("data"))
            has_version = "_stable_baselines3_version" in file.namelist()
            version = file.open("_stable_baselines3_version").read(20).decode() if has_version else "unknown"
            system = file.open("system_info.txt").read(10_000) if "system_info.txt" in file.namelist() else b""
            packed_weights = file.read("policy.pth")
    except OSError as error:
        raise RoadworthyError(f"The model cannot be read: {error.strerror or error}.") from None
    except (zipfile.BadZipFile, zlib.error, EOFError, ValueError, RuntimeError):
        raise RoadworthyError(f"This is not a whole Stable-Baselines3 zip file. {_DAMAGED}") from None
    if not isinstance(data, dict):
        raise RoadworthyError(f'The model\'s "data" is not what Stable-Baselines3 writes. {_DAMAGED}')
    return Archive(data, _remembered_weights(packed_weights), version, not re.search(rb"Gymnasium: [1-9]", system))


def check_size(members: list[zipfile.ZipInfo]) -> None:
    if sum(member.file_size for member in members) > MAX_UNPACKED_BYTES:
        raise RoadworthyError(f"The model unpacks to more than the limit of {MAX_UNPACKED_BYTES // 10**6} MB.")


def _remembered_weights(packed: bytes) -> dict[str, Singles]:
    """Importing torch takes longer than a thousand episodes, so the last few small models are kept as arrays."""
    folder = cache_folder() / "weights"
    path = folder / f"{hashlib.sha256(packed).hexdigest()}.npz"
    if remembered := read_checked(path):
        with np.load(io.BytesIO(remembered)) as arrays:
            return dict(arrays)
    weights, buffer = _read_weights(packed), io.BytesIO()
    if len(packed) <= _LARGEST_REMEMBERED:
        with suppress(OSError):
            folder.mkdir(mode=0o700, parents=True, exist_ok=True)
            np.savez(buffer, **weights)  # type: ignore[arg-type]  # NumPy 2.1 would save allow_pickle as an array
            write_checked(path, buffer.getvalue())
            for old in sorted(folder.glob("*.npz"), key=os.path.getmtime)[:-_MODELS_REMEMBERED]:
                old.unlink()
    return weights


def _read_weights(packed: bytes) -> dict[str, Singles]:
    import torch

    try:
        if zipfile.is_zipfile(io.BytesIO(packed)):  # torch's format is a zip of its own
            check_size(zipfile.ZipFile(io.BytesIO(packed)).infolist())
        tensors = torch.load(io.BytesIO(packed), map_location="cpu", weights_only=True)
        return as_arrays(tensors)
    except RoadworthyError:
        raise
    except Exception:  # torch raises many kinds, for damaged files and for pickles that hold more than weights
        raise RoadworthyError(f"The model's weights are damaged, or hold code besides numbers. {_DAMAGED}") from None


def as_arrays(tensors: Mapping[Any, Any]) -> dict[str, Singles]:
    """Copies, so that further training does not change them."""
    if sum(tensor.numel() for tensor in tensors.values()) * 4 > MAX_UNPACKED_BYTES:
        raise RoadworthyError(f"The weights take more than the limit of {MAX_UNPACKED_BYTES // 10**6} MB.")
    weights = {str(name): tensor.detach().cpu().float().numpy().copy() for name, tensor in tensors.items()}
    for name, values in weights.items():
        if not np.isfinite(values).all():
            raise RoadworthyError(f'The weights "{name}" hold NaN or infinity: training diverged. Use an earlier save.')
    return weights
