"""Other words for the same things, each defined once."""


def _each(text: str) -> tuple[str, ...]:
    return tuple(phrase.strip() for phrase in text.split(","))


# Replaced wherever they stand, from the top down.
NAMES = {
    "vehicle": _each("car, road user"),
    "vehicles": _each("cars, road users"),
    "the agent": _each(
        "the ego vehicle, the ego-vehicle, the ego, the vehicle under test, the VUT, the subject vehicle, "
        "the host vehicle, the automated vehicle, the autonomous vehicle, the AV, the ADS, the system, the policy"
    ),
    "ahead": _each("in front of the agent, ahead of the agent, in front"),
    "behind": _each("behind the agent, to the rear"),
    "the vehicle ahead": _each(
        "the lead vehicle, the leading vehicle, the leader, the preceding vehicle, the front vehicle"
    ),
    "the vehicle behind": _each("the follower, the following vehicle, the rear vehicle, the trailing vehicle"),
    "in its own lane": _each("in the agent's lane, in the same lane, in the agent lane"),
    "speed": _each("velocity, longitudinal speed, driving speed"),
    "acceleration": _each("longitudinal acceleration"),
    "deceleration": _each("longitudinal deceleration, braking deceleration"),
    "jerk": _each("longitudinal jerk"),
    "gap": _each("following distance, longitudinal distance, longitudinal gap, distance headway"),
    "time headway": _each("THW, headway time"),
    "lateral offset": _each("lateral deviation, lane offset, offset from the lane centre, offset from the lane center"),
    "speed limit": _each("posted speed limit, legal speed limit"),
    "RSS safe distance": _each("RSS distance, RSS safety distance, RSS minimum distance, safe RSS distance"),
    "a collision": _each("a crash, an accident, any collision, any crash, any accident"),
    "collisions": _each("accidents"),
    "episodes": _each("trials, cases, simulations"),
    "of episodes": _each("of runs, of the runs"),
    "of all episodes": _each("of all runs"),
    "per episode": _each("per run, during an episode"),
    "at most": _each(
        "less than or equal to, at or below, equal to or less than, no greater than, no higher than, no faster than, "
        "no harder than, up to, a maximum of, limited to"
    ),
    "at least": _each(
        "greater than or equal to, at or above, equal to or greater than, no lower than, no shorter than, "
        "no smaller than, no slower than, a minimum of"
    ),
    "less than": _each("lower than, smaller than, shorter than, fewer than"),
    "more than": _each("higher than, larger than, bigger than, harder than, in excess of"),
    "or more": _each("or above, or higher, or greater, or harder, or faster, or longer"),
    "or less": _each("or below, or lower, or slower, or shorter"),
    "in the last": _each("in the past, in the previous, within the past, within the previous"),
    "after the first": _each("after the initial, except in the first, except during the first"),
    "unless": _each("except when, except if, except while"),
}

_OTHERS = ("a vehicle", "another vehicle", "any vehicle", "any other vehicle", "other vehicles", "anything", "traffic")
_STRIKING = ("collide with", "crash into", "hit", "run into")
_MAKING = ("make", "perform", "start", "begin", "initiate", "execute")
_GOALS = _each("its goal, the goal, its destination, the destination")


def _changing(side: str) -> tuple[str, ...]:
    return (
        *(f"{verb} a lane change to the {side}" for verb in _MAKING),
        *(f"{verb} a {side} lane change" for verb in _MAKING),
        *(f"{verb} the {side} lane" for verb in ("move to", "move into", "change to", "change into")),
    )


# By the name of a fact: what else its subject can be said to do. They are conjugated as steps need.
PREDICATES = {
    "the agent collides": (
        "crash",
        "be involved in a collision",
        "be in a collision",
        *(f"{verb} {other}" for verb in _STRIKING for other in _OTHERS),
    ),
    "the agent causes a collision": _each(
        "cause collisions, be at fault, be at fault in a collision, be at fault for a collision, "
        "be responsible for a collision, be to blame for a collision"
    ),
    "the agent runs into the vehicle ahead": tuple(f"{verb} the vehicle ahead" for verb in (*_STRIKING, "rear-end")),
    "the agent is struck from behind": _each("be rear-ended, be hit from behind, get rear-ended, get hit from behind"),
    "the agent leaves the road": _each(
        "go off the road, drive off the road, run off the road, go off-road, drive off-road, be off the road, "
        "be off-road, leave the roadway, leave the carriageway, depart from the road, leave the drivable area"
    ),
    "the agent passes on the right": (
        "overtake on the right",
        "undertake",
        *(f"{verb} {other} on the right" for verb in ("pass", "overtake") for other in _OTHERS),
    ),
    "the agent passes on the left": (
        "overtake on the left",
        *(f"{verb} {other} on the left" for verb in ("pass", "overtake") for other in _OTHERS),
    ),
    "the agent reverses": _each("drive backwards, move backwards, drive in reverse, roll backwards, be reversing"),
    "the agent stops": _each(
        "come to a stop, come to a complete stop, come to a full stop, come to a standstill, come to a halt, "
        "come to rest, stand still, be standing still, be stationary, be stopped, be at a standstill"
    ),
    "the agent brakes": _each(
        "slow down, decelerate, start braking, begin braking, start to brake, begin to brake, be braking, reduce "
        "its speed, reduce speed"
    ),
    "the agent accelerates": _each("speed up, be accelerating, increase its speed"),
    "the agent changes lane": ("switch lanes", "switch lane", *(f"{verb} a lane change" for verb in _MAKING)),
    "the agent changes lane left": _changing("left"),
    "the agent changes lane right": _changing("right"),
    "the agent is settled in its lane": _each("be in its lane, keep its lane, keep to its lane, be within its lane"),
    "the agent is following a vehicle": _each(
        "be following another vehicle, be following the vehicle ahead, follow a vehicle, follow another vehicle"
    ),
    "the agent is in the rightmost lane": _each("drive in the rightmost lane, be driving in the rightmost lane"),
    "the agent is in the leftmost lane": _each("drive in the leftmost lane, be driving in the leftmost lane"),
    "the agent arrives": tuple(f"{verb} {goal}" for verb in ("reach", "arrive at") for goal in _GOALS),
    "the agent stops before the obstacle": tuple(
        f"{verb} {where} the {what}"
        for verb in ("stop", "come to a stop", "come to a standstill", "come to a halt")
        for where in ("before", "behind", "short of")
        for what in ("obstacle", "stationary vehicle", "stopped vehicle", "standing vehicle")
    ),
    "the vehicle ahead brakes": _each("slow down, decelerate, be braking, start braking, start to brake"),
    "a vehicle cuts in": _each("cut in ahead, cut into the agent's lane, merge ahead, enter the agent's lane"),
    "another vehicle is near": _each("be nearby, be close, be near the agent, be close to the agent"),
}

# What the agent does just where the fact does not hold.
OPPOSITES = {
    "the agent collides": _each("avoid a collision, avoid collisions, remain collision-free, stay collision-free"),
    "the agent leaves the road": _each("stay on the road, remain on the road, keep to the road, stay on the roadway"),
}
