"""Whether a scenario can be judged at all: on a road, and with a number of episodes."""

from collections.abc import Iterator
from typing import TYPE_CHECKING

from roadworthy.campaign.options import MAX_EPISODES, Options
from roadworthy.errors import RoadworthyError
from roadworthy.language.constraint import ROUNDING, Comparison, Exposure, Holds, Past, Requirement, Tolerance
from roadworthy.language.scenario import Scenario
from roadworthy.language.vocabulary import Needs, Vocabulary
from roadworthy.monitoring.averages import TOP_SPEED
from roadworthy.monitoring.bounds import ALPHA, clean_episodes_needed
from roadworthy.monitoring.verdict import ENOUGH_EPISODES

if TYPE_CHECKING:
    from roadworthy.simulation.road import Road

_LACKING = {
    Needs.COMMANDS: 'its actions are not meta-actions. Say what it does instead, such as "the agent brakes"',
    Needs.SPEED_CONTROL: "it has no control over its speed",
    Needs.STEERING: "it has no control over its steering",
    Needs.LANES: "the road has no lanes to drive along",
    Needs.CROSSINGS: "no traffic crosses on this road",
}


def episodes_asked(scenario: Scenario) -> int:
    stated = scenario.stated("episodes")
    if stated and not 1 <= stated.value <= MAX_EPISODES:
        raise RoadworthyError(f"The number of episodes must be from 1 to {MAX_EPISODES:,}.", stated.where)
    return int(stated.value) if stated else 0


def unsettleable(scenario: Scenario, options: Options, least: int, longest_seconds: float) -> Iterator[RoadworthyError]:
    """Tolerances that even a flawless agent could not be shown to meet. They can still fail."""
    looks = options.looks(least)
    for step, then in zip(scenario.then_steps, scenario.constraint.thens, strict=True):
        tolerance = then.tolerance if isinstance(then, Requirement) else None
        if tolerance and (needed := _fewest_episodes(tolerance, len(looks), longest_seconds)) > looks[-1]:
            fix = "-D episodes=auto" if options.episodes else f"-D max_episodes={needed * 2}"
            yield RoadworthyError(
                f"{looks[-1]:,} episodes cannot show this tolerance, which takes at least {needed:,} without a "
                f'violation. Add "Given {needed} episodes" or more, or run with {fix}.',
                scenario.where(step),
            )


def _fewest_episodes(tolerance: Tolerance, looks: int, longest_seconds: float) -> int:
    """No honest bound is tighter than the exact one on episodes that each have the most exposure possible."""
    if tolerance.exposure is Exposure.TRIGGERED_EPISODES:
        return clean_episodes_needed(tolerance.rate, ALPHA / looks)
    if tolerance.exposure is Exposure.ALL_EPISODES:
        return max(clean_episodes_needed(tolerance.rate, ALPHA / looks), ENOUGH_EPISODES)
    most = {Exposure.DURATION: longest_seconds, Exposure.DISTANCE: longest_seconds * TOP_SPEED}
    share = tolerance.rate * most.get(tolerance.exposure, 1)
    return clean_episodes_needed(share) if share < 1 else 1


def check_windows(scenario: Scenario, tick_seconds: float, road_id: str) -> None:
    constraint = scenario.constraint
    spans = [(part.seconds, scenario.text.where) for part in constraint.parts if isinstance(part, Past)]
    for step, then in zip(scenario.then_steps, constraint.thens, strict=True):
        if isinstance(then, Requirement):
            spans += [(seconds, scenario.where(step)) for seconds in (then.within, then.lasting) if seconds]
    for seconds, where in spans:
        if seconds < tick_seconds - ROUNDING:
            raise RoadworthyError(
                f"A window of {seconds:g} s is shorter than a tick, which is {tick_seconds:.3g} s on {road_id}. "
                "Lengthen it, or raise simulation_frequency.",
                where,
            )


def meaningless_phrase(scenario: Scenario, road: "Road", vocabulary: Vocabulary) -> RoadworthyError | None:
    """A phrase that has no meaning for this agent or road would be false for ever, and so could pass."""
    offered = _offered(road)
    for part in scenario.constraint.parts:
        names = (part.quantity, part.other) if isinstance(part, Comparison) else ()
        terms = [vocabulary.quantities[name] for name in names if name]
        for term in [vocabulary.facts[part.fact]] if isinstance(part, Holds) else terms:
            for lacking in term.needs & ~offered:
                message = f'"{term.name}" has no meaning for this agent on {road.id}: {_LACKING[lacking]}.'
                return RoadworthyError(message, scenario.text.where)
    return None


def _offered(road: "Road") -> Needs:
    action = road.config["action"]
    abilities = {
        Needs.COMMANDS: bool(road.commands) or road.self_driving,
        Needs.SPEED_CONTROL: road.self_driving or action.get("longitudinal", True),
        Needs.STEERING: road.self_driving or action.get("lateral", True),
        Needs.LANES: not road.id.startswith("parking"),
        Needs.CROSSINGS: road.has_junctions,
    }
    return Needs(sum(need.value for need, offered in abilities.items() if offered))
