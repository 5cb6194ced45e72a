"""Staged vehicles that follow a script, as ScriptedVehicle does on highway-env."""

from roadworthy.jit import formula
from roadworthy.simulation.casting import Role
from roadworthy.simulation.compiled.scene import Highway, Scene


@formula
def take_cues(scene: Scene, highway: Highway) -> None:
    for identity in range(1, highway.staged):
        if scene.roles[identity, Role.SCRIPTED.value] and scene.ticks >= scene.roles[identity, Role.CUE.value]:
            scene.target_lane[scene.slot_of[identity]] = scene.roles[identity, Role.CUE_LANE.value]


@formula
def follow_scripts(scene: Scene, highway: Highway) -> None:
    for identity in range(1, highway.staged):
        if scene.roles[identity, Role.SCRIPTED.value]:
            slot, cued = scene.slot_of[identity], scene.ticks >= scene.roles[identity, Role.CUE.value]
            braking = scene.roles[identity, Role.BRAKING.value] * cued
            scene.acceleration[slot] = -min(braking, max(scene.speed[slot], 0.0) / highway.tick_seconds)
