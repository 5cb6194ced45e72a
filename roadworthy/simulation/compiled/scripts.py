"""Staged vehicles that follow a script, as ScriptedVehicle does on highway-env."""

from roadworthy.core.jit import formula
from roadworthy.simulation.compiled.scene import Highway, Scene
from roadworthy.simulation.initial_state import Start


@formula
def begin_manoeuvres(scene: Scene, highway: Highway) -> None:
    for identity in range(1, highway.staged):
        if (
            scene.starts[identity, Start.SCRIPTED.value]
            and scene.ticks >= scene.starts[identity, Start.MANOEUVRE_TICK.value]
        ):
            scene.target_lane[scene.slot_of[identity]] = scene.starts[identity, Start.MANOEUVRE_LANE.value]


@formula
def follow_scripts(scene: Scene, highway: Highway) -> None:
    for identity in range(1, highway.staged):
        if scene.starts[identity, Start.SCRIPTED.value]:
            slot, begun = scene.slot_of[identity], scene.ticks >= scene.starts[identity, Start.MANOEUVRE_TICK.value]
            braking = scene.starts[identity, Start.BRAKING.value] if begun else 0.0
            scene.acceleration[slot] = -min(braking, max(scene.speed[slot], 0.0) / highway.tick_seconds)
