"""An agent that hardly moves breaks few constraints, so its acceptance says when it did."""

from collections.abc import Sequence

from roadworthy.evaluation.summary import Row

CRAWLING = 2.0  # m/s, on average over the episodes of one road


def little_driving(rows: Sequence[Row], agent: str) -> str:
    """A sentence, or nothing."""
    slow: dict[str, list[float]] = {}
    for row in rows:
        if row.agent == agent and row.mean_speed is not None and row.mean_speed < CRAWLING:
            slow.setdefault(row.road, []).append(row.mean_speed)
    if not slow:
        return ""
    speeds = " and ".join(f"{min(found):.1f} m/s on {road}" for road, found in slow.items())
    return (
        f"{agent} drove very little: its average speed was as low as {speeds}. "
        "It may pass by standing still, without meeting the traffic."
    )
