"""A project's own files: its features, and the quantities that its steps/ folder defines."""

import os
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from behave.runner_util import PathManager, exec_file
from behave.step_registry import registry, setup_step_decorators

from roadworthy.core.errors import Problems, RoadworthyError, located, python_problem
from roadworthy.core.files import short_path
from roadworthy.core.sources import noting_sources, with_imports
from roadworthy.language.features.own_quantities import with_quantity
from roadworthy.language.features.suite import Suite, is_gherkin, read_suite
from roadworthy.language.grammar import Grammar
from roadworthy.language.scenarios.scenario import Scenario
from roadworthy.monitoring.terms.standard import STANDARD
from roadworthy.monitoring.vocabulary import Quantity, Vocabulary

STEPS, FEATURES = "steps", "features"


FeatureSource = str | os.PathLike[str] | Sequence[str | os.PathLike[str]]  # files, folders or Gherkin text


@dataclass(frozen=True)
class Features:
    """What was read, and where from."""

    suite: Suite
    grammar: Grammar
    project: Path | None
    code: set[Path]  # the user's files that loading the steps took
    language: str | None = None  # of files that state none

    @property
    def scenarios(self) -> list[Scenario]:
        return list(self.suite.selected.values())

    @property
    def vocabulary(self) -> Vocabulary:
        return self.grammar.vocabulary

    def insist(self) -> "Features":
        if self.suite.problems:
            raise Problems(self.suite.problems)
        return self


def read_features(features: FeatureSource, quantities: Iterable[Quantity] = ()) -> Features:
    """All their scenarios, with the quantities of the project that they lie in, if they do. Raises their problems."""
    given = [features] if isinstance(features, str | os.PathLike) else features
    sources = [os.fspath(source) for source in given]
    first = next((source for source in sources if not is_gherkin(source)), ".")
    project = next(filter(_is_project, [*_folders_above(first), Path.cwd()]), None)
    with _own_step_registry():
        return open_features(sources, project, quantities=quantities).insist()


def open_features(
    sources: Sequence[str], project: Path | None, config: Any = None, quantities: Iterable[Quantity] = ()
) -> Features:
    """Their problems are left in the suite. `config` is behave's, from a front end."""
    code: set[Path] = set()
    vocabulary = STANDARD
    if project:
        with noting_sources(code):
            vocabulary = load_steps(project)
        code |= with_imports((project / STEPS).glob("*.py"))
    for added in quantities:
        if not isinstance(added, Quantity):
            raise RoadworthyError(f"{added!r:.60} is not a quantity. Decorate the function with @roadworthy.quantity.")
        vocabulary = with_quantity(vocabulary, added)
    grammar = Grammar(vocabulary)
    return Features(read_suite(sources, grammar, config), grammar, project, code, config and config.lang)


def project_folder(first_path: str) -> Path:
    """The nearest folder above the features that has steps/; for features kept elsewhere, the current one."""
    return next((folder for folder in _folders_above(first_path) if (folder / STEPS).is_dir()), Path.cwd())


def _folders_above(path: str) -> list[Path]:
    return [Path(path).absolute(), *Path(path).absolute().parents]


def _is_project(folder: Path) -> bool:
    """Somebody else's steps/ folder, such as a pipeline's, must not be run."""
    return any(b"roadworthy" in file.read_bytes() for file in (folder / STEPS).glob("*.py"))


@contextmanager
def _own_step_registry() -> Iterator[None]:
    """behave keeps one for the whole process, in which a second project's steps would clash with the first's."""
    theirs, registry.steps = registry.steps, {kind: [] for kind in registry.steps}
    try:
        yield
    finally:
        registry.steps = theirs


def load_steps(project: Path) -> Vocabulary:
    """Run each file under steps/, as behave does, and add the quantities that they define to the vocabulary."""
    vocabulary = STANDARD
    with PathManager([str(project / STEPS), str(project)]):
        for file in sorted((project / STEPS).glob("*.py")):
            for defined in _run(file).values():
                if isinstance(defined, Quantity):
                    with located(short_path(file)):
                        vocabulary = with_quantity(vocabulary, defined)
    return vocabulary


def _run(file: Path) -> dict[str, Any]:
    names: dict[str, Any] = {}
    setup_step_decorators(names)
    try:
        exec_file(str(file), names)
    except Exception as error:
        raise python_problem(error, file) from None
    return names
