"""The attachments of each test. An episode that they show is confirmed on highway-env, or says that it is not."""

import json
import shlex
from collections.abc import Sequence
from dataclasses import replace

import cloudpickle
from pydantic import TypeAdapter

from roadworthy.core.constraint import Requirement
from roadworthy.core.stage import Stage
from roadworthy.core.trace import ActionLog
from roadworthy.core.wording import figure, percent
from roadworthy.evaluation.options import Options
from roadworthy.evaluation.results.by_cell import range_in_words
from roadworthy.evaluation.results.result import AVOIDABILITY, Attachment, Result
from roadworthy.evaluation.running.evaluation import Watcher
from roadworthy.evaluation.running.workers import Workers
from roadworthy.monitoring.tallies.failure_kinds import KINDS_SHOWN, FailureKind
from roadworthy.monitoring.tallies.tally import Counterexample, Tally, Totals
from roadworthy.monitoring.verdict import Verdict
from roadworthy.monitoring.vocabulary import Vocabulary
from roadworthy.reporting.animation import SMALL, Marks, as_gif
from roadworthy.reporting.player import REPLAYS
from roadworthy.reporting.plots import margin_distribution, timeline
from roadworthy.reporting.replay_data import Data, FilmedFailure, replay_data
from roadworthy.search.escapes import can_search, describe, find_escape, is_about_shield
from roadworthy.simulation.film import film
from roadworthy.simulation.lockstep import Disagreement
from roadworthy.simulation.roads.road import Road

KINDS_LISTED = 6
MOST_CONFIRMED = 20  # tests with failures. highway-env takes about a second for each replay, and a test has up to six

_UNCONFIRMED = "In a run with this many failures, only the example in the verdict was also replayed on highway-env."
_NOT_SOUGHT = (
    "No escape was sought, which takes an agent with actions of its own, the compiled engine and no huge road."
)


def with_evidence(
    results: Sequence[Result], vocabulary: Vocabulary, options: Options, workers: Workers, watch: Watcher
) -> list[Result]:
    """If highway-env does not confirm an episode, no verdict of that agent on that road stands."""
    judged = [result for result in results if result.findings]
    confirm = sum(bool(result.shown_failures) for result in judged) <= MOST_CONFIRMED
    calls = ((cloudpickle.dumps((result, vocabulary)), options, confirm) for result in judged)
    found: dict[int, tuple[Attachment, ...]] = {}
    disagreements: dict[tuple[Road | None, str], str] = {}
    with watch("evidence") as report_progress:
        for done, (result, outcome) in enumerate(zip(judged, workers.map(_attachments, calls), strict=True), 1):
            if isinstance(outcome, str):
                disagreements.setdefault((result.road, result.agent), outcome)
            else:
                found[id(result)] = outcome
            report_progress("drawing replays and plots", done, len(judged))
    return [
        replace(result, error=error, disagreed=True, findings=(), tally=Tally(), totals=Totals())
        if (error := disagreements.get((result.road, result.agent)))
        else replace(result, attachments=found.get(id(result), ()))
        for result in results
    ]


def _attachments(packed: bytes, options: Options, confirm: bool) -> tuple[Attachment, ...] | str:
    """Or else how the engines disagreed."""
    result, vocabulary = cloudpickle.loads(packed)
    try:
        return (*_replays(result, vocabulary, options, confirm), *_distributions(result))
    except Disagreement as error:
        return str(error)
    except Exception as error:  # a picture that cannot be drawn must not cost a run its verdicts
        return (Attachment("No pictures", "txt", f"{type(error).__name__}: {error}".encode()),)


def _replays(result: Result, vocabulary: Vocabulary, options: Options, confirm: bool) -> list[Attachment]:
    """The largest kind of failure gets the pictures. A scenario that passed shows no other."""
    if not (shown := result.shown_failures):
        return []
    then, kinds = shown
    attachments: list[Attachment] = []
    replays: list[Data] = []
    for kind in kinds[: KINDS_SHOWN if result.verdict is not Verdict.PASSED else 1]:
        title, seed = f"{kind.name} ({percent(kind.share)})", kind.representative.seed
        if not (failure := _filmed(result, then, kind, vocabulary, confirm)):
            text = f"Seed {seed} did not violate again with the same actions: this road is not decided by its seed."
            attachments.append(Attachment(f"No replay of seed {seed}", "txt", text.encode()))
            replays.append({"title": title, "caption": text, "data": None})
            continue
        avoidability, data = _with_escape(result, failure)
        if not failure.film.on_highway_env:
            avoidability = f"{avoidability} {_UNCONFIRMED}"
        if kind is kinds[0]:
            attachments += [Attachment(AVOIDABILITY, "txt", avoidability.encode()), *_pictures(failure, options)]
        replays.append({"title": title, "caption": f"{_moment(failure)} {avoidability}", "data": data})
    step = result.scenario.then_steps[result.scenario.constraint.thens.index(then)].text
    stored = json.dumps(
        {"step": step, "kinds": _listed(kinds), "replays": replays}, separators=(",", ":"), allow_nan=False
    )
    return [*attachments, Attachment(REPLAYS, "json", stored.encode())]


def _moment(failure: FilmedFailure) -> str:
    example, units = failure.example, {one.name: one.unit for one in failure.film.road.space.ranges}
    values = ", ".join(f"{range_in_words(name)} {figure(at)} {units[name]}".strip() for name, at in example.values)
    episode = f"Seed {example.seed} ({values})" if values else f"Seed {example.seed}"
    return f"{episode} at {example.seconds:.2f} s: {example.measured}."


def _listed(kinds: list[FailureKind]) -> list[Data]:
    groups = [(kind.name, [kind]) for kind in kinds]
    if len(kinds) > KINDS_LISTED:
        groups[KINDS_LISTED - 1 :] = [(f"{len(kinds) - KINDS_LISTED + 1} smaller kinds", kinds[KINDS_LISTED - 1 :])]
    return [
        {"name": name, "episodes": sum(one.episodes for one in group), "share": sum(one.share for one in group)}
        for name, group in groups
    ]


def _filmed(
    result: Result, then: Requirement, kind: FailureKind, vocabulary: Vocabulary, confirm: bool
) -> FilmedFailure | None:
    assert result.road
    one = kind.representative
    shot = film(result.road, result.engine, one.seed, one.actions, confirm=confirm)
    return FilmedFailure.find(shot, result.scenario.constraint, vocabulary, one.tick, (then, one.decision))


def _with_escape(result: Result, failure: FilmedFailure) -> tuple[str, Data]:
    """Whether it was avoidable, and the player's data. The escape is shown to a decision past the violation."""
    road, example, applied = failure.film.road, failure.example, failure.example.actions.applied
    if not can_search(road):
        return _NOT_SOUGHT, replay_data(failure)
    if is_about_shield(failure.constraint):
        return "No escape was sought, since the scenario is about the shield.", replay_data(failure)
    escape = find_escape(road, example.seed, applied, failure.constraint, failure.signals.vocabulary)
    if not escape:
        return describe(escape), replay_data(failure)
    actions = ActionLog(escape.actions[: len(applied) + 1])
    shot = film(road, result.engine, example.seed, actions, confirm=failure.film.on_highway_env)
    return describe(escape), replay_data(failure, shot, escape.seconds)


def _pictures(failure: FilmedFailure, options: Options) -> list[Attachment]:
    example = failure.example
    animation = as_gif(failure.film, Marks(failure.first, example.tick, True, failure.other), SMALL)
    plot = timeline(failure.constraint, failure.then, example, failure.signals, failure.first)
    return [
        Attachment(f"Replay of seed {example.seed}", "gif", animation),
        Attachment("Timeline", "svg", plot),
        Attachment("Command that reproduces it", "txt", replay_command(failure.film.road, example, options).encode()),
    ]


def _distributions(result: Result) -> list[Attachment]:
    margins = [one for then in result.tally.thens for one in then.margins if one.bins]
    return [Attachment("Distribution of the margin", "svg", margin_distribution(margins))] if margins else []


def replay_command(road: Road, example: Counterexample, options: Options) -> str:
    """It needs neither the agent nor this run's files."""
    actions = ",".join(
        ":".join(map(repr, action)) if isinstance(action, list) else str(action) for action in example.actions.applied
    )
    words = ["roadworthy", "replay", "--road", road.id, "--seed", str(example.seed), f"--actions={actions}"]
    words += ["--violation-at", f"{example.seconds:.4f}"]
    if road.self_driving:
        words.append("--driver-model")
    road = road.fixing(dict(example.values))
    if road.settings:
        words += ["--settings", json.dumps(road.settings)]
    for step in road.domain.steps():
        words += ["--given", step]
    words += ["--stage", TypeAdapter(Stage).dump_json(road.stage).decode()] if road.stage else []
    words += ["-D", f"code={','.join(options.code.entries)}"] if options.code.entries else []
    return shlex.join([*words, "--gif", "replay.gif"])
