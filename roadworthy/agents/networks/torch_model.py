"""A torch module in memory as a model."""

import copy
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np

from roadworthy.agents.cards.preprocessing import Wrappers
from roadworthy.agents.code import Code
from roadworthy.agents.networks.black_box import Outputs, black_box_policy, brief
from roadworthy.agents.networks.compatibility import (
    Incompatible,
    flattens_first,
    observation_parts,
    pipeline_on,
    refuse_sampling,
)
from roadworthy.agents.networks.extractors import Parts
from roadworthy.core.errors import RoadworthyError
from roadworthy.core.isolation import generators_preserved
from roadworthy.core.policy import Policy
from roadworthy.simulation.roads.road import Road

_WAY_IN = "Give a module that returns only that one, or a function."


@dataclass(frozen=True)
class TorchModel:
    module: Any  # a copy, on the CPU and in eval mode
    wrappers: Wrappers

    @classmethod
    def of(cls, module: Any, wrappers: Wrappers) -> "TorchModel":
        import torch

        if isinstance(module, torch.jit.ScriptModule):
            raise RoadworthyError(
                "A TorchScript module cannot be sent to workers. Give the module that it was made from."
            )
        kept = (value for part in module.modules() for value in vars(part).values() if torch.is_tensor(value))
        try:  # deepcopy refuses a tensor that still carries its gradient's history, such as a stored output
            return cls(copy.deepcopy(module, {id(one): one.detach().clone() for one in kept}).cpu().eval(), wrappers)
        except Exception as error:
            raise RoadworthyError(f"The module cannot be copied ({brief(error)}). Call it in a function.") from None

    def on(self, road: Road, code: Code, sampled: bool = False) -> tuple[Policy, Road]:
        if sampled:
            refuse_sampling("A torch module")
        try:
            return self._policy(road, flat=bool(self.wrappers.flatten)), road
        except Incompatible as as_shaped:
            try:
                return self._policy(road, flat=True), road
            except Incompatible as as_flat:
                raise (as_flat if "For one observation" in as_flat.message else as_shaped) from None

    def _policy(self, road: Road, flat: bool) -> Policy:
        import torch

        parts = observation_parts(road)
        flat_statistics = None in self.wrappers.scalings and self.wrappers.scalings[None].mean.ndim == 1
        pipeline = pipeline_on(
            road, self.wrappers, parts, (flat or flat_statistics) and flattens_first(self.wrappers, parts)
        )
        with generators_preserved():
            before = torch.get_rng_state()
            policy = black_box_policy(pipeline, _Forward(self.module, flat), road, None, _WAY_IN)
            if not torch.equal(before, torch.get_rng_state()):
                raise RoadworthyError(
                    "The module draws random numbers, even in eval mode. Give one that returns scores or the greedy "
                    "action, or call it in a function."
                )
        return policy


@dataclass(frozen=True)
class _Forward:
    module: Any
    flat: bool

    def __call__(self, parts: Parts) -> Outputs:
        import torch

        dtype = next((one.dtype for one in self.module.parameters() if one.is_floating_point()), torch.float32)
        tensors = {key: torch.from_numpy(np.array(part, np.float32)).to(dtype) for key, part in parts.items()}
        with torch.no_grad():
            answer = self.module(tensors[None].flatten(1) if self.flat else tensors.get(None, tensors))
        if not isinstance(answer, Mapping):
            answer = dict(enumerate(answer if isinstance(answer, tuple | list) else [answer]))
        if not answer or any(isinstance(one, torch.distributions.Distribution) for one in answer.values()):
            raise RoadworthyError("The module gives no plain scores or actions. Call it in a function, and give that.")
        return {
            str(name): np.array(one.float().numpy() if one.is_floating_point() else one.numpy())
            for name, one in answer.items()
            if torch.is_tensor(one)
        }
