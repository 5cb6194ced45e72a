"""What is damaged or stale in the cache is made again."""

import io
import shutil

import numpy as np
import pytest

from roadworthy.agents.files import archive
from roadworthy.core import code_cache
from roadworthy.core.jit import kernel
from tests.projects import ROOT, STUDY

ENGINE = "roadworthy.simulation.compiled.kernels"
DAMAGE = {
    "empty": lambda content: b"",
    "cut": lambda content: content[: len(content) // 2],
    "zeroed": lambda content: bytes(len(content)),
    "one bit": lambda content: content[:100] + bytes([content[100] ^ 1]) + content[101:],
}


@pytest.fixture(autouse=True)
def cache(tmp_path, monkeypatch):
    monkeypatch.setenv("ROADWORTHY_CACHE", str(tmp_path / "cache"))
    code_cache._code_folder.cache_clear()
    yield tmp_path / "cache"
    code_cache._code_folder.cache_clear()


def double(value):
    return 2 * value


def loaded_from_disk(value=21):
    compiled = kernel(double)
    assert compiled(value) == 2 * value
    return bool(compiled.dispatcher.stats.cache_hits)


@pytest.mark.parametrize("damage", DAMAGE)
@pytest.mark.parametrize("pattern", ["*.nbi", "*.nbc"])
def test_damaged_code_is_compiled_again_and_mended(cache, pattern, damage):
    assert [loaded_from_disk(), loaded_from_disk()] == [False, True]
    (file,) = cache.rglob(pattern)
    file.write_bytes(DAMAGE[damage](file.read_bytes()))
    assert [loaded_from_disk(), loaded_from_disk()] == [False, True]


def test_code_for_other_types_is_not_taken_for_the_one_asked_for(cache):
    loaded_from_disk(21)
    (data,), (index,) = cache.rglob("*.nbc"), cache.rglob("*.nbi")
    for_integers = data.read_bytes()
    index.unlink()
    loaded_from_disk(0.25)
    data.write_bytes(for_integers)
    assert not loaded_from_disk(0.25)


def test_code_that_cannot_be_saved_still_runs(cache):
    loaded_from_disk()
    (index,) = cache.rglob("*.nbi")
    index.unlink()
    index.mkdir()
    assert not loaded_from_disk()


@pytest.mark.parametrize(
    ("module", "edited", "compiles"),
    [
        (ENGINE, "simulation/compiled/vehicles/idm.py", True),
        (ENGINE, "simulation/physics/clearance.py", True),
        (ENGINE, "core/stage.py", True),
        (ENGINE, "core/jit.py", True),
        (ENGINE, "reporting/console.py", False),
        (ENGINE, "cli/checking.py", False),
        ("roadworthy.monitoring.judging.windows", "monitoring/judging/windows.py", True),
        ("roadworthy.monitoring.judging.windows", "simulation/compiled/vehicles/idm.py", False),
    ],
)
def test_only_an_edit_to_what_is_compiled_compiles_again(tmp_path, monkeypatch, module, edited, compiles):
    shutil.copytree(ROOT / "roadworthy", tmp_path / "roadworthy", ignore=shutil.ignore_patterns("__pycache__"))
    monkeypatch.setattr(code_cache, "_ROOT", tmp_path)
    before = code_cache._code_folder.__wrapped__(module)
    with (tmp_path / "roadworthy" / edited).open("a") as file:
        file.write("EDITED = 1\n")
    assert (code_cache._code_folder.__wrapped__(module) != before) == compiles


def test_imports_are_followed_in_any_form(tmp_path, monkeypatch):
    (package := tmp_path / "roadworthy").mkdir()
    for name in ("__init__", "a", "b", "c", "d", "unused"):
        (package / f"{name}.py").touch()
    (package / "top.py").write_text("import roadworthy.a as a\nfrom roadworthy import (\n    b,\n    c,\n)")
    (package / "c.py").write_text("if True:\n    from roadworthy.d import LIMIT\nfrom roadworthy.top import a")
    monkeypatch.setattr(code_cache, "_ROOT", tmp_path)
    assert [file.stem for file in code_cache.compiled_sources("roadworthy.top")] == ["__init__", *"abcd", "top"]


def with_a_stray_array(content):
    """As the first release left it under NumPy 2.1."""
    buffer = io.BytesIO()
    np.savez(buffer, stray=np.array(False), **np.load(io.BytesIO(content)))
    return buffer.getvalue()


@pytest.mark.parametrize("damage", [*DAMAGE.values(), with_a_stray_array])
def test_damaged_weights_are_read_again_and_mended(cache, monkeypatch, damage):
    expected = archive.read_archive(STUDY / "ppo-09.zip").weights
    (file,) = cache.rglob("*.npz")
    file.write_bytes(damage(file.read_bytes()))
    np.testing.assert_equal(archive.read_archive(STUDY / "ppo-09.zip").weights, expected)
    monkeypatch.delattr(archive, "_read_weights")
    np.testing.assert_equal(archive.read_archive(STUDY / "ppo-09.zip").weights, expected)
