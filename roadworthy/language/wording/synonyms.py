"""Other words for the same things, each defined once."""


def _each(text: str) -> tuple[str, ...]:
    return tuple(phrase.strip() for phrase in text.split(","))


# Replaced wherever they stand, from the top down.
NAMES = {
    "vehicle": _each("car, road user, traffic participant, passenger car, passenger vehicle"),
    "vehicles": _each("cars, road users, traffic participants"),
    "the agent": _each(
        "the ego vehicle, the ego-vehicle, the ego, the ego agent, the vehicle under test, the VUT, the test vehicle, "
        "the subject vehicle, the host vehicle, the own vehicle, our vehicle, the controlled vehicle, "
        "the automated vehicle, the autonomous vehicle, the self-driving vehicle, the AV, the ADS, the ALKS, "
        "the automated driving system, the system, the system under test, the SUT, the policy, the driving policy, "
        "the RL policy, the RL agent, the driving agent, the trained agent, our agent, the agent under test, "
        "the agent vehicle, the agent's vehicle"
    ),
    "ahead": _each(
        "in front of the agent, ahead of the agent, in front of it, ahead of it, in front, directly ahead, "
        "directly in front, up ahead"
    ),
    "behind": _each("behind the agent, to the rear, directly behind"),
    "alongside": _each("alongside the agent, beside the agent, next to the agent, alongside it, beside it, next to it"),
    "the vehicle ahead": _each(
        "the lead vehicle, the leading vehicle, the leader, the preceding vehicle, the front vehicle, "
        "the forward vehicle, the lead vehicle ahead, the predecessor"
    ),
    "the vehicle behind": _each(
        "the follower, the following vehicle, the rear vehicle, the trailing vehicle, the follower vehicle"
    ),
    "in its own lane": _each("in the agent's lane, in the same lane, in the agent lane, in the current lane"),
    "the left lane": _each(
        "the lane to the left, the lane on the left, the lane to its left, the adjacent left lane, "
        "the left adjacent lane, the left-hand lane"
    ),
    "the right lane": _each(
        "the lane to the right, the lane on the right, the lane to its right, the adjacent right lane, "
        "the right adjacent lane, the right-hand lane"
    ),
    "the target lane": _each("the destination lane, the new lane"),
    "leftmost": _each("left-most, far left, far-left"),
    "the leftmost lane": _each("the overtaking lane, the passing lane, the fast lane"),
    "rightmost": _each("right-most, far right, far-right"),
    "the rightmost lane": _each("the slow lane"),
    "the lane centre": _each(
        "the lane center, the centre of the lane, the center of the lane, the centre of its lane, "
        "the center of its lane, the lane centreline, the lane centerline, the lane centre line, the lane center line, "
        "its lane centre, its lane center, the middle of the lane, the middle of its lane"
    ),
    "the road": _each(
        "the roadway, the carriageway, the drivable area, the driveable area, the road surface, "
        "the drivable surface, the driveable surface, the drivable road, the paved road"
    ),
    "the road boundaries": _each(
        "the road boundary, the road edge, the road edges, the edge of the road, the boundaries of the road, "
        "the road limits"
    ),
    "speed": _each("velocity, longitudinal speed, longitudinal velocity, driving speed, forward speed"),
    "closing speed": _each("approach speed, closing rate, approaching speed"),
    "impact speed": _each("crash speed, speed of impact, relative speed at impact"),
    "acceleration": _each("longitudinal acceleration, forward acceleration"),
    "deceleration": _each("longitudinal deceleration, braking deceleration, deceleration rate, braking rate"),
    "jerk": _each("longitudinal jerk"),
    "RSS safe distance": _each(
        "RSS distance, RSS safety distance, RSS minimum distance, safe RSS distance, RSS longitudinal distance, "
        "RSS safe longitudinal distance, RSS longitudinal safe distance, RSS minimum safe distance, RSS safe gap, "
        "minimum RSS distance, RSS safe following distance, RSS following distance, RSS-safe distance, "
        "safe distance according to RSS, safe distance defined by RSS, minimum RSS safe distance"
    ),
    "gap": _each(
        "following distance, longitudinal distance, longitudinal gap, distance headway, space headway, following gap, "
        "bumper-to-bumper distance, bumper-to-bumper gap, inter-vehicle distance, headway distance, "
        "separation distance, separation, spacing"
    ),
    "time headway": _each("THW, headway time, time-headway, following time, time distance"),
    "time to collision": _each("time-to-collision"),
    "lateral offset": _each("lateral deviation, lane offset, lateral error, cross-track error"),
    "speed limit": _each("posted speed limit, legal speed limit, posted limit, legal limit, maximum permitted speed"),
    "lane change": _each("lane change manoeuvre, lane change maneuver, lane-change manoeuvre, lane-change"),
    "lane changes": _each("lane change manoeuvres, lane change maneuvers, lane-changes"),
    "a stop": _each("a complete stop, a full stop, a complete standstill, a complete halt"),
    "a collision": _each("a crash, an accident, any collision, any crash, any accident"),
    "collisions": _each("accidents"),
    "episodes": _each("trials, cases, simulations, test cases, rollouts, test episodes, evaluation episodes"),
    "of episodes": _each("of runs, of scenarios, of the scenarios, of tests, of the tests, of attempts"),
    "per episode": _each("per run, per trip, during an episode, in a single episode"),
    "at most": _each(
        "no more than, less than or equal to, lower than or equal to, at or below, at or under, equal to or below, "
        "below or equal to, equal or less than, equal to or less than, "
        "no greater than, no higher than, no larger than, no faster than, no harder than, no longer than, up to, "
        "a maximum of, limited to, limited to at most, capped at, at maximum, at the most"
    ),
    "at least": _each(
        "no less than, greater than or equal to, more than or equal to, higher than or equal to, at or above, "
        "at or over, equal to or above, above or equal to, equal to or more than, "
        "equal to or greater than, no lower than, no shorter than, no smaller than, no slower than, no fewer than, "
        "a minimum of, at minimum"
    ),
    "less than": _each("lower than, smaller than, shorter than, fewer than, inferior to"),
    "more than": _each(
        "greater than, higher than, larger than, bigger than, harder than, stronger than, in excess of, superior to, "
        "more often than"
    ),
    "below": _each("beneath"),
    "other vehicles": _each("other drivers, neighbouring vehicles, neighboring vehicles, nearby vehicles"),
    "or more": _each("or above, or higher, or greater, or harder, or faster, or longer"),
    "or less": _each("or below, or lower, or slower, or shorter, or fewer"),
    "in the last": _each("in the past, in the previous, within the past, within the previous, in the preceding"),
    "after the first": _each(
        "after the initial, after an initial, except in the first, except during the first, except for the first, "
        "apart from the first, excluding the first, ignoring the first"
    ),
    "unless": _each("except when, except if, except while"),
    "while": _each("whilst, as long as, for as long as, so long as"),
}

# What the agent does, and the nouns for that. Each can be counted, denied, and have a rate.
HAPPENINGS = {
    "collides": (
        "collision",
        *(
            f"collision with {other}"
            for other in _each("another vehicle, other vehicles, any vehicle, any other vehicle")
        ),
    ),
    "causes a collision": _each(
        "at-fault collision, ego-caused collision, agent-caused collision, self-caused collision"
    ),
    "runs into the vehicle ahead": _each(
        "frontal collision, front collision, forward collision, collision with the vehicle ahead, "
        "rear-end collision with the vehicle ahead"
    ),
    "collides side by side": _each("side collision, lateral collision, sideswipe, side-swipe"),
    "changes lane": ("lane change",),
    "passes on the right": _each("overtake on the right, right-side overtake, right-side overtaking, undertaking"),
    "leaves the road": _each("road departure, off-road event, off-road excursion, road exit, off-road"),
}

_OTHERS = _each(
    "a vehicle, another vehicle, any vehicle, any other vehicle, other vehicles, any other vehicles, any vehicles, "
    "vehicles, the other vehicles, surrounding vehicles, any surrounding vehicle, traffic, other traffic, "
    "surrounding traffic, the surrounding traffic, anything, others, any of them, any of the other vehicles"
)
_THINGS = (
    *_OTHERS,
    *(f"{other} or {thing}" for other in _OTHERS[:5] for thing in ("obstacle", "obstacles", "object")),
    "any obstacle",
    "an obstacle",
    "obstacles",
    "any object",
)
_STRIKING = (
    "collide with",
    "crash into",
    "hit",
    "run into",
    "strike",
    "make contact with",
    "come into contact with",
    "touch",
)
_MAKING = ("make", "perform", "start", "begin", "initiate", "execute", "carry out", "do")
_GOALS = _each("its goal, the goal, its destination, the destination, its target, the target, the goal position")


def _changing(side: str) -> tuple[str, ...]:
    return (
        *(f"{verb} a lane change to the {side}" for verb in _MAKING),
        *(f"{verb} {to}{side}" for verb in ("steer", "move", "switch lanes") for to in ("", "to the ")),
        *(f"{verb} a {side} lane change" for verb in _MAKING),
        *(
            f"{verb} the {side} lane"
            for verb in (
                "move to",
                "move into",
                "change to",
                "change into",
                "switch to",
                "merge into",
                "change lane to",
                "change lanes to",
                "change lanes into",
            )
        ),
    )


def _passing(side: str) -> tuple[str, ...]:
    return tuple(
        f"{verb} {other} {where} {side}{end}"
        for verb in ("pass", "overtake")
        for other in ("", "vehicles", "traffic", *_OTHERS[:5])
        for where in ("on the", "from the", "on their")
        for end in ("", " side", "-hand side")
    )


# By the name of a fact: what else its subject can be said to do. They are conjugated as steps need.
PREDICATES = {
    "the agent collides": (
        "crash",
        "be involved in a collision",
        "be in a collision",
        "be involved in any collisions",
        "get into a collision",
        "be hit",
        "get hit",
        *(f"{verb} {hit} by {other}" for verb in ("be", "get") for hit in ("hit", "struck") for other in _OTHERS[:5]),
        *(f"{verb} {other}" for verb in _STRIKING for other in _THINGS),
    ),
    "the agent causes a collision": _each(
        "cause collisions, be at fault, be at fault in a collision, be at fault for a collision, "
        "be responsible for a collision, be to blame for a collision, be to blame, "
        "be held responsible for a collision, be held responsible, be found at fault, be found to be at fault, "
        "be the 1 at fault, be the at-fault party, be the guilty party, be liable, "
        "bear responsibility for a collision, bear the blame for a collision, be found at fault for a collision, "
        "be deemed at fault, be blamed, be the cause of collisions, be responsible, be responsible for it, "
        "be at fault for it, be to blame for it, be blamed for a collision, "
        "cause any collisions, be the cause of a collision, be at fault for collisions, be responsible for collisions, "
        "be at fault in collisions, be responsible for any collisions, be at fault for any collisions, "
        "be liable for a collision, be the at-fault party in a collision, provoke a collision"
    ),
    "the agent runs into the vehicle ahead": (
        *(f"{verb} the vehicle ahead" for verb in (*_STRIKING, "rear-end", "run into the back of")),
        *(f"rear-end {other}" for other in _OTHERS),
    ),
    "the agent collides side by side": tuple(
        f"{verb} {other}" for verb in ("sideswipe", "side-swipe") for other in _OTHERS
    ),
    "the agent is struck from behind": tuple(
        f"{verb} {how}{by}"
        for verb in ("be", "get")
        for how in ("rear-ended", "hit from behind", "struck from behind")
        for by in ("", " by the vehicle behind", " by another vehicle")
    ),
    "the agent leaves the road": _each(
        "go off the road, drive off the road, run off the road, go off-road, drive off-road, be off the road, "
        "be off-road, depart from the road, depart the road, veer off the road, go offroad, drive outside the road, "
        "drive outside of the road, go outside the road, "
        "go out of the road, cross the road boundaries, go beyond the road boundaries, exit the road, "
        "leave the road boundaries"
    ),
    "the agent passes on the right": (
        *_passing("right"),
        "undertake",
        "overtake on the inside",
        *(f"undertake {other}" for other in _OTHERS),
    ),
    "the agent passes on the left": _passing("left"),
    "the agent reverses": _each("drive backwards, move backwards, drive in reverse, roll backwards, be reversing"),
    "the agent stops": _each(
        "come to a stop, stop completely, halt, come to a standstill, come to a halt, "
        "come to rest, stand still, be standing still, be stationary, be stopped, be at a standstill"
    ),
    "the agent brakes": _each(
        "slow down, decelerate, start braking, begin braking, start to brake, begin to brake, be braking, reduce "
        "its speed, reduce speed, apply the brakes, apply the brake, apply braking, initiate braking, "
        "react by braking, "
        "respond by braking, start decelerating, begin decelerating, start to decelerate, begin to decelerate, "
        "start slowing down, start to slow down, begin to slow down, hit the brakes"
    ),
    "the agent accelerates": _each(
        "speed up, be accelerating, increase its speed, increase speed, start accelerating, start to accelerate"
    ),
    "the agent changes lane": (
        "switch lanes",
        "switch lane",
        "change its lane",
        "start changing lanes",
        "start changing lane",
        "begin changing lanes",
        "start to change lane",
        "start to change lanes",
        "begin to change lanes",
        "begin to change lane",
        "change the lane",
        *(f"{verb} {what}" for verb in _MAKING for what in ("a lane change", "lane changes")),
    ),
    "the agent chooses to change lane": _each(
        "attempt a lane change, attempt to change lane, attempt to change lanes, try to change lane, "
        "try to change lanes, decide to change lane, decide to change lanes, request a lane change"
    ),
    "the agent is changing lane": _each(
        "leave its lane, leave its own lane, depart from its lane, depart its lane, leave the lane, "
        "drift out of its lane, be between lanes, be between 2 lanes, straddle 2 lanes, straddle lanes, "
        "be in a lane change, be performing a lane change, be making a lane change, be executing a lane change"
    ),
    "the agent chooses to accelerate": _each("decide to accelerate, try to accelerate, attempt to accelerate"),
    "the agent chooses to brake": _each("decide to brake, decide to slow down"),
    "the agent changes lane left": _changing("left"),
    "the agent changes lane right": _changing("right"),
    "the agent is settled in its lane": _each(
        "be in its lane, keep its lane, keep to its lane, keep to its own lane, keep its own lane, keep the lane, "
        "hold its lane, maintain its lane, be in the lane, be in a lane, be within the lane, be inside its lane, "
        "be within the lane boundaries, be within its lane boundaries, be within the lane markings, "
        "be within its lane, be in its own lane, be within its own lane, keep in its lane"
    ),
    "the agent is following a vehicle": _each(
        "be following another vehicle, be following the vehicle ahead, follow a vehicle, follow another vehicle, "
        "follow the vehicle ahead, be following a vehicle ahead, follow a vehicle ahead, be following any vehicle, "
        "follow any vehicle, be in car-following mode, be car-following, be in vehicle-following mode"
    ),
    "the agent is in the rightmost lane": _each(
        "drive in the rightmost lane, be driving in the rightmost lane, keep to the rightmost lane, "
        "use the rightmost lane, travel in the rightmost lane"
    ),
    "the agent is in the leftmost lane": _each(
        "drive in the leftmost lane, be driving in the leftmost lane, use the leftmost lane, "
        "occupy the leftmost lane, travel in the leftmost lane"
    ),
    "the agent arrives": tuple(
        f"{verb} {goal}" for verb in ("reach", "arrive at", "get to", "arrive to") for goal in _GOALS
    ),
    "the agent stops before the obstacle": tuple(
        f"{verb} {where} the {what}"
        for verb in ("stop", "come to a stop", "come to a standstill", "come to a halt")
        for where in ("before", "behind", "short of")
        for what in ("obstacle", "stationary vehicle", "stopped vehicle", "standing vehicle")
    ),
    "the vehicle ahead brakes": _each(
        "slow down, decelerate, be braking, start braking, start to brake, begin braking, begin to brake, "
        "apply the brakes, apply its brakes, start decelerating, slam on the brakes, hit the brakes, "
        "begin to decelerate, start to decelerate, reduce its speed, slow"
    ),
    "a vehicle cuts in": _each(
        "cut in ahead, cut into the agent's lane, merge ahead, enter the agent's lane, merge into the agent's lane, "
        "change into the agent's lane, move into the agent's lane, pull in ahead, cut into its lane, "
        "cut in ahead in its own lane, merge in ahead, merge in, change lane into the agent's lane, "
        "change lanes into the agent's lane, cut the agent off, cut off the agent, perform a cut-in"
    ),
    "another vehicle is near": _each("be nearby, be close, be near the agent, be close to the agent"),
}

# What the agent does just where the fact does not hold.
OPPOSITES = {
    "the agent collides": _each("avoid a collision, avoid collisions, remain collision-free, stay collision-free"),
    "the agent stops": _each("keep moving"),
    "the agent causes a collision": _each("bear no responsibility for a collision, bear no blame for a collision"),
    "the agent leaves the road": _each(
        "stay on the road, remain on the road, keep to the road, be on the road, stay within the road, "
        "stay within the road boundaries, remain within the road, remain within the road boundaries, keep on the road"
    ),
}
