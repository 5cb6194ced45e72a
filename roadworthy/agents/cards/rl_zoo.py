"""What RL Baselines3 Zoo records beside its models, as a card. Its YAML names Python objects, and none is built."""

import re
from collections.abc import Collection
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import yaml

from roadworthy.agents.cards.card import Card, parse_card
from roadworthy.agents.cards.known_wrappers import check_wrappers
from roadworthy.core.errors import RoadworthyError, located
from roadworthy.core.files import read_text, short_path

_STATISTICS = ("vecnormalize.pkl", "vec_normalize.pkl")  # in a log folder, and on the Hugging Face hub
_OWN_CARD = "Write a card for the model: NAME.yaml beside NAME.zip."


class _InertLoader(yaml.SafeLoader):
    def python_object(self, tag: str, node: Any) -> Any:
        if tag == "tuple":
            return self.construct_sequence(node, deep=True)
        if tag == "object/apply:collections.OrderedDict":
            return dict(*self.construct_sequence(node, deep=True))
        return _Unbuilt(tag.partition(":")[2])


_InertLoader.add_multi_constructor("tag:yaml.org,2002:python/", _InertLoader.python_object)


@dataclass(frozen=True)
class _Unbuilt:
    name: str

    def __str__(self) -> str:
        return self.name


@dataclass(frozen=True)
class ZooRun:
    arguments_file: Path
    arguments: dict[str, Any]
    hyperparameters: dict[str, Any]

    @classmethod
    def of(cls, model: Path) -> "ZooRun | None":
        """The records are in a folder named after the road, or beside a model from the hub."""
        if model.suffix.lower() != ".zip":
            return None
        candidates = [*model.parent.glob("args.yml"), *sorted(model.parent.glob("*-v[0-9]*/args.yml"))]
        found = [file for file in candidates if not any(file.parent.glob("*.zip")) or file.parent == model.parent]
        found = [file for file in found if re.search(r"\balgo\b", read_text(file))]
        found = [file for file in found if file.parent.name == model.stem] or found
        if len(found) > 1:
            raise RoadworthyError(
                f"Both {short_path(found[0])} and {short_path(found[1])} could describe the model. Give each run a "
                "folder of its own.",
                short_path(model),
            )
        return cls(found[0], _read(found[0]), _read(found[0].with_name("config.yml"))) if found else None

    @property
    def files(self) -> tuple[Path, Path]:
        return self.arguments_file, self.arguments_file.with_name("config.yml")

    @property
    def wrappers(self) -> list[str]:
        names: list[str] = []
        for key in ("env_wrapper", "vec_env_wrapper"):
            stated = self.hyperparameters.get(key) or []
            for wrapper in stated if isinstance(stated, list) else [stated]:
                names += map(str, wrapper if isinstance(wrapper, dict) else [wrapper])
        return [name.rsplit(".", 1)[-1] for name in names]

    def check_wrappers(self, ignored: Collection[str]) -> None:
        with located(short_path(self.files[1])):
            check_wrappers(self.wrappers, ignored)

    def check_statistics(self, card: Card | None) -> None:
        """A continued run scales observations if the first did, and does not record that."""
        is_continued = self.arguments.get("trained_agent") and not self.hyperparameters.get("normalize")
        if is_continued and (card is None or card.vec_normalize is None):
            raise RoadworthyError(
                f"This run continued {self.arguments['trained_agent']}, and does not show whether that one scaled its "
                f'observations. {_OWN_CARD} State "vec_normalize: FILE.pkl" in it, or "vec_normalize: false".',
                short_path(self.arguments_file),
            )

    def card(self) -> Card:
        with located(short_path(self.arguments_file)):
            return parse_card(
                {
                    "env": self.arguments.get("env"),
                    "config": self._config(),
                    "frame_stack": self.hyperparameters.get("frame_stack"),
                    "vec_normalize": self._statistics(),
                }
            )

    def _config(self) -> Any:
        stated = [one["env_kwargs"] for one in (self.arguments, self.hyperparameters) if one.get("env_kwargs")]
        if not stated:
            return {}
        if stated[0] != stated[-1]:
            raise RoadworthyError(f"args.yml and config.yml state different env_kwargs. {_OWN_CARD}")
        keywords = stated[0]
        if not isinstance(keywords, dict) or "_Unbuilt(" in repr(keywords):
            raise RoadworthyError(f"env_kwargs holds Python code or objects, which are not run. {_OWN_CARD}")
        if unknown := sorted(keywords.keys() - {"config", "render_mode"}):
            raise RoadworthyError(f'env_kwargs has "{unknown[0]}", whose effect Roadworthy does not know. {_OWN_CARD}')
        return keywords.get("config")

    def _statistics(self) -> str | bool:
        normalize = self.hyperparameters.get("normalize")
        if not normalize or re.search(r"norm_obs['\"]?\s*[:=]\s*False", str(normalize)):
            return False
        return next((name for name in _STATISTICS if self.arguments_file.with_name(name).exists()), _STATISTICS[0])


def _read(path: Path) -> dict[str, Any]:
    text = read_text(path)
    try:
        return dict(yaml.load(text, _InertLoader))
    except (yaml.YAMLError, TypeError, ValueError, RecursionError):
        raise RoadworthyError("This is not what rl-zoo writes. Copy it again from the run.", short_path(path)) from None
