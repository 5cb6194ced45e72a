from concurrent.futures import ThreadPoolExecutor
from types import SimpleNamespace

import pytest

from roadworthy.evaluation.running import workers


@pytest.mark.parametrize(
    ("platform", "asked", "started"), [("win32", 128, 61), ("win32", 8, 8), ("linux", 128, 128), ("darwin", 64, 64)]
)
def test_a_pool_on_windows_has_no_more_workers_than_python_allows_there(monkeypatch, platform, asked, started):
    sizes = []
    monkeypatch.setattr(workers, "sys", SimpleNamespace(platform=platform))
    monkeypatch.setattr(workers, "ProcessPoolExecutor", lambda size, *_: sizes.append(size) or ThreadPoolExecutor(1))
    assert list(workers.Workers(asked).map(abs, [(-1,), (2,)])) == [1, 2]
    assert sizes == [started]
