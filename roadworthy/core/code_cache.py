"""Where machine code is kept between runs, so that neither stale nor damaged code is ever loaded."""

import hashlib
import io
import re
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from functools import cache
from pathlib import Path
from typing import Any

import numba
import numpy as np
from numba.core.caching import FunctionCache, IndexDataCacheFile

from roadworthy.core.checksums import read_checked, write_checked
from roadworthy.core.files import cache_folder

# Parsing each file whole would take ten times as long. The project has no relative imports; ruff sees to that.
_IMPORT = re.compile(r"^[ \t]*(?:from (roadworthy[\w.]*) import (\([^)]*\)|.*)|import (roadworthy[\w.]*))", re.M)
_ROOT = Path(__file__).parents[2]


def compiled_sources(module: str) -> list[Path]:
    """The module's file, and each of the project's that it imports, however indirectly.

    Numba compiles in the functions and constants that it finds there, but notices edits only to the module itself.
    """
    sources: set[Path] = set()
    waiting, seen = [module], {__name__}  # nothing from this module is compiled
    while waiting:
        name = waiting.pop()
        if name not in seen and (file := _file_of(name)):
            sources.add(file)
            waiting += _imported_names(file.read_text(encoding="utf-8"))
        seen.add(name)
    return sorted(sources)


def _file_of(module: str) -> Path | None:
    path = _ROOT.joinpath(*module.split("."))
    return next((file for file in (path.with_suffix(".py"), path / "__init__.py") if file.is_file()), None)


def _imported_names(source: str) -> Iterator[str]:
    """What is imported from a package may be a module, so those names are given too."""
    for package, members, module in _IMPORT.findall(source):
        yield package or module
        if package and _ROOT.joinpath(*package.split(".")).is_dir():
            yield from (f"{package}.{member}" for member in re.findall(r"\w+", members))


@cache
def _code_folder(module: str) -> Path:
    digest = hashlib.sha256(f"{numba.__version__} {np.__version__}".encode())
    for source in compiled_sources(module):
        digest.update(source.read_bytes())
    return cache_folder() / "compiled" / digest.hexdigest()[:16]


class _CheckedFiles(IndexDataCacheFile):  # type: ignore[misc]
    """Numba's index and data files, each with a checksum: garbled machine code may load, and then compute wrongly."""

    def save(self, key: Any, data: Any) -> None:
        super().save(key, (key, data))

    def load(self, key: Any) -> Any:
        """A new index numbers the data files anew, so the file that it names may still be another signature's."""
        saved_key, data = super().load(key) or (None, None)
        return data if saved_key == key else None

    def _load_index(self) -> Any:
        return super()._load_index() if read_checked(Path(self._index_path)) else {}

    def _load_data(self, name: str) -> Any:
        return super()._load_data(name) if read_checked(Path(self._data_path(name))) else None

    @contextmanager
    def _open_for_write(self, filepath: str) -> Iterator[io.BytesIO]:
        buffer = io.BytesIO()
        yield buffer
        write_checked(Path(filepath), buffer.getvalue())


class CodeCache(FunctionCache):  # type: ignore[misc]
    """Of one function. Raises RuntimeError if there is nowhere to keep it."""

    def __init__(self, function: Callable[..., Any]) -> None:
        usual_folder, numba.config.CACHE_DIR = numba.config.CACHE_DIR, str(_code_folder(function.__module__))
        try:
            super().__init__(function)
        finally:
            numba.config.CACHE_DIR = usual_folder
        # The stamp is the digest, because Numba turns to a folder of its own where ours cannot be written.
        stamp = _code_folder(function.__module__).name
        self._cache_file = _CheckedFiles(self.cache_path, self._impl.filename_base, stamp)

    def save_overload(self, sig: Any, data: Any) -> None:
        with suppress(OSError):  # the next run compiles again
            super().save_overload(sig, data)
