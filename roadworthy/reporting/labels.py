"""Short names for scenarios and roads, for the columns of tables and the axes of plots."""

import re
from collections import Counter
from collections.abc import Mapping
from typing import Any, TypeVar

Key = TypeVar("Key")

_LEADING_ID = re.compile(r"[A-Za-z]{1,5}-?\d[\w.-]{0,4}\b")


def short_labels(titles: Mapping[Key, str]) -> dict[Key, str]:
    """The id that a title starts with, such as SC-1, or else its number."""
    ids = {key: match[0] if (match := _LEADING_ID.match(title)) else "" for key, title in titles.items()}
    uses = Counter(ids.values())
    return {key: name if name and uses[name] == 1 else f"#{n}" for n, (key, name) in enumerate(ids.items(), 1)}


def road_label(road_id: str, traffic: Mapping[str, Any]) -> str:
    """With its settings, and the names of any staged vehicles."""
    rows = [line for line in traffic.get("staged", []) if line.startswith("|")][1:]
    staged = [f"staged with {', '.join(row.split('|')[1].strip() for row in rows) or 'the agent'}"] * (
        "staged" in traffic
    )
    settings = [f"{name} {value}" for name, value in traffic.items() if name != "staged"]
    return f"{road_id} ({', '.join(settings + staged)})" if traffic else road_id
