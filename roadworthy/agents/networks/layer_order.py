"""Which dense layers of a state_dict choose the action, and in what order. A state_dict does not record either."""

import re
from collections.abc import Iterator
from itertools import islice, pairwise

from roadworthy.agents.networks.network import Layer
from roadworthy.core.errors import RoadworthyError

MAX_LAYERS = 64

_STABLE_BASELINES = (  # the modules that act, in order; the last one tells the kind of policy
    ("mlp_extractor.shared_net", "mlp_extractor.policy_net", "action_net"),
    ("q_net.q_net",),
    ("actor.latent_pi", "actor.mu"),
)
_BY_NAME = 'List the layers that choose the action, in order, under "network": "layers: [FIRST, SECOND, ...]"'


def is_within(name: str, module: str) -> bool:
    return name == module or name.startswith(f"{module.removesuffix('.')}.")


def stable_baselines_order(layers: dict[str, Layer]) -> list[str]:
    """For the policy.pth of its zip; empty for anything else."""
    for modules in _STABLE_BASELINES:
        acting = [name for module in modules for name in layers if is_within(name, module)]
        others = layers.keys() - acting
        only_train = all(re.search(r"value_net|_target\.|^critic\.|log_std", name) for name in others)
        telling = any(re.match(r"mlp_extractor\.|q_net_target\.|critic_target\.", name) for name in layers)
        if acting and is_within(acting[-1], modules[-1]) and only_train and telling:
            return acting
    return []


def inferred_order(layers: dict[str, Layer]) -> list[str]:
    """Where the shapes leave a choice, the numbers in the names must settle it, and the file's order agree."""
    if len(layers) > MAX_LAYERS:
        raise RoadworthyError(f"The network has more than the limit of {MAX_LAYERS} layers. Export it to ONNX.")
    listed = ", ".join(f"{name} ({len(one.weights)} to {len(one.bias)})" for name, one in layers.items())
    names = list(layers)
    if all(fits(layers[a], layers[b]) for a, b in pairwise(names)) and _numbered_in_order(names):
        chains = [names]
    else:
        chains = list(islice(_chains(layers), 2))
    if not chains:
        raise RoadworthyError(
            f'The layers do not form one chain: {listed}. {_BY_NAME}, or their module: "prefix: actor". Of dueling '
            "heads, list the advantage's, which alone decides the best action."
        )
    if len(chains) > 1 or not _alike_in_order(chains[0], layers):
        raise RoadworthyError(f"The order of the layers does not show: {listed}. {_BY_NAME}.")
    _check_activation_gaps(chains[0])
    return chains[0]


def fits(first: Layer, second: Layer) -> bool:
    return len(first.bias) == len(second.weights)


def _numbered_in_order(names: list[str]) -> bool:
    numbered = [re.fullmatch(r"(.*?)(\d+)(\D*)", name) for name in names]
    return all(a and b and a.group(1, 3) == b.group(1, 3) and int(a[2]) < int(b[2]) for a, b in pairwise(numbered))


def _alike_in_order(chain: list[str], layers: dict[str, Layer]) -> bool:
    shapes = {layer.weights.shape for layer in layers.values()}
    return all(_numbered_in_order([name for name in chain if layers[name].weights.shape == shape]) for shape in shapes)


def _chains(layers: dict[str, Layer]) -> Iterator[list[str]]:
    """Each order that the shapes allow, with layers of one shape kept in the file's order."""
    stack: list[list[str]] = [[]]
    for _ in range(MAX_LAYERS**2):
        if not stack:
            return
        chain = stack.pop()
        if len(chain) == len(layers):
            yield chain
        first_of_shape = {layers[name].weights.shape: name for name in reversed(layers) if name not in chain}
        stack += [
            [*chain, name] for name in first_of_shape.values() if not chain or fits(layers[chain[-1]], layers[name])
        ]
    raise RoadworthyError(f"The order of the layers does not show. {_BY_NAME}.")


def _check_activation_gaps(chain: list[str]) -> None:
    """In a Sequential, an activation takes a number. A ModuleList, which has a name, numbers only its layers."""
    places = [name.rpartition(".") for name in chain]
    steps = [
        (a[0], int(b[2]) - int(a[2]), "".join(a), "".join(b))
        for a, b in pairwise(places)
        if a[0] == b[0] and a[2].isdecimal() and b[2].isdecimal()
    ]
    for module, step, first, second in steps:
        if step == 1 and (not module or any(other[0] == module and other[1] > 1 for other in steps)):
            raise RoadworthyError(
                f'No activation seems to stand between the layers "{first}" and "{second}". If none does, export the '
                f"network to ONNX. Otherwise: {_BY_NAME}."
            )
