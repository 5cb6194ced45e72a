"""A hazard of the analysis, as plain data."""

from dataclasses import dataclass, field
from typing import Literal

Per = Literal["episode", "km", "hour"]


@dataclass(frozen=True, order=True)
class Rating:
    """Ordered by gravity."""

    level: int  # from 0 to 4. 0 is QM, the only level that needs no scenario
    label: str = field(compare=False)
    basis: str = field(compare=False)


@dataclass(frozen=True)
class Target:
    rate: float
    per: Per
    text: str  # as written


@dataclass(frozen=True)
class Waiver:
    """Why a hazard needs no scenario here."""

    kind: Literal["waived", "verified elsewhere"]
    reason: str
    approved_by: str = ""
    approved_on: str = ""  # as in 2026-03-31

    def __str__(self) -> str:
        approval = f" (approved by {self.approved_by} on {self.approved_on})" if self.approved_by else ""
        return f"{self.kind}: {self.reason}{approval}"


@dataclass
class Hazard:
    id: str
    description: str
    rating: Rating
    where: str
    constraints: dict[str, str] = field(default_factory=dict)  # their wording by their id
    targets: tuple[Target, ...] = ()  # the strictest for each unit
    waiver: Waiver | None = None
    assumptions: tuple[str, ...] = ()
    unsettled: tuple[str, ...] = ()  # what its rows leave open, each a reason against any acceptance
