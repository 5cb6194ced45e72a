"""The software that results depend on."""

import hashlib
import platform
from functools import cache
from importlib.metadata import version
from pathlib import Path

PACKAGES = ("roadworthy", "highway-env", "gymnasium", "stable-baselines3", "torch", "numpy", "numba", "behave")


@cache
def versions() -> dict[str, str]:
    return {"python": platform.python_version(), **{package: version(package) for package in PACKAGES}}


@cache
def fingerprint() -> dict[str, str]:
    """What must be the same for tallies to be merged: the versions, and Roadworthy's source, edits and all."""
    package = Path(__file__).parents[1]
    files = [path for path in package.rglob("*") if path.suffix in (".py", ".lark", ".toml")]
    sources = sorted(path for path in files if "starter_files" not in path.relative_to(package).parts)
    digest = hashlib.sha256(b"".join(path.read_bytes().replace(b"\r", b"") for path in sources)).hexdigest()[:12]
    releases = {name: number.partition("+")[0] for name, number in versions().items()}  # torch has builds
    return releases | {"python": ".".join(platform.python_version_tuple()[:2]), "Roadworthy's source": digest}
