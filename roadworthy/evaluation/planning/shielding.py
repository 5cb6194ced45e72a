"""The shield that the scenarios and the settings call for, and how a report describes it."""

import hashlib
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from roadworthy.agents.function import Function, GivenFunction
from roadworthy.core.constraint import Constraint
from roadworthy.core.errors import RoadworthyError
from roadworthy.evaluation.planning.enforced import stated_assumptions
from roadworthy.language.scenarios.scenario import Scenario
from roadworthy.monitoring.terms.shield import SHIELD_PARAMETERS
from roadworthy.monitoring.vocabulary import Vocabulary
from roadworthy.shield.guard import Guard, assumptions
from roadworthy.shield.look_ahead import Assumptions
from roadworthy.shield.own_shield import OwnShield
from roadworthy.shield.policy import Shield, check_covered
from roadworthy.simulation.roads.road import Road


@dataclass(frozen=True)
class ShieldSetup:
    assumed: Assumptions
    enforced: tuple[tuple[str, Constraint], ...] = ()  # with their titles
    own: Function | GivenFunction | None = None  # the user's, in the place of all that

    @classmethod
    def of(cls, scenario: Scenario, enforced: Sequence[Scenario], own: Function | None) -> "ShieldSetup":
        if own:
            return cls(assumptions(), own=own)
        return cls(
            assumptions(stated_assumptions(scenario)), tuple((one.text.title, one.constraint) for one in enforced)
        )

    def on(self, road: Road, vocabulary: Vocabulary) -> Shield:
        check_covered(road)
        if self.own:
            return OwnShield(self.own, len(road.commands))
        return Guard(road, self.assumed, [constraint for _, constraint in self.enforced], vocabulary)

    def description(self) -> str:
        if self.own:
            digest = f", SHA-256 {hashlib.sha256(self.own.file.read_bytes()).hexdigest()}" if self.own.file else ""
            return f"the function {self.own}{digest}"
        assumed = ", ".join(
            f"{one.name.partition('s ')[2]} {value:g} {one.dimension.si.symbol}"
            for one, value in zip(SHIELD_PARAMETERS, self.assumed, strict=True)
        )
        titles = ", ".join(f'"{title}"' for title, _ in self.enforced)
        return f"{assumed}; enforcing {titles or 'no scenario'}"


def own_shield(spelling: str, folder: Path = Path()) -> Function:
    """A file that is not in the current folder is looked for in `folder`."""
    function = Function.parse(spelling)
    if function is None:
        raise RoadworthyError(f'"{spelling}" names no function. Name a shield of your own as FILE.py:NAME.')
    if not Path(function.module).exists() and (folder / function.module).is_file():
        function = Function(str(folder / function.module), function.name)
    function.load()
    return function
