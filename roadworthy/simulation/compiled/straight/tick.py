"""One tick on a highway. In each part, a vector loop does what all vehicles need and marks the few that need more."""

import numpy as np

from roadworthy.core.jit import formula, routine, version_of
from roadworthy.simulation.compiled import world
from roadworthy.simulation.compiled.contact import DIAGONAL, examine, may_touch, note_top_speed
from roadworthy.simulation.compiled.scene import DRIVER, LANE_WIDTH, LOOK_PAST, agent_slot, slots_of
from roadworthy.simulation.compiled.straight.marks import queue_marked
from roadworthy.simulation.compiled.straight.neighbours import sort_along_road, watch_leaders
from roadworthy.simulation.compiled.straight.scene import Highway, HighwayScene
from roadworthy.simulation.compiled.vehicles.drivers import follow_leaders
from roadworthy.simulation.compiled.vehicles.mobil import (
    choose_lane,
    is_due_to_look,
    look_at_side_lanes,
    mind_target_lane,
)
from roadworthy.simulation.compiled.vehicles.scripts import follow_script, has_begun
from roadworthy.simulation.physics.clearance import WIDTH
from roadworthy.simulation.roads.initial_state import Start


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


@version_of(world.aim, Highway)
def _aim(scene: HighwayScene, highway: Highway, slot: int) -> tuple[float, float]:
    return scene.y[slot] - scene.target_lane[slot] * LANE_WIDTH, 0.0


@version_of(world.settle, Highway)
def _settle(scene: HighwayScene, highway: Highway) -> None:
    note_top_speed(scene)
    _line_up(scene, highway)
    if highway.traffic_collides:
        collide(scene)
    else:
        collide_with_agent(scene)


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
    least_gain = scene.idm_manner.least_gain  # the least of any class. No lane gains more than the present braking
    for slot in range(slots_of(scene)):
        scene.marked[slot] = is_due_to_look(scene, slot) & (scene.braking[slot] >= least_gain)
    looking, busy = scene.queue[: queue_marked(scene)], False
    look_at_side_lanes(scene, highway, looking)
    for slot in range(slots_of(scene)):
        scene.marked[slot] = scene.lane[slot] != scene.target_lane[slot]
        busy |= scene.lane[slot] != scene.target_lane[slot]
    for slot in looking:
        scene.marked[slot] = scene.chosen_side[slot] != 0
        busy |= scene.chosen_side[slot] != 0
    changing = scene.queue[: queue_marked(scene) if busy else 0]
    _sort_by_identity(scene, len(changing))
    for slot in changing:
        if scene.role[slot] == DRIVER and not scene.crashed[slot]:
            choose_lane(scene, highway, slot, changing)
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
def collide(scene: HighwayScene) -> None:
    reach = _reach(scene)
    for slot in range(slots_of(scene)):
        crowded = scene.x[slot + LOOK_PAST] - scene.x[slot] <= reach
        for ahead in range(1, LOOK_PAST):
            crowded |= _is_close(scene, slot + ahead, scene.x[slot], scene.y[slot], scene.sin[slot], reach)
        scene.marked[slot] = crowded
    for turn in range(queue_marked(scene)):
        slot = int(np.int64(scene.queue[turn]))
        other = slot + 1
        while scene.x[other] - scene.x[slot] <= reach:
            _examine_pair(scene, slot, other)
            other += 1


@routine
def collide_with_agent(scene: HighwayScene) -> None:
    agent, reach = agent_slot(scene), _reach(scene)
    x, y, sin = scene.x[agent], scene.y[agent], scene.sin[agent]
    for slot in range(slots_of(scene)):
        scene.marked[slot] = _is_close(scene, slot, x, y, sin, reach) & (slot != agent)
    for turn in range(queue_marked(scene)):
        _examine_pair(scene, agent, int(np.int64(scene.queue[turn])))


@formula
def _reach(scene: HighwayScene) -> float:
    """m between the centres of two vehicles, beyond which they cannot touch within a tick."""
    return DIAGONAL + scene.top_speed * scene.tick_seconds


@formula
def _is_close(scene: HighwayScene, slot: int, x: float, y: float, sin: float, reach: float) -> bool:
    """To a vehicle with that pose. True at least where `may_touch` is; the centimetre is for rounding."""
    swing = 3 * reach * (abs(sin) + abs(scene.sin[slot]))
    return bool((abs(scene.x[slot] - x) <= reach) & (abs(scene.y[slot] - y) <= WIDTH + 0.01 + swing))


@formula
def _examine_pair(scene: HighwayScene, slot: int, other: int) -> None:
    if may_touch(scene, slot, other):
        a, b = (slot, other) if scene.identity[slot] < scene.identity[other] else (other, slot)
        examine(scene, a, b)
