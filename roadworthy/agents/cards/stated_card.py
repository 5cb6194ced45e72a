"""An agent's card, with where it came from: the file beside the model, rl-zoo's records, or the caller."""

from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from roadworthy.agents.cards.card import Card, card_path, parse_card, plain, read_card
from roadworthy.agents.cards.preprocessing import Wrappers
from roadworthy.agents.cards.rl_zoo import ZooRun
from roadworthy.agents.files.vec_normalize import read_statistics
from roadworthy.core.domain import AGENT_SETTINGS
from roadworthy.core.errors import RoadworthyError, located
from roadworthy.core.files import short_path
from roadworthy.simulation.roads.catalogue import default_settings, road_ids

GivenCard = Mapping[str, Any] | Path | str


@dataclass(frozen=True)
class StatedCard:
    card: Card | None
    file: Path | None  # where it is or would be
    where: str
    records: tuple[Path, ...] = ()  # what it was read from

    def __post_init__(self) -> None:
        if self.card and self.card.draft:
            raise RoadworthyError(
                'The card is a draft. Check what it assumes against the training, then delete "draft: true".',
                self.where,
            )

    @classmethod
    def beside(cls, model: Path) -> "StatedCard":
        file, run = Path(short_path(card_path(model))), ZooRun.of(model)
        card = read_card(file) if file.exists() else None
        if card is None and run is None:
            return cls(None, file, str(file))
        if run is None:
            return cls(card, file, str(file), (file,))
        run.check_wrappers(card.ignore_wrappers if card else ())
        run.check_statistics(card)
        if card:
            return cls(card, file, str(file), (file, *run.files))
        return cls(run.card(), run.arguments_file, short_path(run.arguments_file), run.files)

    @classmethod
    def given(cls, card: GivenCard | None, name: str, env: str | None = None) -> "StatedCard":
        """`env` is the road of a card that names none."""
        if isinstance(card, Path | str):
            return cls(read_card(Path(card), env), Path(card), str(card), (Path(card),))
        where = f"card= of {name}"
        with located(where):
            return cls(None if card is None else parse_card(card, env), None, where)

    @property
    def files(self) -> tuple[Path, ...]:
        return (*self.records, self._statistics) if self._statistics else self.records

    def departures(self, model: Path) -> tuple[str, ...]:
        """Notes on how this card, given in the place of the model's own, makes the model drive otherwise."""
        file, run = card_path(model), ZooRun.of(model)
        if self.card is None or not (file.exists() or run):
            return ()
        where = short_path(run.arguments_file if run and not file.exists() else file)
        try:
            own = _driving_settings(run.card() if run and not file.exists() else read_card(file))
        except RoadworthyError:
            return (f"{self.where} takes the place of {where}, which is not usable.",)
        changed = [name for name, value in _driving_settings(self.card).items() if value != own[name]]
        if not changed:
            return ()
        return (f"{self.where} takes the place of {where}, and drops or changes its {', '.join(changed)}.",)

    def wrappers(self) -> Wrappers:
        if self.card is None:
            return Wrappers()
        scalings = read_statistics(self._statistics) if self._statistics else {}
        return Wrappers(scalings, self.card.frame_stack, self.card.flatten, self.card.grid_axes)

    def require_statistics(self, likely: str) -> None:
        if self.card is None or self.card.vec_normalize is None:
            raise RoadworthyError(
                f"The model seems to have been trained under VecNormalize, and would drive badly without it. In "
                f'{self.where}, add "vec_normalize: {likely}" with its statistics, or "vec_normalize: false" if its '
                "observations were not scaled."
            )

    @property
    def _statistics(self) -> Path | None:
        if self.card and self.card.vec_normalize:
            return (self.file.parent if self.file else Path()) / self.card.vec_normalize
        return None


def _driving_settings(card: Card) -> dict[str, Any]:
    config = (default_settings(card.env) if card.env in road_ids() else {}) | card.config
    settings = {name: plain(config.get(name)) for name in (*AGENT_SETTINGS, "lanes_count")}  # lanes scale what it sees
    statistics = Path(card.vec_normalize).name if card.vec_normalize else None
    return (
        settings
        | {"vec_normalize": statistics}
        | card.model_dump(include={"frame_stack", "flatten", "grid_axes", "network", "onnx"})
    )
