"""Names of agents with a meaning of their own. Reports read them without loading a simulator."""

SHIELD = "+shield"
DRIVER_MODEL = "idm"
BASELINES = {
    "always-idle": "keeps its lane and its target speed",
    "always-brake": "slows to the lowest target speed",
    "random": "takes any action with equal chance, drawn from the episode's seed",
    DRIVER_MODEL: "drives like the traffic, by highway-env's IDM and MOBIL",
}
