"""An agent as the user named it: a model or a function with its card, or a baseline."""

from dataclasses import dataclass, field
from pathlib import Path

from roadworthy.agents.architecture import Architecture, recognise
from roadworthy.agents.archive import read_archive
from roadworthy.agents.baselines import baseline_on
from roadworthy.agents.card import Card, card_path, read_card, statistics_beside
from roadworthy.agents.code import Code
from roadworthy.agents.compatibility import Incompatible, Model
from roadworthy.agents.discovery import Source
from roadworthy.agents.function import Function, FunctionPolicy
from roadworthy.agents.vec_normalize import Scaling, read_statistics
from roadworthy.core.errors import RoadworthyError, located
from roadworthy.core.files import short_path
from roadworthy.core.policy import Policy
from roadworthy.core.sources import Digests, digests
from roadworthy.simulation.road import Road


@dataclass(frozen=True, eq=False)
class Agent:
    name: str
    source: Source
    card_file: Path | None = None  # where its card is or would be; a baseline has none
    card: Card | None = None
    model: Model | None = None
    digests: tuple[tuple[str, str], ...] = ()  # the SHA-256 of each file that it is made of
    files: Digests = field(default_factory=dict)  # the same by path, and with a card that it lacks

    @property
    def card_where(self) -> str:
        return short_path(self.card_file) if self.card_file else self.name

    @property
    def runs_own_code(self) -> bool:
        """The user's own, which may load, remember or draw anything."""
        return isinstance(self.source, Function)

    @property
    def is_stored(self) -> bool:
        """Whether a later run can name it, and its files show whether it has changed."""
        return True

    @property
    def spelling(self) -> str:
        """As a feature or a command would name it."""
        if isinstance(self.source, Function):
            return f"{self.source.module}:{self.source.name}"
        return short_path(self.source) if isinstance(self.source, Path) else self.source

    def draws_actions(self, sampled: bool) -> bool:
        return self.source == "random" or (sampled and self.model is not None)

    def on(self, road: Road, code: Code = Code(), sampled: bool = False) -> tuple[Policy, Road]:
        """Its policy for the road, and the road as the agent drives it."""
        if isinstance(self.source, str):
            return baseline_on(self.source, road)
        if isinstance(self.source, Function):
            return FunctionPolicy(self.source, road.action_space), road
        assert self.model is not None
        with located(short_path(self.source)):
            try:
                return self.model.on(road, code, sampled)
            except Incompatible as incompatible:
                raise RoadworthyError(
                    f"{incompatible} {'Correct' if self.card else 'Write'} its card, {self.card_where}, with the "
                    "observation, action and frame_stack that it was trained with; `roadworthy card` helps."
                ) from None


def load_agent(source: Source, name: str) -> Agent:
    if isinstance(source, str):
        return Agent(name, source)
    file = source if isinstance(source, Path) else source.file
    card_file = Path(short_path(card_path(file)))
    card = read_card(card_file) if card_file.exists() else None
    if card and card.draft:
        raise RoadworthyError(
            'The card is a draft. Check what it assumes against the training, then delete "draft: true".',
            str(card_file),
        )
    files = [file, *([card_file] if card else [])]
    if isinstance(source, Function):
        source.load()
        if card and (card.vec_normalize or card.frame_stack > 1):
            raise RoadworthyError(
                "A function gets raw observations. Remove vec_normalize and frame_stack.", str(card_file)
            )
        model = None
    else:
        with located(short_path(file)):
            architecture = recognise(read_archive(file))
            model = Model(architecture, _scalings(architecture, card, card_file), card.frame_stack if card else 1)
        files += [card_file.parent / card.vec_normalize] if card and card.vec_normalize else []
    by_path = digests([*files, card_file])
    by_name = tuple((path.name, str(by_path[short_path(path)])) for path in files)
    return Agent(name, source, card_file, card, model, by_name, by_path)


def _scalings(architecture: Architecture, card: Card | None, card_file: Path) -> dict[str | None, Scaling]:
    stated = card.vec_normalize if card else None
    if stated is None and architecture.normalised:
        likely = next((path.name for path in statistics_beside(card_file.with_suffix(".zip"))), "FILE.pkl")
        raise RoadworthyError(
            f"The model seems to have been trained under VecNormalize, and would drive badly without it. In "
            f'{card_file}, add "vec_normalize: {likely}" with its statistics, or "vec_normalize: false" if its '
            "observations were not scaled."
        )
    return read_statistics(card_file.parent / stated) if stated else {}
