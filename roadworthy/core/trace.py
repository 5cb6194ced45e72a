"""The ground truth of a chunk of episodes, tick by tick, in SI units. Both engines write it."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from enum import IntEnum
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from roadworthy.core.arrays import Flags, Floats, Ints
from roadworthy.core.parameters import ParameterSpace


class Command(IntEnum):
    """highway-env's meta-actions, under its names and in its order."""

    LANE_LEFT = 0
    IDLE = 1
    LANE_RIGHT = 2
    FASTER = 3
    SLOWER = 4


COMMAND_WORDS = ("steer left", "keep going", "steer right", "accelerate", "brake")  # by Command


class Own(IntEnum):
    """What is recorded of the agent's vehicle. Sideways, right is positive, as lane numbers are."""

    SPEED = 0  # m/s; negative in reverse
    LANE_SPEED = 1  # m/s, along the lane
    HEADING = 2  # rad, against the map
    OFFSET = 3  # m from the centre of the lane
    LANE = 4  # 0 is the leftmost
    LANE_MOVE = 5  # lanes crossed on this tick
    TARGET_LANE = 6  # of an agent that steers by itself, the one that its body is heading into
    TARGET_MOVE = 7  # lanes by which the target moved on this tick
    TARGET_SPEED = 8  # m/s
    SPEED_LIMIT = 9  # m/s; infinite where the lane has none
    ON_ROAD = 10  # 1 or 0
    LANES = 11  # side by side here
    CROSSING_DISTANCE = 12  # m to the nearest vehicle that has yet to cross the agent's path
    CROSSING_TIME = 13  # s to a collision with such a vehicle, if both hold their speed
    CLEARANCE = 14  # m to the nearest vehicle or obstacle, body to body


class Lane(IntEnum):
    """The lanes in which neighbours are recorded, as the agent sees them."""

    LEFT = 0
    OWN = 1
    RIGHT = 2
    TARGET = 3


class Side(IntEnum):
    AHEAD = 0
    BEHIND = 1


USUAL_TOP_SPEED = 45.0  # m/s; highway-env pulls vehicles back to 40
NOBODY = (np.inf, 0.0, 0.0, -1.0, 0.0)  # the fields of a Neighbour where there is no vehicle
IDENTITY_FIELD = 3
CHANNELS = len(Own) + len(Lane) * len(Side) * len(NOBODY)
EVERYTHING = tuple(range(CHANNELS))


def neighbour_channel(lane: int, side: int) -> int:
    """The first of its fields. The channels of Own come before all of these."""
    return len(Own) + (lane * len(Side) + side) * len(NOBODY)


class NotRecorded(Exception):
    """The trace was made without this channel."""


class Neighbour:
    """The nearest vehicle or obstacle on one side in one lane. Each array is [episode, tick]."""

    def __init__(self, trace: "Trace", lane: int, side: int) -> None:
        self._trace, self._first = trace, neighbour_channel(lane, side)

    @property
    def gap(self) -> Floats:
        """m, bumper to bumper along the lane; negative alongside, and infinite if there is no vehicle."""
        return self._trace[self._first]

    @property
    def speed(self) -> Floats:
        """m/s along the lane."""
        return self._trace[self._first + 1]

    @property
    def acceleration(self) -> Floats:
        return self._trace[self._first + 2]

    @property
    def identity(self) -> Floats:
        """A number that stays with the vehicle through the episode."""
        return self._trace[self._first + IDENTITY_FIELD]

    @property
    def offset(self) -> Floats:
        """m to the right of the centre of its lane."""
        return self._trace[self._first + 4]


class Limits(NamedTuple):
    """What no episode on the road can exceed. Confidence bounds on averages rest on them."""

    decisions: int
    lowest_reward: float  # of one decision
    highest_reward: float
    top_speed: float = USUAL_TOP_SPEED  # m/s, forwards


class Extent(NamedTuple):
    """Of the longest episode on a road."""

    tick_seconds: float
    ticks_per_decision: int
    limits: Limits

    @property
    def ticks(self) -> int:
        return self.limits.decisions * self.ticks_per_decision

    @property
    def seconds(self) -> float:
        return self.ticks * self.tick_seconds

    @property
    def metres(self) -> float:
        return self.seconds * self.limits.top_speed


class ActionLog(NamedTuple):
    """One episode's actions by decision, which with its seed are all that a replay needs."""

    applied: tuple[Any, ...]
    requested: tuple[Any, ...] = ()  # what the agent gave, if that was ever something else
    intervened: tuple[int, ...] = ()  # the decisions at which a shield made the difference


@dataclass(frozen=True)
class Trace:
    """Episodes side by side, padded to the longest.

    Tick 0 is the state after reset. Decision d is taken in the state of tick d * ticks_per_decision and
    covers the ticks after it, up to the next decision's. Whatever lies past `last_tick` means nothing.
    """

    seeds: Ints  # [episode]
    parameters: Floats  # [episode, range] of `space`
    tick_seconds: float
    ticks_per_decision: int
    limits: Limits
    channels: tuple[int, ...]  # those that are recorded; with none, nothing is
    values: Floats  # [place in channels, episode, tick]
    last_tick: Ints  # [episode]: the last one judged, which is the crash if there was one
    collided: Flags  # [episode]
    contact: Floats  # [episode, 2]: the fields `ahead` and `impact_speed` of the first Contact
    closed: Flags  # [episode]: a collision or the end of the road has ended its recording
    accompanied: Flags  # [episode]: there was something to collide with
    arrived: Flags  # [episode]: the road's own goal was reached at the last tick
    requested: NDArray[Any]  # [episode, decision, ...]: the actions that the agent gave
    actions: NDArray[Any]  # the same for those that were applied to the vehicle
    intervened: Flags  # [episode, decision]: a shield changed what the agent asked for
    commands: Ints | None  # [episode, decision]: the Command of each requested one; None unless they are meta-actions
    rewards: Floats  # [episode, decision]
    space: ParameterSpace = field(default_factory=ParameterSpace)
    may_repeat: bool = False  # two seeds can give the same episode
    follows_lanes: bool = True  # the agent's vehicle steers itself to a target lane
    has_lanes: bool = True  # false in a car park, which has no road to leave
    one_way: bool = True  # the lane that the agent is in tells which way is forward
    has_friction: bool = False  # one is stated, and limits the grip
    is_staged: bool = False
    staged_braking: float = np.inf  # m/s², the gentlest of a staged vehicle
    over: Flags | bool = True  # [episode]: false while it is still being driven
    skipped: Ints | int = 0  # [episode]: its decisions before tick 0, in a trace of only the latest ones
    limited_before: Flags | bool = False  # [episode]: a shield limited the acceleration in the last of those
    meta_actions: int = 0  # how many the agent has. An applied action from here on has a limit on the acceleration
    actuator_lag: int = 0  # decisions by which an action can take effect late
    channels_read: set[int] = field(default_factory=set)  # so that the next trace need record no others

    def ahead(self, lane: Lane = Lane.OWN) -> Neighbour:
        return Neighbour(self, lane, Side.AHEAD)

    def behind(self, lane: Lane = Lane.OWN) -> Neighbour:
        return Neighbour(self, lane, Side.BEHIND)

    @property
    def extent(self) -> Extent:
        return Extent(self.tick_seconds, self.ticks_per_decision, self.limits)

    @property
    def speed(self) -> Floats:
        """The agent's speed, [episode, tick]."""
        return self[Own.SPEED]

    def __getitem__(self, channel: int) -> Floats:
        """One channel, such as Own.SPEED: [episode, tick]."""
        if channel not in self.channels:
            raise NotRecorded
        self.channels_read.add(int(channel))
        values: Floats = self.values[self.channels.index(channel)]
        return values

    @cached_property
    def decisions(self) -> Ints:
        """How many decisions each episode had."""
        return -(-self.last_tick // self.ticks_per_decision)

    @cached_property
    def first_ticks(self) -> Ints:
        """[decision]: the first tick of each."""
        return np.arange(self.rewards.shape[1]) * self.ticks_per_decision + 1

    @cached_property
    def ends(self) -> Ints:
        """[episode, decision]: one past the last tick of each."""
        return np.minimum(self.first_ticks + self.ticks_per_decision, self.last_tick[:, None] + 1)

    @cached_property
    def taken(self) -> Flags:
        """[episode, decision]: the decisions that are not padding."""
        return self.first_ticks <= self.last_tick[:, None]

    @cached_property
    def reached(self) -> Flags:
        """[episode, tick]: the ticks that are not padding."""
        return np.arange(self.values.shape[-1]) <= self.last_tick[:, None]

    @cached_property
    def judged(self) -> Flags:
        """[episode, tick]: the ticks that belong to some decision."""
        return self.reached & (np.arange(self.values.shape[-1]) > 0)

    @cached_property
    def overridden(self) -> Flags:
        """[episode, decision]: a shield's limit on the acceleration may be in force, or has just been lifted."""
        if not self.meta_actions:
            return np.zeros(self.rewards.shape, np.bool_)
        limited = self.actions >= self.meta_actions
        found = limited.copy()
        found[:, 0] |= self.limited_before
        for back in range(1, self.actuator_lag + 2):
            found[:, back:] |= limited[:, :-back]
        return found

    def action_log(self, row: int, tick: int) -> ActionLog:
        """Up to the decision that covers this tick."""
        place = row, slice(-(-tick // self.ticks_per_decision))
        applied, requested = self.actions[place].tolist(), self.requested[place].tolist()
        intervened = self.intervened[place].nonzero()[0].tolist()
        return ActionLog(tuple(applied), () if requested == applied else tuple(requested), tuple(intervened))

    def note(self, rows: Any, decisions: Any, requested: Any, applied: Any, rewards: Any) -> None:
        """One decision of each row."""
        place = rows, decisions
        self.requested[place], self.actions[place], self.rewards[place] = requested, applied, rewards

    def make_room(self, decisions: int) -> None:
        """For episodes that have become longer than was expected."""
        more = decisions - self.rewards.shape[1]
        vars(self)["values"] = np.pad(self.values, ((0, 0), (0, 0), (0, more * self.ticks_per_decision)))
        for name in ("requested", "actions", "intervened", "rewards"):
            old = getattr(self, name)
            vars(self)[name] = np.pad(old, ((0, 0), (0, more), *[(0, 0)] * (old.ndim - 2)))

    def clear(self, rows: Ints) -> None:
        """Forget the decisions of these rows, for new episodes."""
        self.requested[rows] = self.actions[rows] = self.rewards[rows] = 0

    def finished(self, commands: Sequence[Command]) -> "Trace":
        """Without the padding that no episode reached, and with the command that each action stands for."""
        decisions = -(-int(self.last_tick.max()) // self.ticks_per_decision)
        ticks = decisions * self.ticks_per_decision + 1
        return replace(
            self,
            values=self.values[..., :ticks],
            requested=self.requested[:, :decisions],
            intervened=self.intervened[:, :decisions],
            actions=self.actions[:, :decisions],
            commands=np.array(commands, np.int64)[self.requested[:, :decisions] % len(commands)] if commands else None,
            rewards=self.rewards[:, :decisions],
        )


def blank_trace(
    seeds: Ints,
    limits: Limits,
    ticks_per_decision: int,
    tick_seconds: float,
    action: NDArray[Any],
    channels: tuple[int, ...] = EVERYTHING,
    room: int | None = None,
) -> Trace:
    """Room for one episode per seed, with actions of the shape and type of `action`. `room` is in decisions."""
    episodes, decisions = len(seeds), room or limits.decisions
    ticks = decisions * ticks_per_decision + 1
    return Trace(
        seeds=seeds,
        parameters=np.zeros((episodes, 0)),
        tick_seconds=tick_seconds,
        ticks_per_decision=ticks_per_decision,
        limits=limits,
        channels=channels,
        values=np.zeros((len(channels), episodes, ticks)),
        last_tick=np.zeros(episodes, np.int64),
        collided=np.zeros(episodes, np.bool_),
        contact=np.zeros((episodes, 2)),
        closed=np.zeros(episodes, np.bool_),
        accompanied=np.zeros(episodes, np.bool_),
        arrived=np.zeros(episodes, np.bool_),
        requested=np.zeros((episodes, decisions, *action.shape), action.dtype),
        actions=np.zeros((episodes, decisions, *action.shape), action.dtype),
        intervened=np.zeros((episodes, decisions), np.bool_),
        commands=None,
        rewards=np.zeros((episodes, decisions)),
    )
