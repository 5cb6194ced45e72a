"""Where a body is, against another and against its lane. Both engines use these formulas."""

from typing import Any

import numpy as np

LENGTH = 5.0  # m, of every vehicle
WIDTH = 2.0  # m


def clearance(
    dx: Any, dy: Any, cos: Any, sin: Any, other_cos: Any, other_sin: Any, length: Any = LENGTH, width: Any = WIDTH
) -> Any:
    """To the box, square to the agent, that holds a body at (dx, dy): exact if they are parallel, else less."""
    aligned, askew = np.abs(cos * other_cos + sin * other_sin), np.abs(cos * other_sin - sin * other_cos)
    ahead = np.abs(dx * cos + dy * sin) - (LENGTH + length * aligned + width * askew) / 2
    aside = np.abs(dy * cos - dx * sin) - (WIDTH + width * aligned + length * askew) / 2
    return np.sqrt(np.maximum(ahead, 0.0) ** 2 + np.maximum(aside, 0.0) ** 2)


def side_entered(offset: float, lane_width: float, cos: float, sin: float, speed: float, before: float) -> int:
    """1 or -1 from when a body heads over its lane's right or left line, for as long as it is over it; else 0.

    `cos` and `sin` are of its heading against the lane's. `before` is what this was a tick ago.
    """
    side = 1 if offset > 0 else -1
    is_over = abs(offset) + (WIDTH * abs(cos) + LENGTH * abs(sin)) / 2 > lane_width / 2
    return side if is_over and (before == side or side * speed * sin > 0) else 0
