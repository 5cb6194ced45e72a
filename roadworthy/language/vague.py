"""Words that name no number, each with a step that does."""

import re

from roadworthy.language.setup_text import plain

_DRIVERS = 'Given the road settings:" with the row "| other_vehicles_type | highway_env.vehicle.behavior.{}Vehicle |'
_STEPS = {
    r"\b(?:dense|heavy|congested|busy)\b.*traffic|traffic is (?:dense|heavy|congested)|rush hour": (
        "Given a traffic density of 1.5"
    ),
    r"\b(?:light|sparse) traffic|traffic is (?:light|sparse)": "Given a traffic density of 0.5",
    r"\b(?:wet|rain|rains|raining|rainy|slippery)\b": "Given the road friction is 0.6",
    r"\b(?:snow|snowy|snowing)\b": "Given the road friction is 0.3",
    r"\b(?:ice|icy)\b": "Given the road friction is 0.1",
    r"\b(?:fog|foggy|(?:poor|low) visibility)\b": "Given a sensor range of 50 m",
    r"\bnoisy\b": "Given a position error of 0.5 m",
    r"aggressive (?:drivers|traffic|vehicles)|(?:drivers|traffic|vehicles) \w+ aggressive": _DRIVERS.format(
        "Aggressive"
    ),
    r"defensive (?:drivers|traffic|vehicles)|(?:drivers|traffic|vehicles) \w+ defensive": _DRIVERS.format("Defensive"),
    r"\btailgat": "Then the time headway is at least 1 s",
    r"\bframes\b": "Given vehicles are missed 10% of the time",
}


def exact_step(text: str) -> str | None:
    return next((step for pattern, step in _STEPS.items() if re.search(pattern, plain(text))), None)
