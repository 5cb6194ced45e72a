"""Set-up steps: the Givens that choose an agent, a road, a number of episodes, a fault or a parameter."""

import re
from contextlib import suppress

from roadworthy.core.errors import RoadworthyError
from roadworthy.core.parameters import Span
from roadworthy.core.units import Dimension
from roadworthy.language.choice import Choice
from roadworthy.language.fault_steps import read_fault
from roadworthy.language.following import read_following_line
from roadworthy.language.junction_lines import read_junction_line
from roadworthy.language.ranges import USE_OUTLINE, read_counts, read_ends, read_span, sees_span, setting_from
from roadworthy.language.road_steps import read_road
from roadworthy.language.settings_table import read_settings
from roadworthy.language.setup_text import marked, plain, setup_words
from roadworthy.language.stage_lines import read_conduct_line, read_start_line, read_vehicle_line
from roadworthy.language.staging import Table, read_actors, read_start
from roadworthy.language.words import MAX_STEP_CHARACTERS, Phrases, Words, plain_marks, split_words
from roadworthy.monitoring.situations import NEAR
from roadworthy.monitoring.vocabulary import Parameter, Vocabulary

__all__ = ["SETUP_STEPS", "Choice", "SetupGrammar"]

SETUP_STEPS = {
    'the agent "models/my-agent.zip"': "this agent only; a folder, glob or baseline name also does",
    'the road "highway-fast-v0"': "this road, whatever the command line says",
    'the shield "guard.py:keep_back"': "this function of your own shields the agents that are named with +shield",
    "500 episodes": "at least this many",
    "the road settings:": "highway-env's settings, in a table with the columns `setting` and `value`",
    "3 lanes": "the setting `lanes_count`",
    "a three-lane motorway with 20 other vehicles": "several settings in one sentence",
    "each episode lasts 30 s": "the setting `duration`",
    "20 other vehicles": "the setting `vehicles_count`",
    "a traffic density of 1.5": "the setting `vehicles_density`",
    "the agent starts in lane 1 at 25 m/s": 'stages a situation; any number can be a range, such as "20 to 30 m/s"',
    "the traffic:": "its vehicles, in a table with the columns `vehicle`, `lane`, `gap`, `speed` and `behaviour`",
    "the agent is driving at 100 km/h": "a start, in lane 1 unless it names a lane",
    "a stationary vehicle 150 m ahead in the agent's lane": "stages a vehicle; several such steps add up",
    "a vehicle 20 m ahead in the left lane at 80 km/h cuts in after 1 s": "left and right are seen from the agent",
    "a vehicle on the ramp 60 m before the junction at 20 m/s cuts in after 2 s": "stages a vehicle on a merge",
    "a vehicle from the left 30 m before the junction at 8 m/s turning left": "on a roundabout or an intersection; "
    'also "from the right", "oncoming" or "on the west arm"',
    "the agent starts at 8 m/s": "at a junction, it starts where the road puts it",
    "random traffic as well": "keeps the random traffic, beyond the staged vehicles",
    "no other traffic": "leaves the agent alone on the road",
    "near means 20 m": f"sets {NEAR}",
    "the RSS response time is 0.5 s": "sets a parameter",
    "2 to 5 lanes": "a range, from which each episode draws; sizes of faults and other numbers can be ranges too",
    "traffic behind the agent as well": "random traffic starts behind the agent too",
    "a position error of 0.5 m, growing by 1 m per 100 m, persisting for 0.5 s": "Gaussian, on other vehicles",
    "a speed error of 0.5 m/s": "the same for their speeds; growth and persistence are optional in both",
    "a sensor range of 80 m": "what is beyond is not seen",
    "vehicles hide those behind them": "what is hidden is not seen",
    "vehicles are missed 5% of the time, for 1 s on average": "for each vehicle, in runs if a time is given",
    "the vehicle ahead is missed for 1 s after 2 s": "one scripted dropout",
    "a ghost vehicle appears once per 60 s, for 1 s": "seen, and not there",
    "a perception delay of 300 ms": "the agent gets the observation of that long ago",
    "an actuator delay of 200 ms": "a command takes effect that much later",
    "2% of commands are lost": "a lost command is IDLE; a continuous one repeats the last",
    "the road friction is 0.4": "no vehicle accelerates, brakes or turns at more than that many g",
}

_NAMING = re.compile(r"""the\s+(agent|road|shield)\s+(?:"([^"]+)"|'([^']+)')[\s.]*""", re.IGNORECASE)
_JOINT = re.compile(r"(,? and |,? with |, )", re.IGNORECASE)
_MOST_PARTS = 15  # with their joints
_TRAFFIC_WORDINGS = ("random traffic too", "there is random traffic as well", "there is no other traffic")
_COUNTED = Phrases(
    {
        **dict.fromkeys(["episodes", "episode"], ("episodes", "")),
        **dict.fromkeys(["lanes", "lane"], ("setting", "lanes_count")),
        **dict.fromkeys(["other vehicles", "other vehicle"], ("setting", "vehicles_count")),
    }
)


class SetupGrammar:
    def __init__(self, vocabulary: Vocabulary) -> None:
        meanings = {plain(f"{name} is"): parameter for name, parameter in vocabulary.parameters.items()}
        for near in ("near", '"near"'):
            meanings |= dict.fromkeys([f"{near} means", f"{near} means within"], vocabulary.parameters[NEAR])
        self.parameters = Phrases(meanings)

    def read(self, text: str, table: Table | None, given: bool = True) -> list[Choice] | None:
        """What the step settles, or None if it is no set-up step. Only a Given describes a road or a stage freely."""
        try:
            return self._read(text, table, given) or (self._joined(text) if given and not table else None)
        except RoadworthyError:
            if given and not table and len(text) <= MAX_STEP_CHARACTERS and (choices := self._joined(text)):
                return choices
            raise

    def _joined(self, text: str) -> list[Choice] | None:
        """Several set-up steps in one, each taken as far as it reads."""
        parts = _JOINT.split(text)
        choices: list[Choice] = []
        while 1 < len(parts) <= _MOST_PARTS or (parts and choices):
            for end in range(len(parts), 0, -2):
                with suppress(RoadworthyError):
                    if found := self._read("".join(parts[:end]), None, True):
                        break
            else:
                return None
            parts, choices = parts[end + 1 :], [*choices, *found]
        return choices or None

    def _read(self, text: str, table: Table | None, given: bool) -> list[Choice] | None:
        words = Words(text)
        if words.accept("the road settings", "the road settings :") and not words.rest:
            return read_settings(table)
        if split_words(text) in [("the", "traffic"), ("the", "traffic", ":")]:
            return [Choice("stage", "the traffic", read_actors(table))]
        choices = _described(marked(text)) if given else None
        if not choices and (choice := self._single_choice(text, given)):
            choices = [choice]
        if choices and table:
            raise RoadworthyError('This step takes no table. Put settings under "Given the road settings:".')
        return choices

    def _single_choice(self, text: str, given: bool) -> Choice | None:
        if naming := _NAMING.fullmatch(plain_marks(text).strip()):
            return Choice(naming[1].lower(), "", (naming[2] or naming[3]).strip())
        words = setup_words(text)
        choice: Choice | None
        if parameter := words.look_up(self.parameters):
            choice = Choice("parameter", parameter.name, _parameter_value(words, parameter))
        elif fault := read_fault(text):
            return fault
        elif words.accept("the agent starts in lane"):
            choice = Choice("stage", "the start", read_start(words))
        elif words.accept("random traffic as well", "no other traffic") or (given and words.accept(*_TRAFFIC_WORDINGS)):
            choice = Choice("stage", "random traffic", "random" in words.words)
        elif words.accept("a traffic density of"):
            density = read_span(words, Dimension.NUMBER, "the traffic density")
            choice = Choice("setting", "vehicles_density", density if density.is_range else density.low)
        else:
            choice = _count(words, given)
        if choice:
            words.expect_end()
        return choice


def _described(line: str) -> list[Choice] | None:
    readers = read_road, read_start_line, read_following_line, read_vehicle_line, read_junction_line, read_conduct_line
    return next(filter(None, (read(line) for read in readers)), None)


def _count(words: Words, given: bool) -> Choice | None:
    least = words.accept("at least")
    if not sees_span(words):
        return None
    ends = read_ends(words, "the count")
    counted = words.look_up(_COUNTED)
    if counted is None:
        if len(words.rest) > 2 or not given:
            return None
        raise words.unexpected('"episodes", "lanes" or "other vehicles"')
    topic, name = counted
    count = read_counts(ends, f'"{name}"' if name else "the episodes")
    if least and topic != "episodes":
        raise RoadworthyError(f'This would test exactly {count.written()}, and no more. Leave out "at least".')
    if count.is_range and topic == "episodes":
        raise RoadworthyError(f"The number of episodes cannot be a range. {USE_OUTLINE}")
    return Choice(topic, name, setting_from(count))


def _parameter_value(words: Words, parameter: Parameter) -> Span | float:
    span = read_span(words, parameter.dimension, parameter.name)
    if span.low < 0 or (span.low == 0 and not parameter.may_be_zero):
        raise RoadworthyError(f"{parameter.name[0].upper()}{parameter.name[1:]} must be above 0.")
    return span if span.is_range else span.low
