"""`roadworthy init`: a new project, made of this one's own files."""

import re
from pathlib import Path

from roadworthy.core.errors import RoadworthyError
from roadworthy.core.files import write_atomically

_PACKAGE = Path(__file__).parents[1]
# A wheel carries copies of them (see pyproject.toml); a checkout has the originals.
_SOURCE = _PACKAGE / "starter_files" if (_PACKAGE / "starter_files").is_dir() else _PACKAGE.parent
_AGENT = "models/release"
_COPIED = ("environment.py", "steps/*.py", "features/*.feature", "hazards/*.csv")


def create_project(folder: Path) -> list[Path]:
    """Writes nothing if any of the files exists with other contents."""
    files = {
        path.relative_to(_SOURCE): path.read_bytes() for pattern in _COPIED for path in sorted(_SOURCE.glob(pattern))
    }
    files[Path("behave.ini")] = re.sub(
        rb"(?m)^agents = [^\r\n]*", b"agents = models", (_SOURCE / "behave.ini").read_bytes()
    )
    for suffix in (".zip", ".yaml"):
        files[Path(f"models/starter{suffix}")] = (_SOURCE / f"{_AGENT}{suffix}").read_bytes()
    present = [name for name in files if (folder / name).exists() or (folder / name).is_symlink()]
    for name in present:
        if not (folder / name).is_file() or (folder / name).read_bytes() != files[name]:
            raise RoadworthyError(
                "The file exists, so nothing was written. Move it, or choose another folder.", str(folder / name)
            )
    for name in files.keys() - present:
        write_atomically(folder / name, files[name])
    return sorted(files)
