import pytest
from highway_env.vehicle.behavior import IDMVehicle

from tests.projects import Project, warm_up


@pytest.fixture(autouse=True)
def _drivers_as_shipped():
    """highway-env's intersection changes these for the rest of the process, and so for a later test's highway."""
    before = {name: getattr(IDMVehicle, name) for name in ("DISTANCE_WANTED", "COMFORT_ACC_MAX", "COMFORT_ACC_MIN")}
    yield
    for name, value in before.items():
        setattr(IDMVehicle, name, value)


@pytest.fixture(scope="session")
def _warm():
    warm_up()


@pytest.fixture
def project(tmp_path, _warm):
    """A project like this one, without features or models."""
    return Project.like_ours(tmp_path)


@pytest.fixture
def browser():
    from tests.browser import Browser  # Playwright is slow to import

    yield (browser := Browser())
    browser.close()
