"""The scenarios of some feature files, each understood, with every problem found on the way.

Where a front end gives behave's `config`, that selects among them. Without it, all are selected.
"""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from behave.model import ScenarioOutline
from behave.runner_util import FeatureListParser, FeatureScenarioLocationCollector2, FileLocationParser
from behave.tag_expression import TagExpressionProtocol, make_tag_expression
from behave.tag_expression.parser import TagExpressionError

from roadworthy.core.errors import RoadworthyError
from roadworthy.core.files import files_in, looks_like_feature
from roadworthy.language.features.gherkin import read_feature
from roadworthy.language.features.tags import tags_as_written
from roadworthy.language.grammar import Grammar
from roadworthy.language.scenarios.reader import understand
from roadworthy.language.scenarios.scenario import Scenario
from roadworthy.language.scenarios.texts import ScenarioText, StepText

TEXT = "<text>"  # the file of a feature that was given as text


@dataclass
class Suite:
    features: list[Any] = field(default_factory=list)  # behave's
    selected: dict[int, Scenario] = field(default_factory=dict)  # in file order, by the id of behave's scenario
    deselected: list[Scenario] = field(default_factory=list)
    problems: list[RoadworthyError] = field(default_factory=list)


def is_gherkin(source: str) -> bool:
    return "\n" in source or source.lstrip().casefold().startswith("feature:")


def read_suite(sources: Sequence[str], grammar: Grammar, config: Any = None) -> Suite:
    """Each source is a folder, a file, FILE:LINE, or Gherkin text."""
    paths = [source for source in sources if not is_gherkin(source)]
    if config:
        _read_tags(config)
    suite = Suite(problems=list(_misnamed_files(paths)))
    for filename, locations in _locations_by_file(paths, config).items():
        _add_feature(suite, *read_feature(filename, config and config.lang, grammar), locations, grammar, config)
    for text in filter(is_gherkin, sources):
        _add_feature(suite, *read_feature(TEXT, None, grammar, text), [], grammar, config)
    if not suite.problems and not suite.selected:
        cause = "The tags, names or lines given select no scenario" if suite.deselected else "There is no feature file"
        suite.problems.append(RoadworthyError(f"{cause}, so nothing would be checked.", ", ".join(paths)))
    return suite


def _add_feature(
    suite: Suite, feature: Any, problems: list[RoadworthyError], locations: list[Any], grammar: Grammar, config: Any
) -> None:
    suite.problems += problems
    if feature is None:
        return
    collector = FeatureScenarioLocationCollector2(feature)
    for location in locations:
        collector.add_location(location)
    suite.features.append(collector.build_feature())
    scenarios = {id(written): understand(_scenario_text(written), grammar) for written in feature.walk_scenarios()}
    _refuse_idle_parameters(list(scenarios.values()), grammar)
    for written in feature.walk_scenarios():
        if written.should_run(config):
            suite.selected[id(written)] = scenarios[id(written)]
            suite.problems += scenarios[id(written)].problems
        else:
            suite.deselected.append(scenarios[id(written)])


def read_unselected(folder: Path, suite: Suite, grammar: Grammar, language: str | None) -> Suite:
    """The scenarios under the folder whose files the suite has not read, as deselected, and those files' problems."""
    read = {Path(feature.filename).resolve() for feature in suite.features}
    rest = Suite(problems=list(_misnamed_files([str(folder)])))
    for file in files_in(folder):
        if file.suffix.casefold() == ".feature" and file.resolve() not in read:
            feature, problems = read_feature(str(file), language, grammar)
            rest.problems += problems
            for written in feature.walk_scenarios() if feature else []:
                rest.deselected.append(understand(_scenario_text(written), grammar))
    return rest


def _read_tags(config: Any) -> None:
    """behave.ini has behave read them by its laxest rules, or a mistake would end the run with old results standing."""
    if config.tag_expression_protocol is TagExpressionProtocol.V1:
        try:
            config.tag_expression = make_tag_expression(config.tags, TagExpressionProtocol.AUTO_DETECT)
        except TagExpressionError as error:
            cause = str(error).splitlines()[0]
            raise RoadworthyError(
                f'The tags cannot be read ({cause}). Write them like "@a and not @b".', "--tags"
            ) from None


def _refuse_idle_parameters(scenarios: list[Scenario], grammar: Grammar) -> None:
    """One in a Background has an effect if any scenario under it reads it."""
    idle = [{} if one.problems else one.idle_parameters() for one in scenarios]
    used = {
        stated.where
        for scenario, unread in zip(scenarios, idle, strict=True)
        for name, stated in scenario.named("parameter").items()
        if name not in unread
    }
    for scenario, unread in zip(scenarios, idle, strict=True):
        for name, stated in unread.items():
            if stated.where not in used:
                meaning = grammar.vocabulary.parameters[name].meaning
                message = f"No step reads {name} ({meaning}), so this would have no effect. Leave it out."
                scenario.problems.append(RoadworthyError(message, stated.where))


def _locations_by_file(paths: Iterable[str], config: Any) -> dict[str, list[Any]]:
    """A location is a file, perhaps with a line that selects one scenario."""
    by_file: dict[str, list[Any]] = {}
    for location in (location for path in paths for location in _locations(path)):
        if not (config and config.exclude(location)):
            by_file.setdefault(location.filename, []).append(location)
    return by_file


def _locations(path: str) -> list[Any]:
    """As behave finds them, but with the suffix in any letter case."""
    if Path(path).is_dir():
        return [FileLocationParser.parse(str(file)) for file in files_in(path) if file.suffix.casefold() == ".feature"]
    listed = path.startswith("@") and Path(path[1:]).is_file()
    locations = FeatureListParser.parse_file(path[1:]) if listed else [FileLocationParser.parse(path)]
    for location in locations:
        if not location.exists() or not location.filename.casefold().endswith(".feature"):
            raise RoadworthyError(f'"{location}" is neither a .feature file nor a folder. Check the path.')
    return list(locations)


def _misnamed_files(paths: Iterable[str]) -> Iterator[RoadworthyError]:
    for file in (file for path in paths for file in files_in(path)):
        if looks_like_feature(file) and file.suffix.casefold() != ".feature":
            yield RoadworthyError('This file would be skipped. Rename it to end in ".feature".', str(file))


def _scenario_text(scenario: Any) -> ScenarioText:
    """behave's scenario as plain data, with the steps of its Backgrounds and the tags that it inherits."""
    background, owners = scenario.background, []
    if background:
        owners = [0] * len(background.inherited_steps) + [1] * len(background.steps)
    steps = zip(scenario.all_steps, owners + [2] * len(scenario.steps), strict=True)
    row = scenario._row if isinstance(scenario.parent, ScenarioOutline) else None
    return ScenarioText(
        file=scenario.filename,
        line=scenario.line,
        feature=scenario.feature.name,
        title=scenario.name.strip(),
        description=" ".join(scenario.description),
        tags=tuple(sorted(tags_as_written(scenario))),
        steps=tuple(
            StepText(step.step_type, step.name, step.line, _table(step), depth, step.keyword) for step, depth in steps
        ),
        outline=_scenario_text(scenario.parent) if row else None,
        examples=tuple(zip(row.headings, row.cells, strict=True)) if row else (),
    )


def _table(step: Any) -> list[tuple[int, list[str]]] | None:
    table = step.table
    return None if table is None else [(table.line, table.headings), *((row.line, row.cells) for row in table.rows)]
