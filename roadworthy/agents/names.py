"""Names of agents with a meaning of their own. Reports read them without loading a simulator."""

SHIELD = "+shield"
DRIVER_MODEL = "idm"
BASELINES = {
    "always-idle": "keeps its lane and its target speed",
    "always-brake": "slows to the lowest target speed",
    "random": "takes any action with equal chance, drawn from the episode's seed",
    DRIVER_MODEL: "drives like the traffic, by highway-env's IDM and MOBIL",
}


def is_baseline(name: str) -> bool:
    """Behind a shield too."""
    return name.removesuffix(SHIELD) in BASELINES


def baseline_in_words(name: str) -> str:
    return BASELINES[name.removesuffix(SHIELD)] + (", behind a shield" if name.endswith(SHIELD) else "")
