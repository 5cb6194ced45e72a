"""The entry points of the compiled code. Each works on the chosen `rows` of an array of scenes."""

from typing import Any

from numpy.typing import NDArray

from roadworthy.core.arrays import Flags, Floats, Ints, Singles
from roadworthy.core.jit import kernel, routine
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
from roadworthy.simulation.compiled.reward import Scoring, score
from roadworthy.simulation.compiled.scene import AGENT, Highway, Scene
from roadworthy.simulation.compiled.scripts import begin_manoeuvres, follow_scripts


@routine
def _tick(scene: Scene, highway: Highway) -> None:
    follow_leaders(scene, highway)
    change_lanes(scene, highway)
    if not highway.self_driving:
        hold_target_speed(scene)
    follow_scripts(scene, highway)
    move(scene, highway)
    scene.ticks += 1
    begin_manoeuvres(scene, highway)
    sort_along_road(scene, highway)
    watch_leaders(scene, highway)
    collide(scene, highway)


@kernel
def start(
    scenes: NDArray[Any], rows: Ints, highway: Highway, target_speeds: Floats, buffers: TraceBuffers, seeds: Ints
) -> None:
    for index, row in enumerate(rows):
        seed_generator(scenes[row].generator, seeds[index])
        place_vehicles(scenes[row], highway, target_speeds)
        begin_manoeuvres(scenes[row], highway)
        sort_along_road(scenes[row], highway)
        watch_leaders(scenes[row], highway)
        if len(buffers.channels):
            record(scenes[row], highway, buffers, row, 0)


@kernel
def advance(
    scenes: NDArray[Any],
    rows: Ints,
    highway: Highway,
    target_speeds: Floats,
    buffers: TraceBuffers,
    commands: Ints,
    ticks: int,
) -> None:
    for index, row in enumerate(rows):
        scene = scenes[row]
        obey(scene, highway, target_speeds, commands[index])
        for _ in range(ticks):
            _tick(scene, highway)
            if len(buffers.channels) and not buffers.closed[row]:
                record(scene, highway, buffers, row, buffers.last_tick[row] + 1)


@kernel
def assess(
    scenes: NDArray[Any],
    rows: Ints,
    highway: Highway,
    view: Kinematics,
    rules: Scoring,
    observations: Singles,
    rewards: Floats,
    terminated: Flags,
    crashed: Flags,
    speed: Floats,
) -> None:
    for index, row in enumerate(rows):
        observe(scenes[row], highway, view, observations[index])
        rewards[index], terminated[index] = score(scenes[row], highway, rules)
        agent = scenes[row].slot_of[AGENT]
        crashed[index], speed[index] = scenes[row].crashed[agent], scenes[row].speed[agent]
