"""The entry points of the compiled code. Each works on the chosen `rows` of an array of scenes."""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from roadworthy.core.arrays import Flags, Floats, Ints, Singles
from roadworthy.core.jit import formula, kernel, routine
from roadworthy.core.surroundings import MOST_AHEAD, MOST_BEHIND_SEEN, SIGHT_AHEAD, SIGHT_BEHIND
from roadworthy.simulation.compiled.bicycle import move
from roadworthy.simulation.compiled.contact import collide
from roadworthy.simulation.compiled.control import hold_target_speed, obey
from roadworthy.simulation.compiled.idm import follow_leaders
from roadworthy.simulation.compiled.lanes import sort_along_road, watch_leaders
from roadworthy.simulation.compiled.mobil import change_lanes
from roadworthy.simulation.compiled.observation import Kinematics, observe
from roadworthy.simulation.compiled.placement import place_vehicles
from roadworthy.simulation.compiled.randomness import seed_generator
from roadworthy.simulation.compiled.recording import TraceBuffers, record
from roadworthy.simulation.compiled.reward import score
from roadworthy.simulation.compiled.scene import AGENT, Highway, Scene, highway_of, whole_vectors
from roadworthy.simulation.compiled.scripts import begin_manoeuvres, follow_scripts
from roadworthy.simulation.compiled.sensing import Sensors, copy_generator, sense
from roadworthy.simulation.faults import Faults


@routine
def _tick(scene: Scene, highway: Highway) -> None:
    follow_leaders(scene, highway)
    change_lanes(scene, highway)
    if not highway.self_driving:
        hold_target_speed(scene, highway)
    follow_scripts(scene, highway)
    move(scene, highway)
    scene.ticks += 1
    begin_manoeuvres(scene, highway)
    sort_along_road(scene, highway)
    watch_leaders(scene, highway)
    collide(scene, highway)


class Episodes(NamedTuple):
    """Each has an entry for each row."""

    scenes: NDArray[Any]
    highways: NDArray[Any]
    scorings: NDArray[Any]
    faults: NDArray[Any]
    commands: Ints  # [row, decision in a ring]: those that are yet to take effect
    observations: Singles  # [row, decision in a ring, vehicle, feature]: those that are yet to reach the agent
    others: Floats  # [row, decision in a ring, vehicle, column]: the same for the Surroundings; empty if unwanted
    target_speeds: Floats  # the same for all
    ticks_per_decision: int


class Outputs(NamedTuple):
    """Each has an entry for each of the rows asked for."""

    observations: Singles
    rewards: Floats
    terminated: Flags
    crashed: Flags
    speed: Floats


@kernel
def start(episodes: Episodes, rows: Ints, buffers: TraceBuffers, seeds: Ints) -> None:
    for index, row in enumerate(rows):
        scene, settings = episodes.scenes[row], episodes.highways[row]
        seed_generator(scene.generator, seeds[index])
        settings.vehicles = place_vehicles(scene, highway_of(settings), episodes.target_speeds)
        settings.slots = whole_vectors(settings.vehicles)
        highway = highway_of(settings)
        begin_manoeuvres(scene, highway)
        sort_along_road(scene, highway)
        watch_leaders(scene, highway)
        if len(buffers.channels):
            record(scene, highway, buffers, row, 0)


@kernel
def advance(
    episodes: Episodes, rows: Ints, buffers: TraceBuffers, view: Kinematics, sensors: Sensors, ticks: int, out: Outputs
) -> None:
    """By so many ticks, within one decision. With none, it takes the first observation."""
    period, commands, observations = episodes.ticks_per_decision, episodes.commands, episodes.observations
    for index, row in enumerate(rows):
        scene, highway, faults = episodes.scenes[row], highway_of(episodes.highways[row]), episodes.faults[row]
        sent = scene.ticks - faults.actuator_ticks  # the tick on which a command that is due now was given
        obeys_in = -sent % period if sent > -period else -1
        looks_after = -(scene.ticks + faults.perception_ticks + 1) % period + 1 if ticks else 0
        for passed in range(ticks + 1):
            if passed == looks_after:
                arrival = (scene.ticks + faults.perception_ticks) // period if ticks else 0
                place = arrival % observations.shape[1]
                _look(scene, highway, faults, view, sensors, row, observations[row, place], episodes.others[row, place])
            if passed == ticks:
                break
            if passed == obeys_in:
                obey(
                    scene, highway, episodes.target_speeds, commands[row, (sent + passed) // period % commands.shape[1]]
                )
            _tick(scene, highway)
            if len(buffers.channels) and not buffers.closed[row]:
                record(scene, highway, buffers, row, buffers.last_tick[row] + 1)
        for later in range(1, 1 if ticks else observations.shape[1]):  # the first stands until another arrives
            _copy(observations[row, 0], observations[row, later])
            _copy(episodes.others[row, 0], episodes.others[row, later])
        _copy(observations[row, scene.ticks // period % observations.shape[1]], out.observations[index])
        out.rewards[index], out.terminated[index] = score(scene, highway, episodes.scorings[row])
        out.crashed[index], out.speed[index] = scene.crashed[scene.slot_of[AGENT]], scene.speed[scene.slot_of[AGENT]]


@routine
def _look(
    scene: Scene,
    highway: Highway,
    faults: Faults,
    view: Kinematics,
    sensors: Sensors,
    row: int,
    table: Singles,
    others: Floats,
) -> None:
    if len(sensors.memory) == 0:
        observe(scene, highway, highway.vehicles, view, table)
        _list_others(scene, others)
        return
    perceived = sensors.scenes[0]
    copy_generator(scene, perceived)
    observe(perceived, highway, sense(scene, highway, faults, sensors, row), view, table)
    copy_generator(perceived, scene)
    _list_others(perceived, others)


@routine
def _list_others(scene: Scene, others: Floats) -> None:
    agent, count = int(np.int64(scene.slot_of[AGENT])), 0
    for slot in range(max(agent - MOST_BEHIND_SEEN, 0), agent + MOST_AHEAD + 1 if len(others) else 0):
        distance = scene.x[slot] - scene.x[agent]
        if distance > SIGHT_AHEAD:
            break
        if slot != agent and distance >= -SIGHT_BEHIND:
            speed = scene.speed[slot]
            others[count, 0], others[count, 1] = scene.x[slot], scene.y[slot]
            others[count, 2], others[count, 3] = speed * scene.cos[slot], speed * scene.sin[slot]
            count += 1
    others[count:] = np.inf


@formula
def _copy(source: NDArray[Any], target: NDArray[Any]) -> None:
    for row in range(source.shape[0]):
        for column in range(source.shape[1]):
            target[row, column] = source[row, column]
