"""An ONNX file as a model, run by onnxruntime."""

import math
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from roadworthy.agents.cards.preprocessing import Wrappers
from roadworthy.agents.code import Code
from roadworthy.agents.files import archive
from roadworthy.agents.files.formats import AS_FUNCTION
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
from roadworthy.core.policy import Policy
from roadworthy.simulation.roads.road import Road

_RANDOM_OPERATORS = ("Random", "Multinomial", "Bernoulli")
_FATAL_ONLY = 4  # onnxruntime's log level


class Port(NamedTuple):
    name: str
    shape: tuple[int | None, ...]  # None where it is dynamic
    dtype: str


@dataclass(frozen=True)
class Graph:
    content: bytes  # with its external data
    inputs: tuple[Port, ...]
    outputs: tuple[Port, ...]
    data_files: tuple[Path, ...]


def read_onnx(path: Path) -> Graph:
    try:
        import onnx
        import onnxruntime  # noqa: F401
    except ImportError:
        raise RoadworthyError('ONNX files need onnxruntime. Install it: pip install "roadworthy[onnx]".') from None
    _check_size([path])
    try:
        model = onnx.load(path, format="protobuf", load_external_data=False)
        weights = {tensor.name for tensor in model.graph.initializer}
        inputs = tuple(_port(one) for one in model.graph.input if one.name not in weights)
        outputs = tuple(_port(one) for one in model.graph.output if one.type.HasField("tensor_type"))
    except Exception:  # protobuf raises several kinds
        inputs = outputs = ()
    if not inputs or not outputs:
        raise RoadworthyError("This is not a whole ONNX model. Download or export it again.")
    if any(node.op_type.startswith(_RANDOM_OPERATORS) for node in _all(model, "NodeProto")):
        raise RoadworthyError(
            "The graph draws random numbers, so no episode could be repeated. Export it with deterministic=True."
        )
    entries = (entry for tensor in _all(model, "TensorProto") for entry in tensor.external_data)
    files = sorted({path.parent / entry.value for entry in entries if entry.key == "location"})
    if missing := [file for file in files if not file.is_file()]:
        raise RoadworthyError(f'Its weights are in "{missing[0].name}", which is missing. Put that file beside it.')
    if linked := [file for file in files if file.is_symlink()]:
        raise RoadworthyError(f'Its weights "{linked[0].name}" are a link, which ONNX does not follow. Copy the file.')
    _check_size([path, *files])
    try:
        onnx.load_external_data_for_model(model, str(path.parent))
    except Exception as error:
        raise RoadworthyError(f"Its external weights cannot be read ({brief(error)}). Export it again.") from None
    return Graph(model.SerializeToString(), inputs, outputs, tuple(files))


def _check_size(files: list[Path]) -> None:
    if sum(file.stat().st_size for file in files) > archive.MAX_UNPACKED_BYTES:
        raise RoadworthyError(f"The model is larger than the limit of {archive.MAX_UNPACKED_BYTES // 10**6} MB.")


def _port(value: Any) -> Port:
    import onnx

    tensor = value.type.tensor_type
    shape = tuple(size.dim_value if size.dim_value > 0 else None for size in tensor.shape.dim)
    return Port(value.name, shape, onnx.helper.tensor_dtype_to_np_dtype(tensor.elem_type).name)


def _all(message: Any, kind: str) -> Iterator[Any]:
    """Every part of that kind, also in subgraphs and functions."""
    if type(message).__name__ == kind:
        yield message
    if type(message).__name__ != "TensorProto":
        for field, value in message.ListFields():
            if field.message_type:
                for part in [value] if hasattr(value, "ListFields") else value:
                    yield from _all(part, kind)


@dataclass(frozen=True)
class OnnxModel:
    graph: Graph
    wrappers: Wrappers
    output: str | None = None

    def on(self, road: Road, code: Code, sampled: bool = False) -> tuple[Policy, Road]:
        if sampled:
            refuse_sampling("An ONNX model")
        parts, ports = observation_parts(road), self.graph.inputs
        keyed = {port.name for port in ports} == set(parts)
        if len(ports) > 1 and not keyed:
            raise RoadworthyError(
                f"The graph has the inputs {', '.join(port.name for port in ports)}. Export it with the observation "
                f"alone, or with an input named after each of its keys, or {AS_FUNCTION}."
            )
        flatten = bool(self.wrappers.flatten)
        if not keyed and (None not in parts or len(observation_shape(ports[0])) == 1):
            flatten = flattens_first(self.wrappers, parts)
        pipeline = pipeline_on(road, self.wrappers, parts, flatten)
        feeds: dict[str | None, Port] = {port.name if keyed else None: port for port in ports}
        if feeds.keys() != pipeline.spaces.keys():
            raise Incompatible(f"The graph's inputs are not the parts of {road.id}'s observation.")
        for key, port in feeds.items():
            given = pipeline.spaces[key].dtype
            if np.dtype(port.dtype).kind != "f" and not np.can_cast(given, port.dtype):
                raise RoadworthyError(
                    f'The graph\'s input "{port.name}" is of {port.dtype}, which would truncate the {given} '
                    "observation. Export it with a float32 example."
                )
        shaped = {key: _as_fed(port, pipeline.spaces[key].shape, road) for key, port in feeds.items()}
        runtime = _Runtime(self.graph.content, shaped, tuple(port.name for port in self.graph.outputs))
        way_in = 'Name the one in the card, as in "onnx: {output: NAME}".'
        return black_box_policy(pipeline, runtime, road, self.output, way_in), road


def observation_shape(port: Port) -> tuple[int | None, ...]:
    """Without the batch's axis."""
    return port.shape[1:] if len(port.shape) > 1 and port.shape[0] in (1, None) else port.shape


def _as_fed(port: Port, given: tuple[int, ...], road: Road) -> Port:
    """With the shape to which a batch is reshaped."""
    for shape in (given, (math.prod(given),)):
        if port.shape == shape:
            return port
        wanted = observation_shape(port)
        if len(wanted) == len(shape) and all(
            size in (None, offered) for size, offered in zip(wanted, shape, strict=True)
        ):
            return port._replace(shape=(-1, *shape) if wanted != port.shape else shape)
        if port.shape[1:] == shape:
            raise RoadworthyError(
                f"The graph takes batches of exactly {port.shape[0]}. Export it with a batch of 1, or a dynamic one."
            )
    raise Incompatible(f"The model takes observations of shape {observation_shape(port)}, but {road.id} gives {given}.")


@dataclass(frozen=True)
class _Runtime:
    content: bytes
    feeds: dict[str | None, Port]
    outputs: tuple[str, ...]

    def __call__(self, parts: Parts) -> Outputs:
        inputs = {
            port.name: np.ascontiguousarray(parts[key], port.dtype).reshape(np.array(port.shape))
            for key, port in self.feeds.items()
        }
        return dict(zip(self.outputs, self._session.run(list(self.outputs), inputs), strict=True))

    def __reduce__(self) -> tuple[Any, ...]:
        """A session cannot be pickled, so each worker opens its own."""
        return _Runtime, (self.content, self.feeds, self.outputs)

    @cached_property
    def _session(self) -> Any:
        import onnxruntime

        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads = options.inter_op_num_threads = 1
        options.log_severity_level = _FATAL_ONLY
        try:
            return onnxruntime.InferenceSession(self.content, options, ["CPUExecutionProvider"], enable_fallback=False)
        except Exception as error:
            raise RoadworthyError(f"onnxruntime cannot run the graph ({brief(error)}). Export it again.") from None
