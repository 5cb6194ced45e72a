"""What a set-up step yields."""

from dataclasses import dataclass
from typing import Any


@dataclass(frozen=True)
class Choice:
    """One thing that a set-up step settles."""

    topic: str  # agent, shield, road, episodes, setting, stage, vehicle, conduct, parameter or fault
    name: str  # which, where a topic has several
    value: Any
    line: int | None = None  # in a table
