"""Tells from its content what a file is, and says how to bring in one that Roadworthy does not read."""

import pickle
import zipfile
from enum import Enum, auto
from pathlib import Path

from roadworthy.core.errors import RoadworthyError

MODEL_SUFFIXES = (".zip", ".pt", ".pth", ".onnx")
OTHER_SUFFIXES = (".keras", ".h5", ".safetensors", ".tflite", ".pb", ".pt2", ".ckpt", ".msgpack")
AS_FUNCTION = "load it in a function of your own, and name that: -D agents=FILE.py:FUNCTION"

_EXPORT = f"Export it to ONNX, or {AS_FUNCTION}."
_KERAS = f"a Keras or HDF5 file. {_EXPORT}"
_OLD_TORCH_MAGIC = b"\x8a\x0a\x6c\xfc\x9c\x46\xf9\x20\x6a\xa8\x50\x19"


class Format(Enum):
    STABLE_BASELINES = auto()
    STATE_DICT = auto()
    ONNX = auto()


def format_of(path: Path) -> Format:
    try:
        with path.open("rb") as file:
            start = file.read(64)
    except OSError as error:
        raise RoadworthyError(f"The model cannot be read: {error.strerror or error}.") from None
    members, suffix = _members(path), path.suffix.lower()
    if "policy.pth" in members:
        return Format.STABLE_BASELINES
    if other := _other_zip(members) or _other_file(start, suffix):
        raise RoadworthyError(f"This is {other}")
    if "data.pkl" in members or _OLD_TORCH_MAGIC in start or suffix in (".pt", ".pth"):
        return Format.STATE_DICT
    if suffix == ".onnx" or (start.startswith(b"\x08") and suffix != ".zip"):  # ONNX starts with its version field
        return Format.ONNX
    return Format.STABLE_BASELINES


def _members(path: Path) -> set[str]:
    try:
        with zipfile.ZipFile(path) as file:
            return {name.rsplit("/", 1)[-1] for name in file.namelist()}
    except (OSError, zipfile.BadZipFile, ValueError, NotImplementedError):
        return set()


def _other_zip(members: set[str]) -> str | None:
    if "constants.pkl" in members:
        return (
            f"a TorchScript file, which holds code. Save model.state_dict() instead, export to ONNX, or {AS_FUNCTION}."
        )
    if members & {"archive_format", "serialized_exported_program.json"}:
        return f"a torch.export program. {_EXPORT}"
    if "model.weights.h5" in members:
        return _KERAS
    if "parameter_list" in members:
        return f"a model of Stable Baselines 2, for TensorFlow. {_EXPORT}"
    if members and all(name.endswith(".npy") for name in members):
        return f"a NumPy archive. Save its layers as a PyTorch state_dict, or {AS_FUNCTION}."
    return None


def _other_file(start: bytes, suffix: str) -> str | None:
    if start.startswith(b"version https://git-lfs"):
        return "a Git LFS pointer, not the model itself. Fetch that with `git lfs pull`."
    if start.lstrip().lower().startswith((b"<!doctype html", b"<html")):
        return "a web page, not a model. Download the raw file."
    if start.startswith(b"\x89HDF"):
        return _KERAS
    if start[4:10] == b'\0\0\0\0{"':
        return "a safetensors file. Convert it with torch.save(safetensors.torch.load_file(FILE), 'NAME.pt')."
    if start[4:8] == b"TFL3":
        return f"a TensorFlow Lite model. {_EXPORT}"
    if suffix == ".pb":
        return f"a TensorFlow graph. {_EXPORT}"
    if suffix == ".msgpack":
        return f"a Flax checkpoint. {_EXPORT}"
    if start.startswith(pickle.PROTO) and _OLD_TORCH_MAGIC not in start:
        return f"a Python pickle, and no code from a model is run. Name a saved model, or {AS_FUNCTION}."
    return None
