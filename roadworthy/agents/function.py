"""Any Python callable as an agent, named as FILE.py:NAME or MODULE:NAME."""

import random
import re
import sys
from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any

import numpy as np
from gymnasium import spaces
from numpy.typing import NDArray

from roadworthy.agents.code import import_named
from roadworthy.core.errors import RoadworthyError, python_problem
from roadworthy.core.policy import Actions, Observations, Turn, map_parts


@dataclass(frozen=True)
class Function:
    module: str
    name: str

    @classmethod
    def parse(cls, text: str) -> "Function | None":
        match = re.fullmatch(r"(.+\.py|[\w.]+):([A-Za-z_]\w*)", text)
        return cls(match[1], match[2]) if match else None

    def __str__(self) -> str:
        return f"{Path(self.module).name.removesuffix('.py')}:{self.name}"

    @property
    def file(self) -> Path:
        return Path(import_named(self.module).__file__ or self.module)

    def load(self) -> Any:
        found = getattr(import_named(self.module), self.name, None)
        if not callable(found):
            raise RoadworthyError(
                f'"{self.name}" is not a function here. Name one that takes an observation.', self.module
            )
        return found


@dataclass(frozen=True)
class GivenFunction:
    """A callable in memory."""

    drive: Callable[[Any], Any]
    name: str
    batched: bool = False

    def __str__(self) -> str:
        return self.name

    @property
    def file(self) -> Path | None:
        code = getattr(self.drive, "__code__", None) or getattr(type(self.drive).__call__, "__code__", None)
        return Path(code.co_filename) if code else None

    def load(self) -> Any:
        return self.drive


@dataclass(frozen=True)
class FunctionPolicy:
    """Unless it is batched, it is given one episode at a time, so it may keep a memory. `reset()` is called first."""

    function: Function | GivenFunction
    action_space: spaces.Space[Any]
    batched: bool = False

    @property
    def one_at_a_time(self) -> bool:
        return not self.batched

    def act(self, observations: Observations, turn: Turn) -> Actions:
        drive, seeds = self._loaded, turn.seeds.tolist()
        try:
            if turn.decision == 0:
                _seed_generators(seeds[0])
                getattr(drive, "reset", lambda: None)()
            answer = drive(map_parts(lambda part: np.array(part if self.batched else part[0]), observations))
        except Exception as error:
            raise python_problem(error, self.function.file) from None
        if isinstance(answer, tuple) and len(answer) == 2 and answer[1] is None:  # as predict() answers
            answer = answer[0]
        if hasattr(answer, "detach"):  # a torch tensor
            answer = answer.detach().cpu().numpy()
        if not self.batched:
            return self._checked(answer, seeds[0])[None]
        if _as_array(answer).shape[:1] != (len(seeds),):
            raise RoadworthyError(
                f"{self.function} gave {answer!r:.60} for {len(seeds)} observations. With batched=True, it must give "
                "an action for each."
            )
        return np.stack([self._checked(one, seed) for one, seed in zip(answer, seeds, strict=True)])

    @cached_property
    def _loaded(self) -> Any:
        return self.function.load()

    def _checked(self, answer: Any, seed: int) -> NDArray[Any]:
        space, action = self.action_space, _as_array(answer)
        if isinstance(space, spaces.Discrete):
            valid = action.size == 1 and action.dtype.kind in "iu" and 0 <= action.item() < space.n
        else:
            valid = action.shape == space.shape and action.dtype.kind in "iuf" and bool(np.isfinite(action).all())
        if not valid:
            raise RoadworthyError(f"{self.function} gave {answer!r:.60} on seed {seed}, which is no action in {space}.")
        return action.reshape(space.shape or ())


def _as_array(answer: Any) -> NDArray[Any]:
    try:
        return np.asarray(answer)
    except (ValueError, RuntimeError):  # ragged, or made of tensors
        return np.asarray(None)


def _seed_generators(seed: int) -> None:
    """So that an agent that draws numbers does not depend on which worker runs it."""
    random.seed(seed)
    np.random.seed(seed % 2**32)  # noqa: NPY002
    if torch := sys.modules.get("torch"):
        torch.default_generator.manual_seed(seed)
