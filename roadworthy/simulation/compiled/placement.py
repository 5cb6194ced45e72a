"""The start of an episode: the same vehicles, from the same draws, as highway-env's reset."""

import math

from roadworthy.core.arrays import Floats
from roadworthy.core.jit import formula, routine
from roadworthy.simulation.compiled.control import target_speed_near
from roadworthy.simulation.compiled.mobil import DELAY
from roadworthy.simulation.compiled.randomness import choice, uniform
from roadworthy.simulation.compiled.scene import AGENT, LANE_WIDTH, SPEED_LIMIT, VECTOR, Highway, Scene
from roadworthy.simulation.initial_state import Start
from roadworthy.simulation.traffic_behind import DISTANCE, EXPONENT, LANE, SPACING_AT_REST, SPEED

AGENT_SPEED = 25.0  # m/s
USUAL_EXPONENT = 4.0


@routine
def place_vehicles(scene: Scene, highway: Highway, target_speeds: Floats) -> int:
    """Slots are identities until the vehicles are sorted: the agent, any staged ones, then the random traffic.

    `highway.vehicles` does not count the traffic behind yet. Returns the number with it.
    """
    _clear(scene, highway.slots + VECTOR)
    generator, first_random = scene.generator, max(highway.staged, 1)
    lane = highway.initial_lane if highway.initial_lane >= 0 else choice(generator, highway.lanes)
    step = _spacing(highway, highway.agent_spacing, AGENT_SPEED)
    x = 3 * step + step * uniform(generator, 0.9, 1.1)
    _put(scene, AGENT, x, lane, AGENT_SPEED)
    for slot in range(first_random, highway.vehicles):
        lane, speed = choice(generator, highway.lanes), uniform(generator, 0.7 * SPEED_LIMIT, 0.8 * SPEED_LIMIT)
        x += _spacing(highway, highway.traffic_spacing, speed) * uniform(generator, 0.9, 1.1)
        _put(scene, slot, x, lane, speed)
        scene.exponent[slot] = uniform(generator, 3.5, 4.5)
    if highway.staged:
        _stage(scene, highway)
    scene.target_speed[AGENT] = target_speed_near(scene.speed[AGENT], target_speeds, 0)
    scene.steered[AGENT] = not highway.self_driving
    return _add_traffic_behind(scene, highway) if highway.traffic_behind else highway.vehicles


@routine
def _add_traffic_behind(scene: Scene, highway: Highway) -> int:
    rear, vehicles = math.inf, highway.vehicles
    for slot in range(vehicles):
        rear = min(rear, scene.x[slot])
    for place in range(len(scene.behind)):
        start = scene.behind[place]
        if start[DISTANCE] <= rear:
            _put(scene, vehicles, rear - start[DISTANCE], int(start[LANE]), start[SPEED])
            scene.exponent[vehicles] = start[EXPONENT]
            vehicles += 1
    return vehicles


@formula
def _spacing(highway: Highway, factor: float, speed: float) -> float:
    return factor * (SPACING_AT_REST + speed) * highway.lane_crowding


@routine
def _put(scene: Scene, slot: int, x: float, lane: float, speed: float) -> None:
    scene.identity[slot] = scene.slot_of[slot] = slot
    scene.x[slot], scene.y[slot] = x, lane * LANE_WIDTH
    scene.speed[slot] = scene.target_speed[slot] = speed
    scene.lane[slot] = scene.target_lane[slot] = lane
    scene.exponent[slot], scene.timer[slot] = USUAL_EXPONENT, ((x + scene.y[slot]) * math.pi) % DELAY


@routine
def _stage(scene: Scene, highway: Highway) -> None:
    """The random traffic moves on to begin beyond the furthest staged vehicle."""
    drawn_x, furthest = scene.x[AGENT], 0.0
    for slot in range(highway.staged):
        start = scene.starts[slot]
        _put(scene, slot, start[Start.X.value], int(start[Start.LANE.value]), start[Start.SPEED.value])
        scene.steered[slot], furthest = start[Start.SCRIPTED.value], max(furthest, start[Start.X.value])
    for slot in range(highway.staged, highway.vehicles):
        scene.x[slot] += furthest - drawn_x


@routine
def _clear(scene: Scene, slots: int) -> None:
    """Leave every slot a spare one: at rest, infinitely far ahead."""
    for column in range(len(scene.vehicles)):
        for slot in range(slots):
            scene.vehicles[column, slot] = 0
    for slot in range(slots):
        scene.x[slot], scene.cos[slot] = math.inf, 1.0
    scene.ticks, scene.lanes_changed, scene.acceleration_limit = 0, True, math.inf
