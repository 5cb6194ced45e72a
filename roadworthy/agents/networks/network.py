"""A stack of dense layers in NumPy, which is all that most driving agents are."""

from collections.abc import Callable
from dataclasses import dataclass
from itertools import repeat
from typing import Any

import numpy as np
from numpy.typing import NDArray

from roadworthy.core.arrays import Singles

Values = NDArray[Any]
_SMALL_PRODUCT = 400  # multiplications, below which torch takes a batch of products by other code than a single one


def _sigmoid(x: Values) -> Values:
    return np.asarray(0.5 + 0.5 * np.tanh(0.5 * x))


def _gelu(x: Values) -> Values:
    from scipy.special import ndtr

    return np.asarray(x * ndtr(x))


def _elu(x: Values, alpha: float = 1.0) -> Values:
    return np.where(x > 0, x, alpha * np.expm1(np.minimum(x, 0)))


# By the name of their class in torch.nn, with its default arguments. They may overwrite their input.
ACTIVATIONS: dict[str, Callable[[Values], Values]] = {
    "Tanh": lambda x: np.tanh(x, out=x),
    "ReLU": lambda x: np.maximum(x, 0, out=x),
    "ReLU6": lambda x: np.clip(x, 0, 6),
    "LeakyReLU": lambda x: np.maximum(x, 0.01 * x),
    "ELU": _elu,
    "SELU": lambda x: 1.0507009873554805 * _elu(x, 1.6732632423543772),
    "GELU": _gelu,
    "SiLU": lambda x: x * _sigmoid(x),
    "Mish": lambda x: x * np.tanh(np.logaddexp(0, x)),
    "Sigmoid": _sigmoid,
    "Softplus": lambda x: np.logaddexp(0, x),
    "Identity": lambda x: x,
}


@dataclass(frozen=True)
class Layer:
    weights: Singles  # [input, output]
    bias: Singles

    def __call__(self, values: Values) -> Values:
        result: Values = values @ self.weights
        result += self.bias
        return result

    def in_torch(self) -> Any:
        import torch

        linear = torch.nn.Linear(len(self.weights), len(self.bias), device="meta")  # which draws no random numbers
        weights = {"weight": torch.from_numpy(self.weights.T.copy()), "bias": torch.from_numpy(self.bias.copy())}
        linear.load_state_dict(weights, assign=True)
        return linear.requires_grad_(False)


@dataclass(frozen=True)
class Network:
    """Computes in the precision of its input."""

    hidden: tuple[Layer, ...]
    activation: str
    output: Layer

    @property
    def inputs(self) -> int:
        return len((*self.hidden, self.output)[0].weights)

    @property
    def outputs(self) -> int:
        return len(self.output.bias)

    def latent(self, values: Values) -> Values:
        for layer in self.hidden:
            values = ACTIVATIONS[self.activation](layer(values))
        return values

    def __call__(self, values: Values) -> Values:
        return self.output(self.latent(values))

    def in_torch(self) -> Callable[[Any], Any]:
        """The same layers on torch's tensors. Each row is rounded as Stable-Baselines3 rounds it alone."""
        import torch

        activation, layers = (
            getattr(torch.nn, self.activation)(),
            [one.in_torch() for one in (*self.hidden, self.output)],
        )

        def forward(values: Any) -> Any:
            for linear in layers[:-1]:
                values = activation(_row_by_row(linear, values))
            return _row_by_row(layers[-1], values)

        return forward


def _row_by_row(linear: Any, values: Any) -> Any:
    """One product for a whole batch would round differently with the size of the batch."""
    import torch

    weights = linear.weight.T
    if len(values) == 1 or weights.numel() < _SMALL_PRODUCT:
        rows = values[:, None].unbind()
        return torch.cat(list(map(torch.addmm, repeat(linear.bias), rows, repeat(weights))))
    return torch.baddbmm(linear.bias, values[:, None], weights.expand(len(values), -1, -1))[:, 0]


@dataclass(frozen=True)
class Cell:
    """One layer of an LSTM, with its gates in torch's order."""

    of_input: Layer
    of_hidden: Layer

    @property
    def size(self) -> int:
        return len(self.of_hidden.weights)

    def __call__(self, values: Values, hidden: Values, cell: Values) -> tuple[Values, Values]:
        admit, forget, candidate, emit = np.split(self.of_input(values) + self.of_hidden(hidden), 4, axis=1)
        cell = _sigmoid(forget) * cell + _sigmoid(admit) * np.tanh(candidate)
        return _sigmoid(emit) * np.tanh(cell), cell
