import pytest

from tests.projects import Project, warm_up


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
