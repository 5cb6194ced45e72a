"""Staged vehicles that follow a script, as ScriptedVehicle does on highway-env."""

from roadworthy.core.jit import formula
from roadworthy.simulation.compiled.scene import Scene
from roadworthy.simulation.roads.initial_state import Start


@formula
def follow_script(scene: Scene, actor: int, slot: int) -> None:
    """`actor` is its row in `starts`."""
    start = scene.starts[actor]
    if start[Start.SCRIPTED.value]:
        braking = start[Start.BRAKING.value] if has_begun(scene, actor) else 0.0
        scene.acceleration[slot] = -min(braking, max(scene.speed[slot], 0.0) / scene.tick_seconds)


@formula
def has_begun(scene: Scene, actor: int) -> bool:
    """Its manoeuvre."""
    return bool(
        scene.starts[actor, Start.SCRIPTED.value] and scene.ticks >= scene.starts[actor, Start.MANOEUVRE_TICK.value]
    )
