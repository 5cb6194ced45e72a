"""Whether a scenario can be judged at all: on a road, for an agent, and with a number of episodes."""

import math
from collections.abc import Iterator
from dataclasses import replace
from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from roadworthy.core.constraint import (
    ALWAYS,
    ROUNDING,
    AllOf,
    Comparison,
    Exposure,
    Past,
    Repeats,
    Requirement,
    RunRequirement,
    conjuncts,
    parts,
)
from roadworthy.core.errors import RoadworthyError
from roadworthy.core.trace import Extent, Limits
from roadworthy.evaluation.options import MAX_EPISODES, Options
from roadworthy.evaluation.planning.fault_checks import check_fault_times
from roadworthy.language.scenarios.scenario import Scenario
from roadworthy.language.scenarios.vacuity import can_fail
from roadworthy.monitoring.satisfiability import can_hold
from roadworthy.monitoring.statistics.bounds import Ratio
from roadworthy.monitoring.tallies.distinct_episodes import Episodes
from roadworthy.monitoring.tallies.exposure import ranges_of
from roadworthy.monitoring.tallies.tally import Tally, ThenTally, Totals
from roadworthy.monitoring.terms.choices import with_one_command
from roadworthy.monitoring.terms.goals import ELAPSED
from roadworthy.monitoring.verdict import find, is_statistical
from roadworthy.monitoring.vocabulary import LEAVES_THE_ROAD, Kind, Needs, Vocabulary, facts_of, terms_of

if TYPE_CHECKING:
    from roadworthy.simulation.roads.road import Road

_CAUTIOUS = 0.8  # of the speed at the start: what a careful agent is taken to average
_LACKING = {
    Needs.COMMANDS: 'its actions are not meta-actions. Say what it does instead, such as "the agent brakes"',
    Needs.SPEED_CONTROL: "it has no control over its speed",
    Needs.STEERING: "it has no control over its steering",
    Needs.LANES: "the road has no lanes to drive along",
    Needs.CROSSINGS: 'no traffic crosses on this road. For a vehicle that merges, use "the time to collision"',
    Needs.GOAL: "the road has no goal to reach",
    Needs.SHIELD: "it has no shield. Name it with +shield",
}


class Dimensions(NamedTuple):
    """What these checks need of a road. The default road's are known without importing highway-env."""

    id: str = "highway-v0"
    extent: Extent = Extent(1 / 15, 15, Limits(40, 0, 1))
    lanes: int = 4
    start_speed: float = 25.0  # m/s

    @classmethod
    def of(cls, road: "Road") -> "Dimensions":
        return cls(road.id, road.extent, road.survey.lanes, road.survey.start_speed)


def episodes_asked(scenario: Scenario) -> int:
    stated = scenario.stated("episodes")
    if stated and not 1 <= stated.value <= MAX_EPISODES:
        raise RoadworthyError(f"The number of episodes must be from 1 to {MAX_EPISODES:,}.", stated.where)
    return int(stated.value) if stated else 0


def unbounded(scenario: Scenario) -> Iterator[RoadworthyError]:
    """What a fixed test point cannot show."""
    for step, then in zip(scenario.then_steps, scenario.constraint.thens, strict=True):
        if is_statistical(then):
            yield RoadworthyError(
                "A fixed test point is one episode, which cannot show a tolerance or an average. Give the stage a "
                'range, such as "40 to 60 m", or state a limit without a tolerance.',
                scenario.where(step),
            )


def unsettleable(
    scenario: Scenario, options: Options, least: int, road: Dimensions, vocabulary: Vocabulary
) -> Iterator[RoadworthyError]:
    """Tolerances that even a flawless agent could not be shown to meet. They can still fail."""
    analyses = options.analyses(least)

    def needed(then: Requirement, speed: float) -> int | None:
        """By the verdict on flawless episodes; None if there are enough."""
        every, ratio = Episodes(analyses[-1]), None
        judged = road.extent.ticks - then.settling / road.extent.tick_seconds
        seconds = road.extent.seconds
        exposures = {Exposure.TIME_JUDGED: judged, Exposure.DURATION: seconds, Exposure.DISTANCE: seconds * speed}
        if then.exposure in exposures:
            ranges = ranges_of(then, scenario.constraint, road.extent, vocabulary)
            ratio = Ratio.of(np.zeros(1), np.array([exposures[then.exposure]]), ranges).times(every.count)
        tally = Tally(thens=(ThenTally(ratio=ratio, triggered=every),))
        alone = replace(scenario.constraint, thens=(then,), may_not_occur=False)
        (finding,) = find(alone, tally, Totals(every), len(analyses))
        return finding.episodes_needed or (MAX_EPISODES if finding.doubt else None)

    for step, then in zip(scenario.then_steps, scenario.constraint.thens, strict=True):
        if not (isinstance(then, Requirement) and then.tolerance and (episodes := needed(then, road.start_speed))):
            continue
        takes = f"at least {episodes:,} without a violation"
        if then.exposure is Exposure.DISTANCE and (speed := _CAUTIOUS * road.start_speed):
            episodes = needed(then, speed) or episodes
            km = episodes * road.extent.seconds * speed / 1000
            takes = f"{km:,.0f} km without a violation, or {episodes:,} whole episodes at {speed:.3g} m/s"
        fix = "-D episodes=auto" if options.episodes else f"-D max_episodes={episodes * 2}"
        yield RoadworthyError(
            f"{analyses[-1]:,} episodes cannot show this tolerance, which takes {takes}. "
            f'Add "Given {episodes} episodes" or more, or run with {fix}.',
            scenario.where(step),
        )


def check_times(scenario: Scenario, road: Dimensions) -> None:
    """Every window must fit between a tick and an episode, and every staged act must come within the episode."""
    check_fault_times(scenario, road.extent)
    constraint, episode = scenario.constraint, road.extent.seconds
    too_long = f"an episode on {road.id} lasts {episode:.4g} s at most"
    windows = []
    for part in constraint.parts:
        if isinstance(part, Past):
            if part.longer and part.seconds >= episode - ROUNDING:
                raise RoadworthyError(
                    f"Nothing can last more than {part.seconds:g} s, since {too_long}. "
                    "Shorten it, or raise the setting duration.",
                    scenario.text.where,
                )
            windows.append((part.seconds, part.seconds if part.throughout else 0, scenario.text.where))
        elif isinstance(part, Repeats) and math.isfinite(part.seconds):
            windows.append((part.seconds, part.seconds, scenario.text.where))
    for step, then in zip(scenario.then_steps, constraint.thens, strict=True):
        if isinstance(then, Requirement):
            spans = [seconds for seconds in (then.within, then.lasting) if seconds] or [road.extent.tick_seconds]
            windows.append((min(spans), then.settling + sum(spans), scenario.where(step)))
            # As in "does not collide in the first 60 s", which a shorter episode cannot show.
            windows += [
                (part.value, part.value, scenario.where(step))
                for part in parts(then.excuse or ALWAYS)
                if isinstance(part, Comparison) and part.quantity == ELAPSED and part.value > episode
            ]
    for shortest, whole, where in windows:
        if shortest < road.extent.tick_seconds - ROUNDING:
            raise RoadworthyError(
                f"A window of {shortest:g} s is shorter than a tick, which is {road.extent.tick_seconds:.3g} s on "
                f"{road.id}. Lengthen it, or raise simulation_frequency.",
                where,
            )
        if whole > episode + ROUNDING:
            raise RoadworthyError(
                f"This needs {whole:.4g} s of one episode, but {too_long}, so the window would never close. "
                "Shorten it, or raise the setting duration.",
                where,
            )
    for actor in scenario.actors:
        if actor.time.low >= episode:
            raise RoadworthyError(
                f'"{actor.name}" {actor.conduct}, but {too_long}, so it never would. Make it sooner.',
                scenario.named("stage")["the traffic"].where,
            )


def lacking_lane(scenario: Scenario, road: Dimensions, vocabulary: Vocabulary) -> RoadworthyError | None:
    """In a Given or an excuse, such a phrase is only false, which cannot make anything pass."""
    constraint = scenario.constraint
    thens = [
        (scenario.where(step), then)
        for step, then in zip(scenario.then_steps, constraint.thens, strict=True)
        if isinstance(then, Requirement)
    ]
    demands = [(where, AllOf((then.required, then.until or ALWAYS))) for where, then in thens]
    for where, condition in [(scenario.text.where, constraint.when), *demands] if road.lanes == 1 else []:
        for term in terms_of(condition, vocabulary):
            if Needs.SIDE_LANES in term.needs:
                return RoadworthyError(
                    f'"{term.name}" needs a lane to the side, and {road.id} has a single lane here. '
                    "Give the road more lanes, or leave this out.",
                    where,
                )
    lanes = f"The lanes of {road.id} are 0 to {road.lanes - 1} here"
    if not can_hold(constraint.given, vocabulary, road.lanes) or not can_hold(constraint.when, vocabulary, road.lanes):
        return RoadworthyError(f"{lanes}, so the Given or When can never hold. Name one of them.", scenario.text.where)
    for where, then in thens:
        for part in conjuncts(then.condition):
            of_lane = any(term.name == "the lane" for term in terms_of(part, vocabulary))
            if of_lane and not can_fail(replace(then, condition=part), constraint.trigger, vocabulary, road.lanes):
                return RoadworthyError(f"{lanes}, so this Then can never fail. Look at the lane that it names.", where)
    return None


def meaningless_phrase(
    scenario: Scenario, road: "Road", vocabulary: Vocabulary, shielded: bool = False
) -> RoadworthyError | None:
    """A phrase that has no meaning for this agent or road would be false for ever, and so could pass."""
    offered = _offered(road) | Needs.SIDE_LANES | (Needs.SHIELD if shielded else Needs.NOTHING)
    for term in terms_of(AllOf(tuple(scenario.constraint.parts)), vocabulary):
        for lacking in term.needs & ~offered:
            message = f'"{term.name}" has no meaning for this agent on {road.id}: {_LACKING[lacking]}.'
            return RoadworthyError(message, scenario.text.where)
    if road.commands and not shielded and (error := _needs_two_commands(scenario, with_one_command(vocabulary))):
        return error
    return lacking_lane(scenario, Dimensions.of(road), vocabulary) or _beyond_reach(scenario, road, vocabulary)


def _needs_two_commands(scenario: Scenario, vocabulary: Vocabulary) -> RoadworthyError | None:
    for step, then in zip(scenario.then_steps, scenario.constraint.thens, strict=True):
        if isinstance(then, Requirement) and not can_fail(then, scenario.constraint.trigger, vocabulary):
            return RoadworthyError(
                "This agent gives one command at a decision, so this Then can never fail. For what is still under "
                'way, write "is braking", "is accelerating" or "is changing lane", or add a window.',
                scenario.where(step),
            )
    return None


def _beyond_reach(scenario: Scenario, road: "Road", vocabulary: Vocabulary) -> RoadworthyError | None:
    """A limit that nothing this agent could do would break."""
    decision_seconds, limits = road.ticks_per_decision * road.tick_seconds, road.limits
    for part in scenario.constraint.parts:
        if isinstance(part, Repeats) and any(fact.kind is Kind.CHOICE for fact in facts_of(part.condition, vocabulary)):
            most = math.ceil(min(part.seconds / decision_seconds, limits.decisions) - ROUNDING)
            if part.times >= most:
                cause = f"The agent decides only {most} times in that time"
                return RoadworthyError(f"{cause}, so this count can never fail. Allow fewer.", scenario.text.where)
    for step, then in zip(scenario.then_steps, scenario.constraint.thens, strict=True):
        if isinstance(then, RunRequirement):
            least = limits.decisions * min(limits.lowest_reward, 0)
            if then.average == "the mean reward" and then.relation.sign > 0 and then.value <= least:
                cause = f"No episode on {road.id} earns less than {least:g}"
                return RoadworthyError(f"{cause}, so this Then can never fail. Raise it.", scenario.where(step))
        elif then.exposure is Exposure.TIME_JUDGED and _forbids_last_departure(then, road, vocabulary):
            cause = f"On {road.id}, leaving the road ends the episode, so it is a tiny share of the time"
            return RoadworthyError(f'{cause}. Write "in at least 99% of episodes".', scenario.where(step))
        elif then.tolerance and then.exposure is Exposure.DURATION:
            choices = [fact.kind is Kind.CHOICE for fact in facts_of(then.required, vocabulary)]
            if any(choices) and math.floor(then.tolerance.rate * decision_seconds + ROUNDING):
                cause = f"The agent decides once in {decision_seconds:.3g} s"
                return RoadworthyError(f"{cause}, so this Then can never fail. Allow fewer.", scenario.where(step))
    return None


def _forbids_last_departure(then: Requirement, road: "Road", vocabulary: Vocabulary) -> bool:
    is_last = road.config.get("offroad_terminal") or road.config.get("terminate_off_road")
    return bool(is_last) and any(
        fact.name == LEAVES_THE_ROAD for fact in facts_of(then.required, vocabulary, denied=True)
    )


def _offered(road: "Road") -> Needs:
    action = road.config["action"]
    abilities = {
        Needs.COMMANDS: bool(road.commands) or road.self_driving,
        Needs.SPEED_CONTROL: road.self_driving or action.get("longitudinal", True),
        Needs.STEERING: road.self_driving or action.get("lateral", True),
        Needs.LANES: road.has_lanes,
        Needs.CROSSINGS: road.survey.has_junctions,
        Needs.GOAL: road.survey.has_goal,
    }
    return Needs(sum(need.value for need, offered in abilities.items() if offered))
