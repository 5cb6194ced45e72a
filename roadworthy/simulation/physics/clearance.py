"""The distance between two vehicles' bodies. Both engines use this one formula."""

from typing import Any

import numpy as np

LENGTH = 5.0  # m, of every vehicle
WIDTH = 2.0  # m


def clearance(dx: Any, dy: Any, cos: Any, sin: Any, other_cos: Any, other_sin: Any) -> Any:
    """To the box, square to the agent, that holds a vehicle at (dx, dy): exact if they are parallel, else less."""
    aligned, askew = np.abs(cos * other_cos + sin * other_sin), np.abs(cos * other_sin - sin * other_cos)
    ahead = np.abs(dx * cos + dy * sin) - (LENGTH + LENGTH * aligned + WIDTH * askew) / 2
    aside = np.abs(dy * cos - dx * sin) - (WIDTH + WIDTH * aligned + LENGTH * askew) / 2
    return np.sqrt(np.maximum(ahead, 0.0) ** 2 + np.maximum(aside, 0.0) ** 2)
