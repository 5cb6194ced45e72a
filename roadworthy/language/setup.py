"""Set-up steps: the Givens that choose an agent, a road, a number of episodes or a parameter."""

import re
from dataclasses import dataclass
from typing import Any

import yaml

from roadworthy.core.errors import RoadworthyError
from roadworthy.core.files import parse_yaml
from roadworthy.core.units import NUMBER, read_count, read_number
from roadworthy.language.staging import Table, read_actors, read_start
from roadworthy.language.words import Phrases, Words, plain_marks, split_words
from roadworthy.monitoring.situations import NEAR
from roadworthy.monitoring.vocabulary import Parameter, Vocabulary

SETUP_STEPS = {
    'the agent "models/my-agent.zip"': "this agent only; a folder, glob or baseline name also does",
    'the road "highway-fast-v0"': "this road, whatever the command line says",
    "500 episodes": "at least this many",
    "the road settings:": "highway-env's settings, in a table with the columns `setting` and `value`",
    "3 lanes": "the setting `lanes_count`",
    "20 other vehicles": "the setting `vehicles_count`",
    "a traffic density of 1.5": "the setting `vehicles_density`",
    "the agent starts in lane 1 at 25 m/s": 'stages a situation; any number can be a range, such as "20 to 30 m/s"',
    "the traffic:": "its vehicles, in a table with the columns `vehicle`, `lane`, `gap`, `speed` and `behaviour`",
    "random traffic as well": "keeps the random traffic, beyond the staged vehicles",
    "no other traffic": "leaves the agent alone on the road",
    "near means 20 m": f"sets {NEAR}",
    "the RSS response time is 0.5 s": "sets a parameter",
}

_NAMING = re.compile(r"""the\s+(agent|road)\s+(?:"([^"]+)"|'([^']+)')[\s.]*""", re.IGNORECASE)
_COUNTED = Phrases(
    {
        **dict.fromkeys(["episodes", "episode"], ("episodes", "")),
        **dict.fromkeys(["lanes", "lane"], ("setting", "lanes_count")),
        **dict.fromkeys(["other vehicles", "other vehicle"], ("setting", "vehicles_count")),
    }
)


@dataclass(frozen=True)
class Choice:
    """One thing that a set-up step settles."""

    topic: str  # agent, road, episodes, setting, stage or parameter
    name: str  # which, where a topic has several
    value: Any
    line: int | None = None  # in a table


class SetupGrammar:
    def __init__(self, vocabulary: Vocabulary) -> None:
        meanings = {f"{name} is": parameter for name, parameter in vocabulary.parameters.items()}
        for near in ("near", '"near"'):
            meanings |= dict.fromkeys([f"{near} means", f"{near} means within"], vocabulary.parameters[NEAR])
        self.parameters = Phrases(meanings)

    def read(self, text: str, table: Table | None) -> list[Choice] | None:
        """What the step settles, or None if it is no set-up step."""
        words = Words(text)
        if words.accept("the road settings", "the road settings :") and not words.rest:
            return _settings(table)
        if split_words(text) in [("the", "traffic"), ("the", "traffic", ":")]:
            return [Choice("stage", "the traffic", read_actors(table))]
        choice = self._single_choice(text)
        if choice and table:
            raise RoadworthyError('This step takes no table. Put settings under "Given the road settings:".')
        return [choice] if choice else None

    def _single_choice(self, text: str) -> Choice | None:
        if naming := _NAMING.fullmatch(plain_marks(text).strip()):
            return Choice(naming[1].lower(), "", (naming[2] or naming[3]).strip())
        words = Words(text)
        if parameter := words.look_up(self.parameters):
            choice = Choice("parameter", parameter.name, _parameter_value(words, parameter))
        elif words.accept("the agent starts in lane"):
            choice = Choice("stage", "the start", read_start(words))
        elif words.accept("random traffic as well", "no other traffic"):
            choice = Choice("stage", "random traffic", words.words[0] == "random")
        elif words.accept("a traffic density of"):
            choice = Choice("setting", "vehicles_density", words.number())
        else:
            least = words.accept("at least")
            if not words.sees_number():
                return None
            number = words.rest[0]
            words.position += 1
            counted = words.look_up(_COUNTED)
            if counted is None:
                raise words.unexpected('"episodes", "lanes" or "other vehicles"')
            if least and counted[0] != "episodes":
                raise RoadworthyError(f'This would test exactly {number}, and no more. Leave out "at least".')
            choice = Choice(*counted, read_count(number))
        words.expect_end()
        return choice


def _parameter_value(words: Words, parameter: Parameter) -> float:
    value, _ = words.amount(parameter.dimension, parameter.name)
    if value < 0 or (value == 0 and not parameter.may_be_zero):
        raise RoadworthyError(f"{parameter.name[0].upper()}{parameter.name[1:]} must be above 0.")
    return value


def _settings(table: Table | None) -> list[Choice]:
    rows = [(line, cells) for line, cells in table or [] if any(cells)]
    headings = [heading.casefold() for heading in rows[0][1]] if rows else []
    if sorted(headings) != ["setting", "value"] or len(rows) < 2:
        raise RoadworthyError('This step needs a table under it: "| setting | value |", and a row for each setting.')
    choices = []
    for line, cells in rows[1:]:
        row = dict(zip(headings, map(plain_marks, cells), strict=True))
        name = "_".join(row["setting"].casefold().split())
        choices.append(Choice("setting", name, _setting_value(name, row["value"]), line))
    return choices


def _setting_value(name: str, text: str) -> Any:
    if re.fullmatch(NUMBER, text, re.IGNORECASE):
        number = read_number(text)
        return int(number) if number.is_integer() else number
    if not text:
        raise RoadworthyError(f'The setting "{name}" has no value. Give one, or remove the row.')
    keywords = {"none": None, "true": True, "false": False}
    try:
        return keywords[text.casefold()] if text.casefold() in keywords else parse_yaml(text)
    except yaml.YAMLError:
        raise RoadworthyError(
            f'The value of "{name}" cannot be read. Write a number, true or false, a word, or a list like [20, 30].'
        ) from None
