"""Works out which network a Stable-Baselines3 file holds. What is not recognised is refused, never guessed."""

import re
from dataclasses import dataclass
from itertools import pairwise
from typing import Any, NamedTuple

import numpy as np

from roadworthy.agents.archive import Archive
from roadworthy.agents.network import ACTIVATIONS, Layer, Network
from roadworthy.errors import RoadworthyError


class Family(NamedTuple):
    """Where a kind of policy keeps the layers that choose its action."""

    hidden: tuple[str, ...]  # prefixes of torch Sequentials, in order
    output: str | None  # None if it is the last of those
    activation: str  # the default
    unused: tuple[str, ...]  # prefixes of what only training needs


ACTOR_CRITIC = Family(
    ("mlp_extractor.shared_net", "mlp_extractor.policy_net"),
    "action_net",
    "Tanh",
    ("mlp_extractor.value_net.", "value_net.", "log_std"),
)
_FAMILIES = {
    "stable_baselines3.common.policies": ACTOR_CRITIC,
    "stable_baselines3.dqn.policies": Family(("q_net.q_net",), None, "ReLU", ("q_net_target.",)),
}
# Arguments of a policy that are read here, show in the weights, or matter only to training.
_KNOWN_ARGUMENTS = {
    *(":type:", ":serialized:", "activation_fn", "net_arch", "ortho_init", "log_std_init"),
    *("optimizer_class", "optimizer_kwargs", "share_features_extractor", "normalize_images"),
}


@dataclass(frozen=True)
class Architecture:
    algorithm: str
    network: Network
    observation_shape: tuple[int, ...] | None  # as the file states it
    discrete: bool
    normalised: bool  # the file shows that it was trained under VecNormalize


def recognise(archive: Archive) -> Architecture:
    data = archive.data
    module = _group(data, "policy_class").get("__module__")
    if module not in _FAMILIES:
        raise RoadworthyError(f'The policy comes from "{module}", which is not one that Roadworthy can read.')
    family, arguments = _FAMILIES[module], _group(data, "policy_kwargs")
    if unknown := sorted(arguments.keys() - _KNOWN_ARGUMENTS):
        raise RoadworthyError(f'The policy was built with "{unknown[0]}", whose effect Roadworthy does not know.')
    shape = _group(data, "observation_space").get("_shape") or _group(data, "observation_space").get("shape")
    return Architecture(
        algorithm="DQN" if family is not ACTOR_CRITIC else "PPO" if "clip_range" in data else "A2C",
        network=_network(archive, family, _activation(arguments, family)),
        observation_shape=tuple(shape) if isinstance(shape, list) else None,
        discrete="n" in _group(data, "action_space"),
        normalised=family is ACTOR_CRITIC and data.get("_last_original_obs") is not None,
    )


def _group(data: dict[str, Any], name: str) -> dict[str, Any]:
    """A field that Stable-Baselines3 pickles also lists its contents in plain text, which is what is read."""
    value = data.get(name)
    return value if isinstance(value, dict) else {}


def _activation(arguments: dict[str, Any], family: Family) -> str:
    if "activation_fn" not in arguments:
        return family.activation
    match = re.fullmatch(r"<class 'torch\.nn\.modules\.\w+\.(\w+)'>", str(arguments["activation_fn"]))
    if not match or match[1] not in ACTIVATIONS:
        raise RoadworthyError(
            f"The activation {arguments['activation_fn']} is not one of those known: {', '.join(ACTIVATIONS)}."
        )
    return match[1]


def _network(archive: Archive, family: Family, activation: str) -> Network:
    weights = {name: values for name, values in archive.weights.items() if not name.startswith(family.unused)}
    names = []
    for prefix in family.hidden:
        place = 0
        while f"{prefix}.{place}.weight" in weights:
            names.append(f"{prefix}.{place}")
            place += 2  # an activation stands between two layers
    names += [family.output] if family.output else []
    expected = {f"{name}.{part}" for name in names for part in ("weight", "bias")}
    if not names or expected != weights.keys():
        odd = min(expected ^ weights.keys(), default="anything")
        raise RoadworthyError(f'The weights do not form a network that Roadworthy knows: look at "{odd}".')
    layers = [Layer(np.ascontiguousarray(weights[f"{name}.weight"].T), weights[f"{name}.bias"]) for name in names]
    whole = all(layer.weights.ndim == 2 and layer.bias.shape == layer.weights.shape[1:] for layer in layers)
    if not whole or any(len(a.bias) != len(b.weights) for a, b in pairwise(layers)):
        raise RoadworthyError("The model's layers do not fit together. Download or save it again.")
    return Network(tuple(layers[:-1]), activation, layers[-1])
