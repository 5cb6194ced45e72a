"""An agent as the user named it: a model or a function with its card, or a baseline."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

from roadworthy.agents.baselines import baseline_on
from roadworthy.agents.cards.card import Card, card_path, statistics_beside
from roadworthy.agents.cards.known_wrappers import reward_notes
from roadworthy.agents.cards.rl_zoo import ZooRun
from roadworthy.agents.cards.stated_card import GivenCard, StatedCard
from roadworthy.agents.code import Code
from roadworthy.agents.discovery import Named, Shielded, Source
from roadworthy.agents.files.archive import read_archive
from roadworthy.agents.files.formats import Format, format_of
from roadworthy.agents.function import Function, FunctionPolicy, GivenFunction
from roadworthy.agents.names import SHIELD
from roadworthy.agents.networks.architecture import recognise
from roadworthy.agents.networks.compatibility import Drivable, Incompatible, Model
from roadworthy.agents.networks.dense import DenseModel, dense_network
from roadworthy.agents.networks.onnx_model import OnnxModel, read_onnx
from roadworthy.agents.networks.state_dict import read_checkpoint, state_dict_in
from roadworthy.agents.networks.torch_model import TorchModel
from roadworthy.core.errors import RoadworthyError, located
from roadworthy.core.files import short_path
from roadworthy.core.policy import Policy
from roadworthy.core.sources import Digests, digests
from roadworthy.simulation.roads.road import Road


@dataclass(frozen=True, eq=False)
class Agent:
    name: str
    source: Source | None  # None for one in memory
    card_file: Path | None = None  # where its card is or would be; a baseline, or a card in memory, has none
    card: Card | None = None
    model: Drivable | None = None
    digests: tuple[tuple[str, str], ...] = ()  # the SHA-256 of each file that it is made of
    files: Digests = field(default_factory=dict)  # the same by path, and with a card that it lacks
    function: GivenFunction | None = None
    notes: tuple[str, ...] = ()
    shielded: bool = False

    def behind_shield(self) -> "Agent":
        return replace(self, name=self.name.removesuffix(SHIELD) + SHIELD, shielded=True)

    @property
    def card_where(self) -> str:
        return short_path(self.card_file) if self.card_file else self.name

    @property
    def runs_own_code(self) -> bool:
        """The user's own, which may load, remember or draw anything."""
        return isinstance(self.source, Function) or self.function is not None or isinstance(self.model, TorchModel)

    @property
    def is_stored(self) -> bool:
        """Whether a later run can name it, and its files show whether it has changed."""
        if self.source is None or self.function is not None:
            return False
        if self.card is None:
            return True
        if isinstance(self.source, str) or self.card_file is None:
            return False
        own = card_path(self.source if isinstance(self.source, Path) else self.source.file)
        return short_path(own) in self.files  # it is not, if another card was given in its place

    @property
    def spelling(self) -> str:
        """As a feature or a command would name it."""
        return self._bare_spelling.removesuffix(SHIELD) + SHIELD if self.shielded else self._bare_spelling

    @property
    def _bare_spelling(self) -> str:
        if isinstance(self.source, Function):
            return f"{self.source.module}:{self.source.name}"
        return short_path(self.source) if isinstance(self.source, Path) else self.source or self.name

    def draws_actions(self, sampled: bool) -> bool:
        return self.source == "random" or (sampled and self.model is not None)

    def on(self, road: Road, code: Code = Code(), sampled: bool = False) -> tuple[Policy, Road]:
        """Its policy for the road, and the road as the agent drives it."""
        if self.function:
            return FunctionPolicy(self.function, road.action_space, self.function.batched), road
        if isinstance(self.source, str):
            return baseline_on(self.source, road)
        if isinstance(self.source, Function):
            return FunctionPolicy(self.source, road.action_space), road
        assert self.model is not None
        with located(self.spelling):
            try:
                return self.model.on(road, code, sampled)
            except Incompatible as incompatible:
                raise RoadworthyError(f"{incompatible} {self._card_advice}") from None

    @property
    def _card_advice(self) -> str:
        needed = "the observation, action and frame_stack that it was trained with"
        if self.card_file is None:
            return f"Give card= with {needed}."
        verb = "Correct" if self.card else "Write"
        return f"{verb} its card, {self.card_where}, with {needed}; `roadworthy card` helps."


def load_agent(source: Named, name: str, given: GivenCard | None = None) -> Agent:
    """`given` takes the place of the card beside the file."""
    if isinstance(source, Shielded):
        return load_agent(source.source, name, given).behind_shield()
    if isinstance(source, str):
        stated = StatedCard.given(given, name)
        check_raw(stated)
        return Agent(name, source, stated.file, stated.card)
    file = source if isinstance(source, Path) else source.file
    stated = StatedCard.beside(file) if given is None else StatedCard.given(given, name)
    run = ZooRun.of(file)
    if given is not None and stated.card and run:
        run.check_wrappers(stated.card.ignore_wrappers)
    model, parts = None, list[Path]()
    if isinstance(source, Function):
        source.load()
        check_raw(stated)
    else:
        with located(short_path(file)):
            model, parts = _read_model(file, stated)
    files = [file, *stated.files, *parts]
    by_path = digests([*files, card_path(file)] if given is None else files)
    by_name = tuple((path.name, str(by_path[short_path(path)])) for path in files)
    notes = () if given is None else stated.departures(file)
    if run:
        notes += reward_notes(name, run.wrappers)
    return Agent(name, source, stated.file, stated.card, model, by_name, by_path, notes=notes)


def check_raw(stated: StatedCard) -> None:
    card = stated.card
    if card and (card.vec_normalize or card.frame_stack > 1 or card.flatten or card.grid_axes == "yx"):
        raise RoadworthyError(
            "A function gets raw observations. Remove vec_normalize, frame_stack, flatten and grid_axes.", stated.where
        )


def dense_model(checkpoint: Mapping[Any, Any], stated: StatedCard) -> DenseModel:
    card = stated.card
    if card is None or card.network is None:
        drafts = "; `roadworthy card` drafts one" if stated.file else ""
        raise RoadworthyError(
            f"A state_dict does not show its activation. State it in its card, {stated.where}, as in "
            f'"network: {{activation: ReLU}}"{drafts}.'
        )
    network = dense_network(state_dict_in(checkpoint, card.network), card.network)
    return DenseModel(network, stated.wrappers(), card.network.output)


def _read_model(file: Path, stated: StatedCard) -> tuple[Drivable, list[Path]]:
    """With the other files that hold its weights."""
    card = stated.card
    match format_of(file):
        case Format.ONNX:
            graph = read_onnx(file)
            output = card.onnx.output if card and card.onnx else None
            return OnnxModel(graph, stated.wrappers(), output), list(graph.data_files)
        case Format.STATE_DICT:
            return dense_model(read_checkpoint(file), stated), []
        case Format.STABLE_BASELINES:
            architecture = recognise(read_archive(file))
            if architecture.normalised:
                stated.require_statistics(next((path.name for path in statistics_beside(file)), "FILE.pkl"))
            return Model(architecture, stated.wrappers()), []
