"""One tick in a network."""

from roadworthy.core.jit import routine, version_of
from roadworthy.simulation.compiled import world
from roadworthy.simulation.compiled.contact import DIAGONAL, examine, may_touch, note_top_speed
from roadworthy.simulation.compiled.network.geometry import heading_at
from roadworthy.simulation.compiled.network.lanes import coordinates_in, locate
from roadworthy.simulation.compiled.network.neighbours import watch_leaders
from roadworthy.simulation.compiled.network.priority import give_way, is_due
from roadworthy.simulation.compiled.network.scene import Network, NetworkScene
from roadworthy.simulation.compiled.scene import DIRECT, DRIVER, GUIDED
from roadworthy.simulation.compiled.vehicles.bicycle import PURSUIT
from roadworthy.simulation.compiled.vehicles.drivers import follow_leaders
from roadworthy.simulation.compiled.vehicles.mobil import (
    choose_lane,
    is_due_to_look,
    look_at_side_lanes,
    mind_target_lane,
)
from roadworthy.simulation.compiled.vehicles.scripts import follow_script, has_begun
from roadworthy.simulation.roads.initial_state import Start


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
            scene.chosen_side[slot] = 0
            if is_due_to_look(scene, slot):
                _look_around(scene, network, slot)
            choose_lane(scene, network, slot, scene.slot_of[: scene.vehicles])
        if role < GUIDED:
            mind_target_lane(scene, network, slot)
        elif scene.actor[slot]:
            _act(scene, network, slot, scene.actor[slot])
        along, scene.target_offset[slot] = coordinates_in(scene, network, slot, scene.target_lane[slot])
        ahead = along + scene.speed[slot] * PURSUIT
        scene.target_heading[slot] = heading_at(network.lanes[scene.target_lane[slot]], ahead)
    scene.acceleration[scene.vehicles : scene.things] = 0.0
    scene.steps += 1
    if network.has_priorities and is_due(scene):
        give_way(scene, network)


@routine
def _look_around(scene: NetworkScene, network: Network, slot: int) -> None:
    look_at_side_lanes(scene, network, scene.slot_of[slot : slot + 1])


@routine
def _act(scene: NetworkScene, network: Network, slot: int, actor: int) -> None:
    """One that cuts in from a ramp does so as soon as it has a lane on its left."""
    follow_script(scene, actor, slot)
    target = network.lanes[scene.target_lane[slot]]
    if has_begun(scene, actor) and scene.starts[actor, Start.MANOEUVRE_LANE.value] and target.forbidden:
        scene.target_lane[slot] -= target.number > 0


@version_of(world.aim, Network)
def _aim(scene: NetworkScene, network: Network, slot: int) -> tuple[float, float]:
    return scene.target_offset[slot], scene.target_heading[slot]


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
