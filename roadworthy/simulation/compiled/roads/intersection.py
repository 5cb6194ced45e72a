"""intersection-v0, and its versions with continuous actions and with joined lanes."""

from typing import Annotated, Any, Protocol

from roadworthy.core.arrays import Floats
from roadworthy.core.jit import formula, routine, version_of
from roadworthy.simulation.compiled.maths import rescaled
from roadworthy.simulation.compiled.network.geometry import point_at
from roadworthy.simulation.compiled.network.routes import plan_route
from roadworthy.simulation.compiled.network.scene import Network, NetworkScene
from roadworthy.simulation.compiled.network.staging import (
    add_in_lane,
    add_traffic,
    clear_around,
    is_free,
    open_road,
    remove_vehicle,
)
from roadworthy.simulation.compiled.randomness import choice, two_of, uniform
from roadworthy.simulation.compiled.roads.rules import Config, Rules, admit_agent, populate, renew_traffic, score
from roadworthy.simulation.compiled.roads.terms import about, haste
from roadworthy.simulation.compiled.vehicles.drivers import draw_behaviour
from roadworthy.simulation.compiled.world import on_road
from roadworthy.simulation.physics.clearance import LENGTH
from roadworthy.simulation.roads import junctions

_ARMS = 4
_EXITS = junctions.INTERSECTION.exits
_NAMED = tuple((f"o{arm}", f"ir{arm}", 0) for arm in range(_ARMS))
_LEAD_IN = 3  # s
_ARRIVED = 25.0  # m along the way out


class Settings(Protocol):
    initial_vehicle_count: int
    spawn_probability: float
    lead_in_ticks: int
    agent_exit: int  # negative for a random one
    collision_reward: float
    high_speed_reward: float
    arrived_reward: float
    on_road_reward: float
    reward_speed_range: Annotated[Floats, 2]
    normalize_reward: bool
    offroad_terminal: bool


def _derived(config: Config) -> dict[str, Any]:
    agent_exit = _EXITS.index(config["destination"]) if config["destination"] else -1
    return {"agent_exit": agent_exit, "lead_in_ticks": _LEAD_IN * config["simulation_frequency"]}


def _lacking(config: Config) -> str | None:
    return f"the destination {config['destination']}" if (config["destination"] or _EXITS[0]) not in _EXITS else None


INTERSECTION = Rules(
    Settings,
    lambda config: min(config["initial_vehicle_count"], 28) + 1,  # no more fit on the arms
    _derived,
    _NAMED,
    _EXITS,
    lead_in=_LEAD_IN,
    in_town=True,
    lacking=_lacking,
)


@version_of(populate, Settings)
def _populate(scene: NetworkScene, network: Network, settings: Settings) -> None:
    open_road(scene)
    scene.ticks, gaps = -settings.lead_in_ticks, settings.initial_vehicle_count - 1
    for place in range(gaps):
        _spawn(scene, network, place * (80 / gaps), 0.6, False)


@version_of(admit_agent, Settings)
def _admit_agent(scene: NetworkScene, network: Network, settings: Settings) -> None:
    _spawn(scene, network, 60.0, 1.0, True)
    way_out = settings.agent_exit if settings.agent_exit >= 0 else 1 + choice(scene.generator, _ARMS - 1)
    arm, along = network.named[0], 60.0 + 5.0 * about(scene, 1.0, 1.0)
    scene.agent = add_in_lane(scene, network, arm, along, network.lanes[arm].speed_limit)
    plan_route(scene, network, scene.agent, way_out)
    clear_around(scene, network, scene.x[scene.agent], scene.y[scene.agent], 20.0)


@routine
def _spawn(scene: NetworkScene, network: Network, along: float, probability: float, is_challenger: bool) -> None:
    """The challenger goes straight on, and is timed to meet the agent."""
    if uniform(scene.generator, 0.0, 1.0) > probability:
        return
    arm, way_out = two_of(scene.generator, _ARMS)
    along = about(scene, along + 5.0, 0.1 if is_challenger else 1.0)
    speed = about(scene, 8.0, 0.0 if is_challenger else 1.0)
    x, y = point_at(network.lanes[network.named[arm]], along)
    if is_free(scene, x, y, 15.0):
        slot = add_traffic(scene, network, network.named[arm], along, speed)
        plan_route(scene, network, slot, (arm + 2) % _ARMS if is_challenger else way_out)
        draw_behaviour(scene, slot)


@formula
def _way_out_driven(scene: NetworkScene, network: Network, slot: int) -> float:
    """m; negative on any other lane. A way out leads on only to the way in beside it."""
    onward = network.lanes[scene.lane[slot]].first_onward
    is_way_out = onward in (network.named[0], network.named[1], network.named[2], network.named[3])
    return float(scene.along[slot]) if is_way_out else -1.0


@version_of(renew_traffic, Settings)
def _renew_traffic(scene: NetworkScene, network: Network, settings: Settings) -> None:
    for slot in range(scene.vehicles - 1, -1, -1):
        leaving = _way_out_driven(scene, network, slot) >= max(network.lanes[scene.lane[slot]].length - 4 * LENGTH, 0.0)
        if leaving and slot != scene.agent:
            remove_vehicle(scene, network, slot)
    _spawn(scene, network, 0.0, settings.spawn_probability, False)


@version_of(score, Settings)
def _score(scene: NetworkScene, network: Network, settings: Settings, action: float) -> tuple[float, bool, bool]:
    agent = scene.agent
    arrived, is_on_road = _way_out_driven(scene, network, agent) >= _ARRIVED, on_road(scene, network, agent)
    reward = (
        settings.collision_reward * scene.crashed[agent]
        + settings.high_speed_reward * haste(scene.speed[agent], settings.reward_speed_range)
        + settings.on_road_reward
    )
    reward = (settings.arrived_reward if arrived else reward) * is_on_road
    if settings.normalize_reward:
        reward = rescaled(reward, settings.collision_reward, settings.arrived_reward)
    is_own_exit = (
        settings.agent_exit < 0 or network.lanes[scene.lane[agent]].first_onward == network.named[settings.agent_exit]
    )
    return reward, arrived or (settings.offroad_terminal and not is_on_road), arrived and is_own_exit
