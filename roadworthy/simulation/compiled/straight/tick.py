"""One tick on a highway. In each part, a vector loop does what all vehicles need and marks the few that need more."""

import numpy as np

from roadworthy.core.jit import formula, routine, version_of
from roadworthy.simulation.compiled import world
from roadworthy.simulation.compiled.bicycle import accelerate, queue_turn, steer, take_impact
from roadworthy.simulation.compiled.contact import DIAGONAL, examine, may_touch, note_top_speed
from roadworthy.simulation.compiled.drivers import LANE_CHANGE_DELAY, follow_leaders
from roadworthy.simulation.compiled.mobil import choose_lane, mind_target_lane
from roadworthy.simulation.compiled.scene import DRIVER, LANE_WIDTH
from roadworthy.simulation.compiled.scripts import follow_script, has_begun
from roadworthy.simulation.compiled.straight.marks import queue_marked
from roadworthy.simulation.compiled.straight.neighbours import moves_over, sort_along_road, watch_leaders
from roadworthy.simulation.compiled.straight.scene import Highway, HighwayScene
from roadworthy.simulation.initial_state import ROAD_LENGTH, Start

_LEEWAY = 0.9  # m; a vehicle in the middle of its lane has 1 m to the line on either side


@version_of(world.arrange, Highway)
def _arrange(scene: HighwayScene, highway: Highway) -> None:
    scene.lanes_changed = True
    _line_up(scene, highway)


@version_of(world.decide, Highway)
def _decide(scene: HighwayScene, highway: Highway) -> None:
    follow_leaders(scene, highway)
    change_lanes(scene, highway)
    for actor in range(1, scene.staged):
        follow_script(scene, actor, scene.slot_of[actor])


@version_of(world.move, Highway)
def _move(scene: HighwayScene, highway: Highway) -> None:
    move_vehicles(scene, highway.settled)


@version_of(world.settle, Highway)
def _settle(scene: HighwayScene, highway: Highway) -> None:
    _line_up(scene, highway)
    collide(scene, highway.traffic_collides)


@formula
def _line_up(scene: HighwayScene, highway: Highway) -> None:
    for actor in range(1, scene.staged):
        if has_begun(scene, actor):
            scene.target_lane[scene.slot_of[actor]] = scene.starts[actor, Start.MANOEUVRE_LANE.value]
    sort_along_road(scene)
    watch_leaders(scene, highway)


@routine
def change_lanes(scene: HighwayScene, highway: Highway) -> None:
    """A driver sees what those before it in highway-env's list just decided."""
    under_way = False
    for slot in range(scene.slots):
        under_way |= scene.lane[slot] != scene.target_lane[slot]
        scene.marked[slot] = (scene.lane[slot] != scene.target_lane[slot]) | (scene.timer[slot] > LANE_CHANGE_DELAY)
    waiting = queue_marked(scene)
    if under_way:  # only a change that is under way depends on what others have just decided
        _sort_by_identity(scene, waiting)
    for turn in range(waiting):
        slot = scene.queue[turn]
        if scene.crashed[slot] or scene.role[slot] != DRIVER:
            scene.timer[slot] = 0.0
        else:
            choose_lane(scene, highway, slot, scene.queue[:waiting])
            mind_target_lane(scene, highway, slot)


@formula
def _sort_by_identity(scene: HighwayScene, waiting: int) -> None:
    for turn in range(1, waiting):
        slot, place = scene.queue[turn], turn
        while place > 0 and scene.identity[scene.queue[place - 1]] > scene.identity[slot]:
            scene.queue[place] = scene.queue[place - 1]
            place -= 1
        scene.queue[place] = slot


@routine
def move_vehicles(scene: HighwayScene, settled: float) -> None:
    dt, pushed = scene.tick_seconds, False
    for slot in range(scene.slots):
        pushed |= scene.impact_from[slot] != 0
        offset = scene.y[slot] - scene.target_lane[slot] * LANE_WIDTH
        scene.marked[slot] = (abs(offset) + abs(scene.heading[slot]) > settled) | (scene.impact_from[slot] != 0)
        scene.step_x[slot] = scene.speed[slot]
    turns = queue_marked(scene)
    for turn in range(turns):
        slot = scene.queue[turn]
        queue_turn(scene, turn, scene.y[slot] - scene.target_lane[slot] * LANE_WIDTH, 0.0)
    steer(scene, turns)
    for slot in scene.queue[:turns]:
        scene.lanes_changed |= moves_over(scene.y[slot] - scene.lane[slot] * LANE_WIDTH, scene.step_y[slot] * dt)
        scene.y[slot] += scene.step_y[slot] * dt
    for slot in range(scene.slots):
        scene.x[slot] += scene.step_x[slot] * dt
        accelerate(scene, slot)
    for slot in scene.queue[: turns if pushed else 0]:
        if scene.impact_from[slot]:
            take_impact(scene, slot)
            scene.lanes_changed = True


@routine
def collide(scene: HighwayScene, traffic_collides: bool) -> None:
    note_top_speed(scene)
    reach = DIAGONAL + scene.top_speed * scene.tick_seconds
    # Two vehicles that keep to their lanes can only touch if they share one, and then one is close to its leader.
    for slot in range(scene.slots):
        straying = abs(scene.y[slot] - scene.lane[slot] * LANE_WIDTH) + 2 * reach * abs(scene.sin[slot]) > _LEEWAY
        unseen = (scene.x[slot] < 0) | (scene.x[slot] + reach >= ROAD_LENGTH)  # past the ends, nobody has a leader
        scene.marked[slot] = straying | unseen | (scene.leader_distance[slot] <= reach)
    for turn in range(queue_marked(scene)):
        slot = int(np.int64(scene.queue[turn]))
        for step in (1, -1):
            other = slot + step
            while other >= 0 and abs(scene.x[other] - scene.x[slot]) <= reach:
                if may_touch(scene, slot, other):
                    a, b = (slot, other) if scene.identity[slot] < scene.identity[other] else (other, slot)
                    if traffic_collides or scene.identity[a] == scene.agent:
                        examine(scene, a, b)
                other += step
