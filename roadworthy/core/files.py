"""Reading users' text files, and writing ours so that a reader never sees half of one."""

import csv
import hashlib
import io
import os
import tempfile
import uuid
from collections.abc import Iterable, Mapping, Sequence
from contextlib import suppress
from pathlib import Path
from typing import Any

import platformdirs
import yaml

from roadworthy.core.errors import RoadworthyError

MAX_TEXT_BYTES = 5_000_000


def cache_folder() -> Path:
    """Where compiled code and passed cross-checks are kept. Deleting it loses nothing but time."""
    return Path(os.environ.get("ROADWORTHY_CACHE") or platformdirs.user_cache_dir("roadworthy"))


def read_bytes(path: Path, limit: int = MAX_TEXT_BYTES, what: str = "The file") -> bytes:
    try:
        if path.stat().st_size > limit:
            raise RoadworthyError(f"The file is larger than the limit of {limit:,} bytes.", str(path))
        return path.read_bytes()
    except OSError as error:
        raise RoadworthyError(f"{what} cannot be read: {error.strerror}.", str(path)) from None


def read_text(path: Path) -> str:
    try:
        return io.StringIO(read_bytes(path).decode("utf-8-sig"), newline=None).read()
    except UnicodeDecodeError:
        raise RoadworthyError("The file is not UTF-8 text. Save it again as UTF-8.", str(path)) from None


class _PlainLoader(yaml.SafeLoader):
    """YAML in which no line is lost to a repeated key."""

    def construct_mapping(self, node: yaml.MappingNode, deep: bool = False) -> dict[Any, Any]:
        seen = set()
        for key, _ in node.value:
            if str(key.value) in seen:
                raise yaml.MarkedYAMLError(problem=f'"{key.value}" is given twice', problem_mark=key.start_mark)
            seen.add(str(key.value))
        return super().construct_mapping(node, deep)


# yaml.dump writes a config's tuples with this tag; reading them as lists runs no code.
_PlainLoader.add_constructor("tag:yaml.org,2002:python/tuple", _PlainLoader.yaml_constructors["tag:yaml.org,2002:seq"])


def parse_yaml(text: str) -> Any:
    return yaml.load(text, _PlainLoader)


def read_yaml(path: Path) -> Any:
    try:
        return parse_yaml(read_text(path))
    except yaml.MarkedYAMLError as error:
        line = f":{error.problem_mark.line + 1}" if error.problem_mark else ""
        raise RoadworthyError(f"This is not valid YAML: {error.problem}.", f"{path}{line}") from None
    except yaml.YAMLError:
        raise RoadworthyError("The file is not YAML text. Save it again as UTF-8.", str(path)) from None


def write_atomically(path: Path, content: str | bytes) -> None:
    write_together({path: content.encode() if isinstance(content, str) else content})


def write_together(files: Mapping[Path, bytes]) -> None:
    """All are drafted before any takes its place, so a full disk leaves the old ones whole."""
    drafts = {path: path.with_name(f".{uuid.uuid4().hex}.tmp") for path in files}
    try:
        for path, content in files.items():
            path.parent.mkdir(parents=True, exist_ok=True)
            drafts[path].write_bytes(content)
        for path, draft in drafts.items():
            draft.replace(path)
    except OSError as error:
        raise RoadworthyError(f"The file cannot be written: {error.strerror}.", str(path)) from None
    finally:
        for draft in drafts.values():
            with suppress(OSError):
                draft.unlink()


def short_path(path: Path) -> str:
    """As the user would type it from here."""
    absolute = path.absolute()
    return str(absolute.relative_to(Path.cwd()) if absolute.is_relative_to(Path.cwd()) else path)


def files_in(folder: str | Path) -> list[Path]:
    """At any depth, and through links."""
    return sorted(Path(parent, name) for parent, _, names in os.walk(folder, followlinks=True) for name in names)


def looks_like_feature(file: Path) -> bool:
    """Also as an editor may have misnamed it."""
    return file.name.casefold().endswith((".feature", ".feature.txt", ".features"))


def check_writable(folder: Path) -> None:
    """So that a long run does not end with nowhere to put its results."""
    try:
        folder.mkdir(parents=True, exist_ok=True)
        tempfile.TemporaryFile(dir=folder).close()
    except OSError as error:
        raise RoadworthyError(f"The folder cannot be written: {error.strerror}. Choose another.", str(folder)) from None


def file_digest(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


def as_cell(value: Any) -> Any:
    """A leading apostrophe keeps a spreadsheet from running text as a formula."""
    return f"'{value}" if isinstance(value, str) and value.lstrip().startswith(("=", "+", "-", "@")) else value


def as_csv(rows: Iterable[Sequence[Any]]) -> bytes:
    """With the mark that tells Excel it is UTF-8."""
    buffer = io.StringIO()
    csv.writer(buffer).writerows(map(as_cell, row) for row in rows)
    return buffer.getvalue().encode("utf-8-sig")
