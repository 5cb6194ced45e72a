"""A project's own files: where its steps/ folder is, and the quantities defined there."""

from pathlib import Path
from typing import Any

from behave.runner_util import PathManager, exec_file
from behave.step_registry import setup_step_decorators

from roadworthy.core.errors import RoadworthyError, located, python_problem
from roadworthy.core.files import short_path
from roadworthy.evaluation.options import Options
from roadworthy.language.own_quantities import with_quantity
from roadworthy.monitoring.terms import STANDARD
from roadworthy.monitoring.vocabulary import Quantity, Vocabulary

STEPS, FEATURES = "steps", "features"


def project_folder(first_path: str) -> Path:
    """The nearest folder above the features that has steps/; for features kept elsewhere, the current one."""
    start = Path(first_path).absolute()
    return next((folder for folder in (start, *start.parents) if (folder / STEPS).is_dir()), Path.cwd())


def hazard_tables(project: Path, options: Options) -> Path:
    """The project's hazards/ need not exist, but what the user names must."""
    if options.hazards and not options.hazards.exists():
        raise RoadworthyError("There is no such file or folder. Check the path.", f"-D hazards={options.hazards}")
    return options.hazards or Path(short_path(project / "hazards"))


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


FeatureSource = Any


def read_features(features: FeatureSource, quantities: Any = ()) -> Any:
    """Stand-in."""
    from types import SimpleNamespace

    from behave.configuration import Configuration

    from roadworthy.language.grammar import Grammar
    from roadworthy.language.suite import read_suite

    vocabulary = load_steps(project_folder(str(features)))
    for one in quantities:
        vocabulary = with_quantity(vocabulary, one)
    suite = read_suite(Configuration(["--", str(features)], load_config=False), Grammar(vocabulary))
    if suite.problems:
        raise suite.problems[0]
    return SimpleNamespace(scenarios=list(suite.selected.values()), vocabulary=vocabulary)
