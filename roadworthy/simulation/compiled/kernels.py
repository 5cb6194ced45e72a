"""The entry points of the compiled code. Each works on the chosen `rows` of an array of scenes."""

from typing import Any

from numpy.typing import NDArray

from roadworthy.arrays import Flags, Floats, Ints, Singles
from roadworthy.jit import kernel, routine
from roadworthy.simulation.compiled.bicycle import move
from roadworthy.simulation.compiled.contact import collide
from roadworthy.simulation.compiled.control import hold_target_speed, obey
from roadworthy.simulation.compiled.idm import follow_leaders
from roadworthy.simulation.compiled.lanes import find_leaders, sort_along_road
from roadworthy.simulation.compiled.mobil import change_lanes
from roadworthy.simulation.compiled.observation import Kinematics, observe
from roadworthy.simulation.compiled.placement import place_vehicles
from roadworthy.simulation.compiled.recording import Tape, record_agent, record_contact, record_neighbours
from roadworthy.simulation.compiled.reward import Scoring, score
from roadworthy.simulation.compiled.scene import AGENT, Highway, Scene


@routine
def _tick(scene: Scene, highway: Highway) -> None:
    find_leaders(scene, highway)
    follow_leaders(scene, highway)
    change_lanes(scene, highway)
    if not highway.self_driving:
        hold_target_speed(scene)
    move(scene, highway)
    sort_along_road(scene, highway)
    collide(scene, highway)


@routine
def _record(scene: Scene, highway: Highway, tape: Tape, row: int, tick: int) -> None:
    record_agent(scene, highway, tape.own, row, tick)
    record_neighbours(scene, highway, tape.around, row, tick)
    tape.last_tick[row] = tick
    if scene.crashed[scene.slot_of[AGENT]]:
        tape.collided[row] = True
        record_contact(scene, highway, tape.contact, row)


@kernel
def start(scenes: NDArray[Any], rows: Ints, highway: Highway, target_speeds: Floats, tape: Tape) -> None:
    for row in rows:
        place_vehicles(scenes[row], highway, target_speeds)
        if len(tape.collided):
            _record(scenes[row], highway, tape, row, tape.last_tick[row])


@kernel
def advance(
    scenes: NDArray[Any], rows: Ints, highway: Highway, target_speeds: Floats, tape: Tape, commands: Ints, ticks: int
) -> None:
    for index, row in enumerate(rows):
        scene = scenes[row]
        obey(scene, highway, target_speeds, commands[index])
        for _ in range(ticks):
            _tick(scene, highway)
            if len(tape.collided) and not tape.collided[row]:
                _record(scene, highway, tape, row, tape.last_tick[row] + 1)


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
) -> None:
    for index, row in enumerate(rows):
        observe(scenes[row], highway, view, observations[index])
        rewards[index], terminated[index] = score(scenes[row], highway, rules)
