import shutil

import pytest

from tests.projects import ROOT, Project, warm_up


@pytest.fixture(scope="session")
def _warm():
    warm_up()


@pytest.fixture
def project(tmp_path, _warm):
    """A project like this one, without features or models."""
    for name in ("behave.ini", "environment.py"):
        shutil.copy(ROOT / name, tmp_path)
    shutil.copytree(ROOT / "steps", tmp_path / "steps", ignore=shutil.ignore_patterns("__pycache__"))
    return Project(tmp_path)
