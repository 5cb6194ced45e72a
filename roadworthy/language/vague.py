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
    r"\bspeed.* off by": "Given a speed error of 0.5 m/s",
    r"\bnoisy\b| (?:off|wrong) by": "Given a position error of 0.5 m",
    r"\b(?:ghost|phantom|false.positive)": "Given a ghost vehicle appears once per 60 s, for 1 s",
    r"\b(?:median|percentile)\b": "Then the time headway is at least 1 s 95% of the time",
    r"aggressive (?:drivers|traffic|vehicles)|(?:drivers|traffic|vehicles) \w+ aggressive": _DRIVERS.format(
        "Aggressive"
    ),
    r"defensive (?:drivers|traffic|vehicles)|(?:drivers|traffic|vehicles) \w+ defensive": _DRIVERS.format("Defensive"),
    r"\btailgat": "Then the time headway is at least 1 s",
    r"(?:ahead|vehicle) (?:brakes|decelerates) (?:hard|harsh|sharp|sudden|abrupt|heavi)": (
        "When the vehicle ahead brakes at 4 m/s² or more"
    ),
    r"(?:hard|harsh|sharp|sudden|abrupt|heavy|emergency) brak|brakes? (?:hard\b|harsh|sharp|sudden|abrupt|heavi)": (
        "Then the deceleration is at most 4 m/s²"
    ),
    r"smooth|comfortabl": "Then the jerk is at most 5 m/s³",
    r"lateral (?:distance|gap|clearance|separation)": "Then the clearance is at least 0.5 m",
    r"\b(?:truck|lorry|bus|van|motorcycle|motorbike)\b": "Given a vehicle 80 m ahead at 60 km/h",
    r"speed limit (?:is|of) \d": "Then the speed is at most 100 km/h",
    r"(?:covers?|travels?|drives?) .*\d+ ?k?m (?:with)?in \d": "Then the average speed is at least 20 m/s",
    r"\bmtbf\b|between failures": "Then the mean time between collisions is at least 10 hours",
    r"brak\w+ .*(?:degraded|reduced|weak)": "Given the road friction is 0.4",
    r"\bframes\b": "Given vehicles are missed 10% of the time",
}


def exact_step(text: str) -> str | None:
    return next((step for pattern, step in _STEPS.items() if re.search(pattern, plain(text))), None)
