"""The user's own Python code. Nothing else ever names it: not a model, its statistics or its card."""

import importlib
import sys
from dataclasses import dataclass
from pathlib import Path
from types import ModuleType
from typing import Any

from roadworthy.core.errors import RoadworthyError, located, python_problem


def import_named(entry: str) -> ModuleType:
    """A .py file, or a module by its dotted name."""
    path = Path(entry).expanduser().absolute()
    is_file = path.suffix == ".py"
    if is_file and not path.is_file():
        if path.stem in sys.modules and "distributed" in sys.modules:  # on a cluster's worker, which was sent it
            return sys.modules[path.stem]
        raise RoadworthyError(f'There is no file "{entry}". Check the path.')
    folder = str(path.parent if is_file else Path.cwd())
    if folder not in sys.path:
        sys.path.append(folder)
    try:
        module = importlib.import_module(path.stem if is_file else entry)
    except Exception as error:
        raise python_problem(error, path if is_file else None) from None
    if is_file and not path.samefile(module.__file__ or folder):
        raise RoadworthyError(f'Another module is already called "{path.stem}". Rename the file.', entry)
    return module


@dataclass(frozen=True)
class Code:
    """The files and modules of -D code."""

    entries: tuple[str, ...] = ()

    def load(self) -> list[ModuleType]:
        with located("-D code"):
            return [import_named(entry) for entry in self.entries]

    def files(self) -> list[Path]:
        return [Path(module.__file__) for module in self.load() if module.__file__]

    def find(self, name: str) -> Any:
        return next((getattr(module, name) for module in self.load() if hasattr(module, name)), None)
