"""A feature extractor that ships with Roadworthy, so that a model which uses it needs no code of its own."""

import torch
from gymnasium import spaces
from stable_baselines3.common.torch_layers import BaseFeaturesExtractor


class VehicleSet(BaseFeaturesExtractor):
    """For Kinematics: each other vehicle, beside the agent's own row, goes through one small network.

    The features are the maximum over the vehicles, and the agent's row. So the order of the vehicles plays no part.
    """

    def __init__(self, observation_space: spaces.Box, width: int = 64) -> None:
        columns = observation_space.shape[1]
        super().__init__(observation_space, width + columns)
        self.first, self.second = torch.nn.Linear(2 * columns, width), torch.nn.Linear(width, width)

    def forward(self, observations: torch.Tensor) -> torch.Tensor:
        own, others = observations[:, :1], observations[:, 1:]
        each = self.second(self.first(torch.cat([others, own.expand_as(others)], 2)).relu_())
        return torch.cat([each.max(1).values.relu(), own[:, 0]], 1)
