"""Prints the lowest versions that pyproject.toml allows, as requirements: python tests/lowest.py"""

import tomllib
from pathlib import Path


def lowest_requirements():
    project = tomllib.loads((Path(__file__).parent.parent / "pyproject.toml").read_text())["project"]
    optional = [line for extra in project["optional-dependencies"].values() for line in extra]
    return [line.partition(",")[0].replace(">=", "==") for line in project["dependencies"] + optional]


if __name__ == "__main__":
    print("\n".join(lowest_requirements()))
