"""Files of the cache end in a checksum, so that an empty, cut or garbled one is made again and never used."""

import hashlib
from contextlib import suppress
from pathlib import Path

from roadworthy.core.errors import RoadworthyError
from roadworthy.core.files import write_atomically

_CHECKSUM_BYTES = 32


def _checksum(path: Path, content: bytes) -> bytes:
    """The name counts too, so that one file cannot pass for another."""
    return hashlib.sha256(path.name.encode() + content).digest()


def read_checked(path: Path) -> bytes | None:
    """What `write_checked` wrote, or None if the file is missing or damaged."""
    try:
        stored = path.read_bytes()
    except OSError:
        return None
    content, checksum = stored[:-_CHECKSUM_BYTES], stored[-_CHECKSUM_BYTES:]
    return content if checksum == _checksum(path, content) else None


def write_checked(path: Path, content: bytes) -> None:
    with suppress(RoadworthyError):  # a cache that cannot be written costs only time
        write_atomically(path, content + _checksum(path, content))
