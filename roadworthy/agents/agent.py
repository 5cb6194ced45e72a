"""An agent as the user named it: a model with its card, or a baseline."""

from dataclasses import dataclass
from pathlib import Path

from roadworthy.agents.architecture import Architecture, recognise
from roadworthy.agents.archive import read_archive
from roadworthy.agents.baselines import baseline_on
from roadworthy.agents.card import Card, card_path, read_card
from roadworthy.agents.finding import Source
from roadworthy.agents.policy import fit_to_road
from roadworthy.errors import RoadworthyError, located
from roadworthy.files import short_path
from roadworthy.simulation.engine import Policy
from roadworthy.simulation.road import Road


@dataclass(frozen=True, eq=False)
class Agent:
    name: str
    source: Source
    card: Card | None = None
    architecture: Architecture | None = None

    @property
    def where(self) -> str:
        return short_path(self.source) if isinstance(self.source, Path) else self.source

    @property
    def card_where(self) -> str:
        return short_path(card_path(self.source)) if isinstance(self.source, Path) else self.source

    def on(self, road: Road) -> tuple[Policy, Road]:
        """Its policy for the road, and the road as the agent drives it."""
        if self.architecture is None:
            return baseline_on(str(self.source), road)
        verb = "Correct" if self.card else "Write"
        advice = f"{verb} its card, {self.card_where}, with the observation and action that it was trained with."
        with located(self.where):
            return fit_to_road(self.architecture, road, advice), road


def load_agent(source: Source, name: str) -> Agent:
    if isinstance(source, str):
        return Agent(name, source)
    card_file = Path(short_path(card_path(source)))
    card = read_card(card_file) if card_file.exists() else None
    with located(short_path(source)):
        architecture = recognise(read_archive(source))
        if architecture.normalised:
            raise RoadworthyError("The model was trained under VecNormalize, and would drive badly without it.")
    return Agent(name, source, card, architecture)
