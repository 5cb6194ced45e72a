"""The user's own files that a result rests on: code, what that imports, and what it reads as it is loaded."""

import ast
import os
import site
import sys
import sysconfig
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from functools import cache
from pathlib import Path
from typing import Any

from roadworthy.core.files import cache_folder, file_digest, short_path

Digests = dict[str, str | None]  # SHA-256 by path; None for a file whose absence mattered

_listeners: list[tuple[set[str], set[str]]] = []  # the paths that were read or run, and those that were written


def digests(paths: Iterable[Path]) -> Digests:
    return {short_path(path): digest_if_any(path) for path in sorted(set(paths))}


def digest_if_any(path: Path) -> str | None:
    try:
        return file_digest(path)
    except OSError:
        return None


@contextmanager
def noting_sources(found: set[Path]) -> Iterator[None]:
    """Add to `found` the user's files that the code inside runs or reads, and all that those could import later."""
    _listen()
    read: set[str] = set()
    written: set[str] = set()
    _listeners.append((read, written))
    try:
        yield
    finally:
        _listeners.pop()
    found |= with_imports(Path(name).absolute() for name in read - written)


def with_imports(paths: Iterable[Path]) -> set[Path]:
    """Those that are the user's own, with the modules that they name, even inside a function."""
    found: set[Path] = set()
    waiting = list(paths)
    while waiting:
        path = waiting.pop()
        if path not in found and _is_users(path):
            found.add(path)
            waiting += _imported_by(path) if path.suffix == ".py" else []
    return found


@cache
def _listen() -> None:
    """Python has no way to take an audit hook back, so there is one for the life of the process."""

    def hook(event: str, arguments: tuple[Any, ...]) -> None:
        if not _listeners:
            return
        read, written = _listeners[-1]
        if event == "exec" and hasattr(arguments[0], "co_filename"):
            read.add(arguments[0].co_filename)
        elif event == "open" and isinstance(arguments[0], str | os.PathLike):
            (written if arguments[2] & (os.O_WRONLY | os.O_RDWR) else read).add(os.fspath(arguments[0]))

    sys.addaudithook(hook)


@cache
def _not_the_users() -> tuple[Path, ...]:
    libraries = [sysconfig.get_path(name) for name in ("stdlib", "platstdlib", "purelib", "platlib")]
    libraries += [*site.getsitepackages(), site.getusersitepackages()]
    system = ("/proc", "/sys", "/dev", "/etc", "/usr/share", "/usr/lib")
    settings = [Path.home() / name for name in (".cache", ".config")]
    return (*map(Path, (*libraries, *system)), *settings, Path(__file__).parents[1], cache_folder())


def _is_users(path: Path) -> bool:
    if path.suffix == ".pyc" or any(map(path.is_relative_to, _not_the_users())) or not path.is_file():
        return False
    return not any(folder.name == "roadworthy" and (folder / "__init__.py").is_file() for folder in path.parents)


def _imported_by(file: Path) -> list[Path]:
    """Wherever each module could lie. Most of these do not exist."""
    nodes: Iterable[ast.AST] = ()
    with suppress(SyntaxError, ValueError, OSError):
        nodes = ast.walk(ast.parse(file.read_bytes()))
    roots = [file.parent, *(root for entry in sys.path if _may_hold_users(root := Path(entry).absolute()))]
    modules: list[tuple[Path, str]] = []
    for node in nodes:
        if isinstance(node, ast.Import):
            modules += [(root, alias.name) for alias in node.names for root in roots]
        elif isinstance(node, ast.ImportFrom):
            starts = file.parents[node.level - 1 : node.level] if node.level else roots
            modules += [(root, f"{node.module or ''}.{alias.name}") for alias in node.names for root in starts]
    candidates = []
    for folder, name in modules:
        for part in filter(None, name.split(".")):
            candidates += [folder / f"{part}.py", folder / part / "__init__.py"]
            folder /= part
    return candidates


def _may_hold_users(folder: Path) -> bool:
    return not any(map(folder.is_relative_to, _not_the_users()))
