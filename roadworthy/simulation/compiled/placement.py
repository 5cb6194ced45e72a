"""The start of an episode: the same vehicles, from the same draws, as highway-env's reset."""

import math

from roadworthy.arrays import Floats
from roadworthy.jit import routine
from roadworthy.simulation.compiled.control import target_speed_near
from roadworthy.simulation.compiled.mobil import DELAY
from roadworthy.simulation.compiled.randomness import choice, uniform
from roadworthy.simulation.compiled.scene import AGENT, LANE_WIDTH, SPEED_LIMIT, VECTOR, Highway, Scene

AGENT_SPEED = 25.0  # m/s
SPACING_AT_REST = 12.0  # m, and one more for each m/s
USUAL_EXPONENT = 4.0


@routine
def place_vehicles(scene: Scene, highway: Highway, target_speeds: Floats) -> None:
    """Each vehicle starts ahead of the one before, so at first slots and identities are the same."""
    generator = scene.generator
    _clear(scene, highway.slots + VECTOR)
    scene.lanes_changed = True
    x = 0.0
    for slot in range(highway.vehicles):
        is_agent = slot == AGENT
        lane = highway.initial_lane if is_agent and highway.initial_lane >= 0 else choice(generator, highway.lanes)
        speed = AGENT_SPEED if is_agent else uniform(generator, 0.7 * SPEED_LIMIT, 0.8 * SPEED_LIMIT)
        spacing = highway.agent_spacing if is_agent else highway.traffic_spacing
        step = spacing * (SPACING_AT_REST + speed) * highway.lane_crowding
        x = (3 * step if is_agent else x) + step * uniform(generator, 0.9, 1.1)
        scene.identity[slot] = scene.slot_of[slot] = slot
        scene.x[slot], scene.y[slot], scene.speed[slot] = x, lane * LANE_WIDTH, speed
        scene.lane[slot] = scene.target_lane[slot] = lane
        scene.target_speed[slot] = target_speed_near(speed, target_speeds, 0) if is_agent else speed
        scene.exponent[slot] = USUAL_EXPONENT if is_agent else uniform(generator, 3.5, 4.5)
        scene.timer[slot] = ((x + scene.y[slot]) * math.pi) % DELAY


@routine
def _clear(scene: Scene, slots: int) -> None:
    """Leave every slot a spare one: at rest, infinitely far ahead."""
    for column in range(len(scene.vehicles)):
        for slot in range(slots):
            scene.vehicles[column, slot] = 0
    for slot in range(slots):
        scene.x[slot], scene.cos[slot] = math.inf, 1.0
