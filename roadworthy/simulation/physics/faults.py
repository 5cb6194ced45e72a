"""The faults of each episode as numbers for either engine, and what those of the vehicle do."""

import math
from collections.abc import Mapping
from typing import Any, Protocol, get_type_hints

import numpy as np
from numpy.typing import NDArray

from roadworthy.core.arrays import Flags, Floats, Ints
from roadworthy.core.constraint import ROUNDING
from roadworthy.core.domain import USUAL_GHOST_SECONDS, Domain, Size
from roadworthy.core.jit import shared
from roadworthy.core.streams import Stream
from roadworthy.core.units import GRAVITY

_WITHOUT = {Size.SENSOR_RANGE: math.inf, Size.GHOST_INTERVAL: math.inf, Size.FRICTION: math.inf}
_STREAMS = ("position_noise", "speed_noise", "miss_noise", "ghost_noise")
_LOST_COMMANDS = Stream.named("lost commands")


class Faults(Protocol):
    """One record of a `fault_table`. The sizes are those of `Size`, in SI units."""

    position_error: float
    position_growth: float
    position_persistence: float
    speed_error: float
    speed_growth: float
    speed_persistence: float
    sensor_range: float
    missed_share: float
    missed_seconds: float
    dropout_start: float
    dropout_seconds: float
    ghost_interval: float
    ghost_seconds: float
    lost_share: float
    grip: float  # m/s², the most that the friction allows
    perception_ticks: int
    actuator_ticks: int
    occlusion: bool
    position_noise: np.uint64  # each is a sequence of its own Stream
    speed_noise: np.uint64
    miss_noise: np.uint64
    ghost_noise: np.uint64


FAULTS = np.dtype(list(get_type_hints(Faults).items()), align=True)


def delay_ticks(seconds: Any, tick_seconds: float) -> Any:
    """Rounded up, so that no delay is tested shorter than it was stated."""
    return np.ceil(np.asarray(seconds) / tick_seconds - ROUNDING).astype(np.int64)


def fault_table(domain: Domain, drawn: Mapping[str, Floats], seeds: Ints, tick_seconds: float) -> NDArray[Any]:
    """[episode]. `drawn` has the values of the ranges by name."""
    sizes: dict[Size, Any] = dict.fromkeys(Size, 0.0) | _WITHOUT | {Size.GHOST_SECONDS: USUAL_GHOST_SECONDS}
    sizes |= {size: drawn.get(size.label, span.low) for size, span in domain.faults}
    table = np.zeros(len(seeds), FAULTS)
    for size, values in sizes.items():
        if size.name.lower() in (FAULTS.names or ()):
            table[size.name.lower()] = values
    table["grip"], table["occlusion"] = sizes[Size.FRICTION] * GRAVITY, domain.occlusion
    table["perception_ticks"] = delay_ticks(sizes[Size.PERCEPTION_DELAY], tick_seconds)
    table["actuator_ticks"] = delay_ticks(sizes[Size.ACTUATOR_DELAY], tick_seconds)
    for name in _STREAMS if domain.distorts_sensing else ():
        table[name] = Stream.named(name).sequences(seeds)
    return table


def are_lost(share: Floats, seeds: Ints, decisions: Ints) -> Flags:
    """Whether the command of each episode's decision is."""
    return np.asarray(_LOST_COMMANDS.uniform(seeds, decisions)[:, 0] < share)


@shared
def within_grip(
    acceleration: float, slip_sine: float, speed: float, length: float, grip: float, tick_seconds: float
) -> tuple[float, float]:
    """The acceleration and the sine of the slip angle, scaled back together onto the friction circle."""
    per_slip = abs(speed) * (abs(speed) + grip * tick_seconds) / (length / 2)  # the lateral acceleration, at most
    forwards = min(max(acceleration, -grip), grip)
    slip = math.copysign(grip / per_slip, slip_sine) if abs(slip_sine) * per_slip > grip else slip_sine
    total = math.sqrt(forwards**2 + (slip * per_slip) ** 2)
    return (forwards * grip / total, slip * grip / total) if total > grip else (forwards, slip)
