"""The tensors in a file that torch.save wrote, read with `weights_only`."""

import re
import warnings
import zipfile
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Any

import numpy as np

from roadworthy.agents.cards.card import NetworkCard
from roadworthy.agents.files import archive
from roadworthy.agents.files.formats import AS_FUNCTION
from roadworthy.core.arrays import Singles
from roadworthy.core.errors import RoadworthyError, suggestion

_SCALING = re.compile(
    r"normali[sz]|rms|scaler|(obs|observation|state|input|running)s?_?(mean|std|var|norm|scale)|^(mean|std|var)$"
)
_MAX_DEPTH = 4


def read_checkpoint(path: Path) -> Mapping[Any, Any]:
    import torch

    if path.stat().st_size > archive.MAX_UNPACKED_BYTES:
        raise RoadworthyError(f"The file is larger than the limit of {archive.MAX_UNPACKED_BYTES // 10**6} MB.")
    try:
        if zipfile.is_zipfile(path):
            with zipfile.ZipFile(path) as file:
                archive.check_size(file.infolist())
        with torch.serialization.safe_globals(_numpy_numbers()), warnings.catch_warnings(action="ignore"):
            content = torch.load(path, map_location="cpu", weights_only=True)
    except RoadworthyError:
        raise
    except Exception as error:  # torch raises many kinds
        if named := re.search(r"GLOBAL ([\w.]+)", str(error)):
            raise RoadworthyError(
                f"The file holds a pickled object ({named[1]}), and no code from a model is run. Save the "
                f"weights alone, with torch.save(model.state_dict(), FILE), or {AS_FUNCTION}."
            ) from None
        raise RoadworthyError("This is not a whole file from torch.save. Download or save it again.") from None
    if not isinstance(content, Mapping):
        raise RoadworthyError(f"The file holds a {type(content).__name__}. Save model.state_dict() in it instead.")
    return content


def _numpy_numbers() -> list[Any]:
    """Checkpoints often note a reward or a step count as one."""
    types = (type(np.dtype(code)) for code in ("f4", "f8", "i4", "i8", "?"))
    builders: list[Any] = [np.float64(0).__reduce__()[0], np.zeros(0).__reduce__()[0]]
    of_numpy_1 = [(one, f"numpy.core.multiarray.{one.__name__}") for one in builders]
    return [*builders, *of_numpy_1, np.ndarray, np.dtype, *types]


def state_dicts(content: Mapping[Any, Any], key: str = "", depth: int = 0) -> Iterator[tuple[str, Mapping[Any, Any]]]:
    """Each with its key in the checkpoint, which is empty for the checkpoint itself."""
    if any(str(name).endswith("weight") and hasattr(value, "detach") for name, value in content.items()):
        yield key, content
    for name, value in content.items():
        if isinstance(value, Mapping) and depth < _MAX_DEPTH:
            yield from state_dicts(value, f"{key}.{name}" if key else str(name), depth + 1)


def state_dict_in(checkpoint: Mapping[Any, Any], card: NetworkCard) -> dict[str, Singles]:
    found = dict(state_dicts(checkpoint))
    if not found:
        raise RoadworthyError("The file holds no layers. Save model.state_dict() in it.")
    if card.key is None and len(found) > 1:
        raise RoadworthyError(
            f"The checkpoint holds several state_dicts: {', '.join(found)}. Name the one that drives, as in "
            f'"network: {{key: {max(found, key=bool)}}}".'
        )
    key = next(iter(found)) if card.key is None else card.key
    if key not in found:
        advice = suggestion(key, found) if any(found) else 'It is one itself, so remove "key".'
        raise RoadworthyError(f'The checkpoint has no state_dict under "{key}". {advice}')
    for name, value in checkpoint.items():
        if not key and hasattr(value, "detach"):  # it is judged with the layers
            continue
        if _SCALING.search(str(name)) and value is not None and value is not False and name not in (key, *card.ignore):
            raise RoadworthyError(
                f'The checkpoint\'s "{name}" suggests that observations were scaled. Export the network with '
                f'its scaling to ONNX, or add "ignore: [{name}]" under "network" if they were not.'
            )
    return archive.as_arrays({name: value for name, value in found[key].items() if hasattr(value, "detach")})
