"""A feature extractor that ships with Roadworthy, so that a model which uses it needs no code of its own."""

import torch
from gymnasium import spaces
from stable_baselines3.common.torch_layers import BaseFeaturesExtractor

from roadworthy.agents.networks.extractors import vehicle_pairs


class VehicleSet(BaseFeaturesExtractor):
    """For Kinematics: each other vehicle, beside the agent's own row, goes through one small network.

    The features are the maximum over the vehicles, and the agent's row. Under VecFrameStack, the nearest vehicles
    of the earlier frames count too, marked by their age, so one that the sensors miss for a moment is not forgotten.
    """

    def __init__(self, observation_space: spaces.Box, width: int = 64, frames: int = 1) -> None:
        self.columns = observation_space.shape[1] // frames
        super().__init__(observation_space, width + self.columns)
        self.first, self.second = torch.nn.Linear(3 * self.columns + 1, width), torch.nn.Linear(width, width)

    def forward(self, observations: torch.Tensor) -> torch.Tensor:
        pairs, own = vehicle_pairs(observations.numpy(force=True), self.columns)
        each = self.second(self.first(torch.from_numpy(pairs).to(observations.device)).relu_())
        return torch.cat([each.max(1).values.relu(), torch.from_numpy(own).to(observations.device)], 1)
