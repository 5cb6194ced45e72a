"""Works out which network a Stable-Baselines3 file holds. What is not recognised is refused, never guessed."""

import re
from dataclasses import dataclass, replace
from itertools import count, pairwise, takewhile
from typing import Any, NamedTuple

import numpy as np

from roadworthy.agents.files.archive import Archive
from roadworthy.agents.files.last_observations import observations_were_scaled
from roadworthy.agents.networks.extractors import ExtractorRecipe
from roadworthy.agents.networks.network import ACTIVATIONS, Cell, Layer, Network
from roadworthy.core.arrays import Singles
from roadworthy.core.errors import RoadworthyError


class Family(NamedTuple):
    """Where a kind of policy keeps the weights that choose its action, by their prefixes."""

    name: str
    extractors: tuple[str, ...]  # the first that is present counts
    layers: tuple[str, ...]  # torch Sequentials or single layers, in order
    activation: str  # the default
    unused: tuple[str, ...]  # what only training needs
    squashed: bool = False


_ACTOR_CRITIC = Family(
    "actor-critic",
    ("pi_features_extractor.", "features_extractor."),
    ("mlp_extractor.shared_net", "mlp_extractor.policy_net", "action_net"),
    "Tanh",
    (
        "mlp_extractor.value_net.",
        "value_net.",
        "vf_features_extractor.",
        "sde_features_extractor.",
        "lstm_critic.",
        "critic.",
    ),
)
_CRITICS = ("critic.", "critic_target.", "actor_target.")
_SAC = Family("SAC", ("actor.features_extractor.",), ("actor.latent_pi", "actor.mu"), "ReLU", _CRITICS, squashed=True)
_FAMILIES = {
    "stable_baselines3.common.policies": _ACTOR_CRITIC,
    "stable_baselines3.dqn.policies": Family(
        "DQN", ("q_net.features_extractor.",), ("q_net.q_net",), "ReLU", ("q_net_target.",)
    ),
    "stable_baselines3.sac.policies": _SAC,
    "stable_baselines3.td3.policies": _SAC._replace(name="TD3", layers=("actor.mu",)),
    "sb3_contrib.tqc.policies": _SAC._replace(name="TQC"),
    "sb3_contrib.qrdqn.policies": Family(
        "QRDQN",
        ("quantile_net.features_extractor.",),
        ("quantile_net.quantile_net",),
        "ReLU",
        ("quantile_net_target.",),
    ),
    "sb3_contrib.common.recurrent.policies": _ACTOR_CRITIC._replace(name="RecurrentPPO"),
    "sb3_contrib.common.maskable.policies": _ACTOR_CRITIC._replace(name="MaskablePPO"),
}
# Arguments of a policy that are read here, show in the weights, or matter only to training.
_KNOWN_ARGUMENTS = {
    *(":type:", ":serialized:", "activation_fn", "net_arch", "ortho_init", "optimizer_class", "optimizer_kwargs"),
    *("features_extractor_class", "features_extractor_kwargs", "share_features_extractor", "normalize_images"),
    *("use_sde", "log_std_init", "full_std", "use_expln", "sde_net_arch", "squash_output", "clip_mean", "n_critics"),
    *("lstm_hidden_size", "n_lstm_layers", "shared_lstm", "enable_critic_lstm", "n_quantiles"),
}
_QUANTILES = 200  # QRDQN's default
_SDE_CLIP = 2.0  # SAC's default limit on the mean under state-dependent exploration


@dataclass(frozen=True)
class Spaces:
    """As the file states them in plain text."""

    observation_shape: tuple[int, ...] | None
    observation_keys: tuple[str, ...]  # in the order in which they are joined
    discrete: bool
    action_bounds: tuple[float, ...]  # the distinct ones
    observation_bounds: tuple[float, ...] = ()  # the distinct finite ones
    pixels: bool = False


@dataclass(frozen=True)
class Architecture:
    algorithm: str
    is_from_gym_0: bool
    version: str
    spaces: Spaces
    extractor: ExtractorRecipe
    cells: tuple[Cell, ...]  # of a recurrent policy
    network: Network
    mean_limit: float
    squashed: bool  # its continuous actions pass through tanh
    log_deviation: Layer | Singles | None  # of sampled continuous actions, where they can be sampled
    exploration_rate: float | None  # DQN's
    normalised: bool  # the file shows that it was trained under VecNormalize


def recognise(archive: Archive) -> Architecture:
    data = archive.data
    module, arguments = _group(data, "policy_class").get("__module__"), _group(data, "policy_kwargs")
    if module not in _FAMILIES:
        raise RoadworthyError(
            f'The policy class comes from "{module}", and no code from a model is run. Load the model in a function '
            "of your own, and name that as the agent: -D agents=FILE.py:FUNCTION."
        )
    if unknown := sorted(arguments.keys() - _KNOWN_ARGUMENTS):
        raise RoadworthyError(f'The policy was built with "{unknown[0]}", whose effect Roadworthy does not know.')
    family, exploring = _FAMILIES[module], bool(data.get("use_sde"))
    weights = {name: values for name, values in archive.weights.items() if not name.startswith(family.unused)}
    extractors = [_take(weights, prefix) for prefix in family.extractors]
    deviation = _log_deviation(weights)
    cells, network = _cells(weights), _network(weights, family, _activation(arguments, family))
    if family.name == "QRDQN":
        network = _mean_of_quantiles(network, int(arguments.get("n_quantiles", _QUANTILES)))
    clips_mean = family.name in ("SAC", "TQC") and exploring
    return Architecture(
        algorithm=_algorithm(family, data),
        version=archive.version,
        is_from_gym_0=archive.is_from_gym_0,
        spaces=_spaces(data),
        extractor=ExtractorRecipe(
            str(arguments.get("features_extractor_class", "")),
            arguments.get("features_extractor_kwargs"),
            next(filter(None, extractors), {}),
            _is_set(arguments.get("normalize_images", True)),
        ),
        cells=cells,
        network=network,
        mean_limit=(float(arguments.get("clip_mean", _SDE_CLIP)) or np.inf) if clips_mean else np.inf,
        squashed=family.squashed or _is_set(arguments.get("squash_output")),
        log_deviation=None if exploring else deviation,
        exploration_rate=float(data.get("exploration_rate", 0)) if family.name in ("DQN", "QRDQN") else None,
        normalised=_normalised(family, data),
    )


def _group(data: dict[str, Any], name: str) -> dict[str, Any]:
    """A field that Stable-Baselines3 pickles also lists its contents in plain text, which is what is read."""
    value = data.get(name)
    return value if isinstance(value, dict) else {}


def _is_set(value: Any) -> bool:
    return value in (True, "True")


def _normalised(family: Family, data: dict[str, Any]) -> bool:
    if family.layers == _ACTOR_CRITIC.layers:  # on-policy algorithms set this only under VecNormalize
        return data.get("_last_original_obs") is not None
    return observations_were_scaled(data)


def _algorithm(family: Family, data: dict[str, Any]) -> str:
    if family is _ACTOR_CRITIC:
        return "PPO" if "clip_range" in data else "TRPO" if "cg_max_steps" in data else "A2C"
    return "DDPG" if family.name == "TD3" and data.get("policy_delay") == 1 else family.name


def _spaces(data: dict[str, Any]) -> Spaces:
    observation, action = _group(data, "observation_space"), _group(data, "action_space")
    shape = observation.get("_shape") or observation.get("shape")
    return Spaces(
        observation_shape=tuple(shape) if isinstance(shape, list) else None,
        observation_keys=tuple(re.findall(r"'([^']+)'[:,] \w+\(", str(observation.get("spaces", "")))),
        discrete="n" in action,
        action_bounds=_bounds(action),
        observation_bounds=_bounds(observation),
        pixels=observation.get("dtype") == "uint8",
    )


def _bounds(space: dict[str, Any]) -> tuple[float, ...]:
    numbers = re.findall(r"-?\d+\.?\d*(?:e[-+]\d+)?", f"{space.get('low', '')} {space.get('high', '')}")
    return tuple(sorted(set(map(float, numbers))))


def _mean_of_quantiles(network: Network, quantiles: int) -> Network:
    """QRDQN takes the action whose quantiles have the best mean, and a mean of dense outputs is a dense layer."""
    if quantiles < 1 or network.outputs % quantiles:
        raise RoadworthyError(f"The model's last layer does not hold {quantiles} quantiles. Save it again.")
    weights, bias = (
        part.reshape(*part.shape[:-1], quantiles, -1).mean(axis=-2, dtype=np.float64).astype(np.float32)
        for part in (network.output.weights, network.output.bias)
    )
    return replace(network, output=Layer(weights, bias))


def _activation(arguments: dict[str, Any], family: Family) -> str:
    if "activation_fn" not in arguments:
        return family.activation
    match = re.fullmatch(r"<class 'torch\.nn\.modules\.\w+\.(\w+)'>", str(arguments["activation_fn"]))
    if not match or match[1] not in ACTIVATIONS:
        raise RoadworthyError(
            f"The activation {arguments['activation_fn']} is not one of those known: {', '.join(ACTIVATIONS)}."
        )
    return match[1]


def _take(weights: dict[str, Singles], prefix: str) -> dict[str, Singles]:
    """Removes what it takes, so that whatever is left at the end is known not to have been understood."""
    return {name.removeprefix(prefix): weights.pop(name) for name in list(weights) if name.startswith(prefix)}


def _take_layer(weights: dict[str, Singles], pattern: str) -> Layer:
    """`pattern` has {} where the names of the two parts differ."""
    matrix, bias = (weights.pop(pattern.format(part), None) for part in ("weight", "bias"))
    if matrix is None or bias is None or matrix.ndim != 2 or bias.shape != matrix.shape[:1]:
        raise RoadworthyError(f'The layer "{pattern.format("weight")}" is not a dense layer with a bias.')
    return Layer(np.ascontiguousarray(matrix.T), bias)


def _log_deviation(weights: dict[str, Singles]) -> Layer | Singles | None:
    if "actor.log_std.weight" in weights:
        return _take_layer(weights, "actor.log_std.{}")
    return weights.pop("log_std", weights.pop("actor.log_std", None))


def _cells(weights: dict[str, Singles]) -> tuple[Cell, ...]:
    depths = list(takewhile(lambda depth: f"lstm_actor.weight_ih_l{depth}" in weights, count()))
    return tuple(
        Cell(*(_take_layer(weights, f"lstm_actor.{{}}_{way}_l{depth}") for way in ("ih", "hh"))) for depth in depths
    )


def _network(weights: dict[str, Singles], family: Family, activation: str) -> Network:
    names: list[str] = []
    for prefix in family.layers:
        numbered = (f"{prefix}.{place}" for place in count(step=2))  # an activation stands between two layers
        names += (
            [prefix] if f"{prefix}.weight" in weights else takewhile(lambda name: f"{name}.weight" in weights, numbered)
        )
    layers = [_take_layer(weights, f"{name}.{{}}") for name in names]
    if weights or not layers:
        raise RoadworthyError(
            f'The weights do not form a network that Roadworthy knows: look at "{min(weights, default="")}".'
        )
    if any(len(a.bias) != len(b.weights) for a, b in pairwise(layers)):
        raise RoadworthyError("The model's layers do not fit together. Download or save it again.")
    return Network(tuple(layers[:-1]), activation, layers[-1])
