"""The entry points of the compiled code. Each works on the chosen `rows` of an array of scenes.

The world, the road and the observer have kernels of their own, so a run compiles only those that it uses.
"""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from roadworthy.core.arrays import Flags, Floats, Ints
from roadworthy.core.jit import formula, kernel, routine
from roadworthy.core.surroundings import MOST_AHEAD, MOST_BEHIND_SEEN, SIGHT_AHEAD, SIGHT_BEHIND
from roadworthy.simulation.compiled import network, observers, roads, straight  # noqa: F401 (they add their versions)
from roadworthy.simulation.compiled.observers.observer import observe
from roadworthy.simulation.compiled.randomness import seed_generator
from roadworthy.simulation.compiled.recording import TraceBuffers, record
from roadworthy.simulation.compiled.roads.rules import admit_agent, populate, renew_traffic, score
from roadworthy.simulation.compiled.scene import DIRECT, GUIDED, Scene, agent_slot
from roadworthy.simulation.compiled.sensing import Sensors, sense
from roadworthy.simulation.compiled.vehicles.bicycle import move
from roadworthy.simulation.compiled.vehicles.control import hold_target_speed, obey, take_command
from roadworthy.simulation.compiled.vehicles.direct_control import (
    motion_of,
    moved,
    put_motion,
    set_controls,
    take_controls,
)
from roadworthy.simulation.compiled.world import World, arrange, decide, lanes_abreast, on_road, set_scene, settle

Records = NDArray[Any]


@kernel
def start(scenes: Records, worlds: Records, rows: Ints, settings: Records, seeds: Ints) -> None:
    for row in rows:
        scene = scenes[row]
        seed_generator(scene.generator, seeds[row])
        scene.ticks = scene.agent = scene.vehicles = scene.things = 0
        scene.begun, scene.terminated, scene.grip = False, False, np.inf
        populate(scene, worlds[scene.world], settings[row])


@kernel
def admit(scenes: Records, worlds: Records, rows: Ints, settings: Records) -> None:
    for row in rows:
        admit_agent(scenes[row], worlds[scenes[row].world], settings[row])


@kernel
def send(scenes: Records, rows: Ints, new: Floats, orders: Floats) -> None:
    """At a decision. `orders` [row, decision in a ring, 2] are those that are yet to take effect."""
    for index, row in enumerate(rows):
        place = scenes[row].ticks // scenes[row].ticks_per_decision % orders.shape[1]
        orders[row, place, 0], orders[row, place, 1] = new[index, 0], new[index, 1]


@kernel
def advance(
    scenes: Records,
    worlds: Records,
    rows: Ints,
    ticks: Ints,
    orders: Floats,
    target_speeds: Floats,
    trace: TraceBuffers,
) -> None:
    """By `ticks` [row], within one decision. A scene that the agent has just entered is only made ready.

    One that has terminated stands still.
    """
    recording = len(trace.channels) > 0
    for row in rows:
        scene, world = scenes[row], worlds[scenes[row].world]
        beginning = scene.ticks == 0 and not scene.begun
        for _ in range(1 if beginning else 0 if scene.terminated else ticks[row]):
            if beginning:
                _begin(scene, world, target_speeds)
            else:
                _decide(scene, world, target_speeds, orders, row)
                _move(scene, world)
                settle(scene, world)
            if recording and scene.begun and (beginning or not trace.closed[row]):
                record(scene, world, trace, row)


@routine
def _begin(scene: Scene, world: World, target_speeds: Floats) -> None:
    set_scene(scene, world)
    if scene.direct:
        take_controls(scene, scene.agent)
    else:
        take_command(scene, scene.agent, target_speeds)
    scene.begun, scene.grip, scene.next_order_tick = True, scene.friction, scene.actuator_ticks
    scene.lanes_at_start = lanes_abreast(world, scene.lane[scene.agent])
    arrange(scene, world)


@formula
def _decide(scene: Scene, world: World, target_speeds: Floats, orders: Floats, row: int) -> None:
    if scene.begun and scene.ticks == scene.next_order_tick:
        order = orders[row, (scene.ticks - scene.actuator_ticks) // scene.ticks_per_decision % orders.shape[1]]
        scene.next_order_tick += scene.ticks_per_decision
        if scene.direct:
            set_controls(scene, order[0], order[1])
        elif not scene.self_driving:
            obey(scene, world, target_speeds, int(order[0]))
    decide(scene, world)
    if scene.role[agent_slot(scene)] == GUIDED:
        hold_target_speed(scene, agent_slot(scene))


@formula
def _move(scene: Scene, world: World) -> None:
    agent = agent_slot(scene)
    direct = scene.role[agent] == DIRECT
    if direct:
        motion = moved(scene, agent, motion_of(scene, agent), scene.tick_seconds)
    move(scene, world)
    if direct:  # in the place of what the move has made of it
        put_motion(scene, agent, motion)
    scene.ticks += 1


@kernel
def conclude(
    scenes: Records, worlds: Records, rows: Ints, settings: Records, orders: Floats, numbers: Floats, flags: Flags
) -> None:
    """The end of a decision. It fills in the reward and the speed; and if it ended, crashed, arrived and succeeded."""
    for index, row in enumerate(rows):
        scene, world = scenes[row], worlds[scenes[row].world]
        (reward, ended, arrived), agent = score(scene, world, settings[row], orders[index, 2]), agent_slot(scene)
        crashed = scene.crashed[agent] != 0
        numbers[0, index], numbers[1, index] = reward, scene.speed[agent]
        reached = arrived and not crashed and on_road(scene, world, agent)
        scene.terminated = ended or crashed
        flags[0, index], flags[1, index], flags[2, index] = scene.terminated, crashed, reached
        flags[3, index] = arrived
        renew_traffic(scene, world, settings[row])


@kernel
def perceive(scenes: Records, worlds: Records, rows: Ints, sensors: Sensors, perceived: Records) -> None:
    for row in rows:
        sense(scenes[row], worlds[scenes[row].world], sensors, row, perceived[row])


@kernel
def look(scenes: Records, worlds: Records, rows: Ints, seen: Records, view: Records, out: NDArray[Any]) -> None:
    """At the scenes that are `seen`. Any random numbers come from the true ones."""
    for index, row in enumerate(rows):
        observe(seen[row], worlds[scenes[row].world], view[0], scenes[row].generator, out[index])


@kernel
def list_others(scenes: Records, rows: Ints, others: Floats) -> None:
    """Fill `others` as in the Surroundings, on a straight road."""
    for index, row in enumerate(rows):
        scene, count = scenes[row], 0
        agent = agent_slot(scene)
        for slot in range(max(agent - MOST_BEHIND_SEEN, 0), agent + MOST_AHEAD + 1):
            distance = scene.x[slot] - scene.x[agent]
            if distance > SIGHT_AHEAD:
                break
            if slot != agent and distance >= -SIGHT_BEHIND:
                others[index, count, 0], others[index, count, 1] = scene.x[slot], scene.y[slot]
                others[index, count, 2], others[index, count, 3] = scene.vx[slot], scene.vy[slot]
                count += 1
        others[index, count:] = np.inf
