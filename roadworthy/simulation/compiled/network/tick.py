"""One tick in a network."""

from roadworthy.core.jit import formula, routine, version_of
from roadworthy.simulation.compiled import world
from roadworthy.simulation.compiled.bicycle import PURSUIT, accelerate, queue_turn, steer, take_impact
from roadworthy.simulation.compiled.contact import DIAGONAL, examine, may_touch, note_top_speed
from roadworthy.simulation.compiled.drivers import follow_leaders
from roadworthy.simulation.compiled.mobil import choose_lane, mind_target_lane
from roadworthy.simulation.compiled.network.geometry import heading_at
from roadworthy.simulation.compiled.network.lanes import coordinates_in, locate
from roadworthy.simulation.compiled.network.neighbours import watch_leaders
from roadworthy.simulation.compiled.network.priority import give_way, is_due
from roadworthy.simulation.compiled.network.scene import Network, NetworkScene
from roadworthy.simulation.compiled.scene import DIRECT, DRIVER, GUIDED
from roadworthy.simulation.compiled.scripts import follow_script, has_begun
from roadworthy.simulation.initial_state import Start


@version_of(world.arrange, Network)
def _arrange(scene: NetworkScene, network: Network) -> None:
    locate(scene, network, 0, scene.things)


@version_of(world.decide, Network)
def _decide(scene: NetworkScene, network: Network) -> None:
    watch_leaders(scene, network)
    follow_leaders(scene, network)
    for slot in range(scene.vehicles):
        role = scene.role[slot]
        if role == DIRECT or (role < GUIDED and scene.crashed[slot]):
            continue
        world.follow_road(scene, network, slot)
        if role == DRIVER:
            choose_lane(scene, network, slot, scene.slot_of[: scene.vehicles])
        if role < GUIDED:
            mind_target_lane(scene, network, slot)
        elif scene.actor[slot]:
            _act(scene, network, slot, scene.actor[slot])


@routine
def _act(scene: NetworkScene, network: Network, slot: int, actor: int) -> None:
    """One that cuts in from a ramp does so as soon as it has a lane on its left."""
    follow_script(scene, actor, slot)
    target = network.lanes[scene.target_lane[slot]]
    if has_begun(scene, actor) and scene.starts[actor, Start.MANOEUVRE_LANE.value] and target.forbidden:
        scene.target_lane[slot] -= target.number > 0


@version_of(world.move, Network)
def _move(scene: NetworkScene, network: Network) -> None:
    scene.steps += 1
    if network.has_priorities and is_due(scene):
        give_way(scene, network)
    for slot in range(scene.vehicles):
        scene.step_x[slot], scene.step_y[slot] = scene.vx[slot], scene.vy[slot]
    steer(scene, _queue_turns(scene, network))
    for slot in range(scene.vehicles):
        scene.x[slot] += scene.step_x[slot] * scene.tick_seconds
        scene.y[slot] += scene.step_y[slot] * scene.tick_seconds
        accelerate(scene, slot)
        if scene.impact_from[slot]:
            take_impact(scene, slot)


@formula
def _queue_turns(scene: NetworkScene, network: Network) -> int:
    turns = 0
    for slot in range(scene.vehicles):
        along, offset = coordinates_in(scene, network, slot, scene.target_lane[slot])
        lane_heading = heading_at(network.lanes[scene.target_lane[slot]], along + scene.speed[slot] * PURSUIT)
        if (offset != 0) | (lane_heading != scene.heading[slot]):
            scene.queue[turns] = slot
            queue_turn(scene, turns, offset, lane_heading)
            turns += 1
    return turns


@version_of(world.settle, Network)
def _settle(scene: NetworkScene, network: Network) -> None:
    locate(scene, network, 0, scene.vehicles)
    note_top_speed(scene)
    reach = DIAGONAL + scene.top_speed * scene.tick_seconds
    for a in range(scene.vehicles):
        for b in range(a + 1, scene.things):
            near = (scene.x[a] - scene.x[b]) ** 2 + (scene.y[a] - scene.y[b]) ** 2 <= reach**2
            if near and may_touch(scene, a, b):
                examine(scene, a, b)
