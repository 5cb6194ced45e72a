"""What a scenario can say of a shield, and what the shield assumes of the traffic."""

from roadworthy.core.units import Dimension
from roadworthy.monitoring.signals import by_tick
from roadworthy.monitoring.vocabulary import Fact, Kind, Needs, Parameter

INTERVENES = Fact(
    "the shield",
    "intervene",
    "",
    Kind.CHOICE,
    "it changed the agent's action or limited its acceleration; only for an agent with +shield",
    lambda s: by_tick(s.trace.intervened, s.trace.ticks_per_decision),
    needs=Needs.SHIELD,
)

# In the order of the fields of the shield's Assumptions.
SHIELD_PARAMETERS = (
    Parameter("the shield's own braking", Dimension.ACCELERATION, "with which the shield plans to stop", 7.5),
    Parameter("the shield's leader braking", Dimension.ACCELERATION, "the hardest that it expects ahead", 6.0),
    Parameter("the shield's follower braking", Dimension.ACCELERATION, "the most that a lane change may force", 3.0),
    Parameter("the shield's follower response", Dimension.TIME, "before that follower brakes", 0.5, may_be_zero=True),
    Parameter("the shield's margin", Dimension.LENGTH, "the gap that it keeps at the worst", 1.5, may_be_zero=True),
    Parameter(
        "the shield's reaction delay",
        Dimension.TIME,
        "of the sensors and actuators together, for which it allows",
        0.0,
        may_be_zero=True,
    ),
    Parameter("the shield's passing speed", Dimension.SPEED, "by which it may outrun a vehicle in the next lane", 12.0),
)
ASSUMED = tuple(parameter.name for parameter in SHIELD_PARAMETERS)
