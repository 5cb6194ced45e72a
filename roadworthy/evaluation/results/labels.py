"""Short names for scenarios and roads, for the columns of tables and the axes of plots."""

import re
from collections import Counter
from collections.abc import Mapping
from typing import TYPE_CHECKING, Any, TypeVar

from roadworthy.core.wording import counted

if TYPE_CHECKING:
    from roadworthy.simulation.roads.road import Road

Key = TypeVar("Key")

_LEADING_ID = re.compile(r"[A-Za-z]{1,5}-?\d[\w.-]{0,4}\b")
_NOUNS = {"lanes_count": "lane", "vehicles_count": "other vehicle"}


def short_labels(titles: Mapping[Key, str]) -> dict[Key, str]:
    """The id that a title starts with, such as SC-1, or else its number."""
    ids = {key: match[0] if (match := _LEADING_ID.match(title)) else "" for key, title in titles.items()}
    uses = Counter(ids.values())
    return {key: name if name and uses[name] == 1 else f"#{n}" for n, (key, name) in enumerate(ids.items(), 1)}


def road_label(road_id: str, traffic: Mapping[str, Any]) -> str:
    """With its settings, and the names of any staged vehicles."""
    details = [setting_in_words(*one) for one in traffic.items() if one[0] not in ("staged", "conditions")]
    details += traffic.get("conditions", [])
    if "staged" in traffic:
        rows = [line for line in traffic["staged"] if line.startswith("|")][1:]
        details.append(f"staged with {', '.join(row.split('|')[1].strip() for row in rows) or 'the agent'}")
    return f"{road_id} ({', '.join(details)})" if details else road_id


def setting_in_words(name: str, value: Any) -> str:
    if name in _NOUNS and isinstance(value, int | str):
        return _number_of(value, _NOUNS[name])
    if name == "duration":
        return f"episodes of {value} s"
    return f"{'density' if name == 'vehicles_density' else name.replace('_', ' ')} {_value_in_words(value)}"


def _value_in_words(value: Any) -> str:
    if isinstance(value, Mapping):
        return f"({', '.join(setting_in_words(str(name), one) for name, one in value.items())})"
    if isinstance(value, list | tuple):
        return f"({', '.join(map(_value_in_words, value))})"
    if isinstance(value, bool):
        return "on" if value else "off"
    return "none" if value is None else str(value)


def scope_of(road: "Road") -> str:
    """What a verdict on this road holds for, in words."""
    config, traffic = road.config | road.settings, road.traffic
    words = [_number_of(config.get("lanes_count", road.survey.lanes), "lane")] if road.has_lanes else []
    if road.stage:
        names = ", ".join(actor.name for actor in road.stage.actors) or "the agent"
        words.append(f"{'a fixed' if road.is_fixed_point else 'a'} stage with {names}")
    if config.get("vehicles_count") and "vehicles_density" in config:
        density = config["vehicles_density"]
        density = density if isinstance(density, str) else f"{density:g}"
        words.append(f"{_number_of(config['vehicles_count'], 'other vehicle')} at density {density}")
    elif not road.stage or road.stage.random_traffic:
        count = config.get("vehicles_count")
        words.append("its own traffic" if count is None else _number_of(count, "other vehicle"))
    told = ("lanes_count", "vehicles_count", "vehicles_density", "duration", "staged", "conditions")
    words += [f"{name} {value}" for name, value in traffic.items() if name not in told]
    conditions = f" ({'; '.join(traffic['conditions'])})" if "conditions" in traffic else ""
    length = config["duration"] if isinstance(config.get("duration"), str) else f"up to {road.extent.seconds:.4g}"
    return f"{road.id} with {', '.join(words)}{conditions}, in episodes of {length} s"


def _number_of(number: int | str, noun: str) -> str:
    """It may be a range in words."""
    return f"{number} {noun}s" if isinstance(number, str) else counted(number, noun)
