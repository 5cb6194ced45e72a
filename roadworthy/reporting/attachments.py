"""The attachments of each test. Scenarios that fail on one seed share its replay."""

import json
import shlex
from collections.abc import Sequence
from dataclasses import replace

import cloudpickle
from pydantic import TypeAdapter

from roadworthy.core.constraint import Constraint, Requirement
from roadworthy.core.stage import Stage
from roadworthy.core.trace import Neighbour
from roadworthy.evaluation.evaluation import Watcher
from roadworthy.evaluation.options import Options
from roadworthy.evaluation.result import AVOIDABILITY, Attachment, Result
from roadworthy.evaluation.workers import Workers
from roadworthy.monitoring.judging import find_triggers, judge
from roadworthy.monitoring.signals import Signals, ticks_in
from roadworthy.monitoring.tally import Counterexample
from roadworthy.monitoring.vocabulary import Vocabulary
from roadworthy.monitoring.windows import VIOLATED
from roadworthy.reporting.animation import Marks, as_gif, other_vehicle
from roadworthy.reporting.plots import margin_distribution, timeline
from roadworthy.search.escapes import can_search, describe, find_escape
from roadworthy.simulation.film import Film, film
from roadworthy.simulation.road import Road

LEAD_IN = 4.0  # s shown before the decision that triggered the scenario


def with_evidence(
    results: Sequence[Result], vocabulary: Vocabulary, options: Options, workers: Workers, watch: Watcher
) -> list[Result]:
    groups: dict[object, list[Result]] = {}
    for result in (result for result in results if result.findings):
        shown = result.shown_failure
        groups.setdefault(
            (result.road, shown[1].seed, result.agent, result.shield) if shown else id(result), []
        ).append(result)
    calls = ((cloudpickle.dumps((group, vocabulary)), options) for group in groups.values())
    found: dict[int, tuple[Attachment, ...]] = {}
    with watch("evidence") as report_progress:
        for group, attachments in zip(groups.values(), workers.map(_attachments, calls), strict=True):
            found |= zip(map(id, group), attachments, strict=True)
            report_progress("drawing replays and plots", len(found), len(results))
    return [replace(result, attachments=found.get(id(result), ())) for result in results]


def _attachments(packed: bytes, options: Options) -> list[tuple[Attachment, ...]]:
    results, vocabulary = cloudpickle.loads(packed)
    examples = [result.shown_failure[1] for result in results if result.shown_failure]
    animations: dict[Marks, bytes] = {}
    latest = max(examples, default=None)
    try:
        shared = (
            film(results[0].road, results[0].engine, latest.seed, latest.actions, latest.requested, latest.intervened)
            if latest
            else None
        )
        replays = [_replay(result, shared, vocabulary, options, animations) if shared else [] for result in results]
        return [(*replay, *_distributions(result)) for replay, result in zip(replays, results, strict=True)]
    except Exception as error:  # a picture that cannot be drawn must not cost a run its verdicts
        return [(Attachment("No pictures", "txt", f"{type(error).__name__}: {error}".encode()),)] * len(results)


def _replay(
    result: Result, shared: Film, vocabulary: Vocabulary, options: Options, animations: dict[Marks, bytes]
) -> list[Attachment]:
    assert result.shown_failure and result.road
    (then, example), constraint = result.shown_failure, result.scenario.constraint
    signals = Signals(shared.trace, vocabulary, constraint.parameters)
    outcomes, ticks, _ = judge(then, find_triggers(constraint, signals), signals)
    if example.tick not in ticks[outcomes == VIOLATED]:
        text = f"Seed {example.seed} did not violate again with the same actions: this road is not decided by its seed."
        return [Attachment("No replay", "txt", text.encode())]
    first = max(ticks_in(example.triggered_at - LEAD_IN, shared.trace.tick_seconds), 0)
    marks = Marks(first, example.tick, True, _other(then, example, shared, signals))
    if marks not in animations:
        animations[marks] = as_gif(shared, marks)
    return [
        Attachment(AVOIDABILITY, "txt", _avoidability(result.road, example, constraint, vocabulary).encode()),
        Attachment(f"Replay of seed {example.seed}", "gif", animations[marks]),
        Attachment("Timeline", "png", timeline(constraint, then, example, signals, first)),
        Attachment("Command that reproduces it", "txt", replay_command(result.road, example, options).encode()),
    ]


def _avoidability(road: Road, example: Counterexample, constraint: Constraint, vocabulary: Vocabulary) -> str:
    if not can_search(road):
        return "No escape was sought, which takes an agent with meta-actions, the compiled engine and no huge road."
    return describe(find_escape(road, example.seed, example.actions, constraint, vocabulary))


def _other(then: Requirement, example: Counterexample, shared: Film, signals: Signals) -> int | None:
    """The vehicle that the Then measures against, unless the agent has just hit another."""
    trace, quantities = shared.trace, signals.vocabulary.quantities
    places = [place for part in signals.comparisons(then.condition) if (place := quantities[part.quantity].neighbour)]
    if places and not (trace.collided[0] and example.tick == trace.last_tick[0]):
        return int(Neighbour(trace, *places[0]).identity[0, example.tick])
    return other_vehicle(shared, example.tick)


def _distributions(result: Result) -> list[Attachment]:
    margins = [one for then in result.tally.thens for one in then.margins if one.bins]
    return [Attachment("Distribution of the margin", "png", margin_distribution(margins))] if margins else []


def replay_command(road: Road, example: Counterexample, options: Options) -> str:
    """It needs neither the agent nor this run's files."""
    actions = ",".join(
        ":".join(map(repr, action)) if isinstance(action, list) else str(action) for action in example.actions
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
