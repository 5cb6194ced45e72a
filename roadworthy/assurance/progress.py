"""An agent that hardly moves breaks few constraints, and has not met the traffic that it is accepted for."""

from collections.abc import Iterator, Sequence

from roadworthy.evaluation.summary import Row

CRAWLING = 0.5  # of the traffic's speed, on average over the episodes of one road
_WALKING = 2.0  # m/s, which is crawling whatever the traffic does


def _crawled(row: Row) -> bool:
    traffic = 0 if row.is_staged else row.traffic_speed or 0  # a stage has its own
    return row.mean_speed is not None and row.mean_speed < max(CRAWLING * traffic, _WALKING)


def unjudged_crawling(rows: Sequence[Row]) -> Iterator[str]:
    """Reasons against one agent. On a stage, standing still can be the right answer."""
    judged = [row.road_as_test for row in rows if row.requires_progress]
    for row in rows:
        if _crawled(row) and not row.is_staged and row.road_as_test not in judged:
            yield (
                f"On {row.scope}, it averaged only {row.mean_speed:.1f} m/s where the traffic starts at "
                f"{row.traffic_speed or 0:.1f} m/s, so it may pass by hanging back or standing still. "
                'Say how slow is acceptable there, as in "Then the average speed is at least 3 m/s".'
            )


def little_driving(rows: Sequence[Row], agent: str) -> str:
    """A sentence, or nothing."""
    slow: dict[str, list[float]] = {}
    for row in rows:
        if row.agent == agent and _crawled(row):
            slow.setdefault(row.road, []).append(row.mean_speed or 0.0)
    if not slow:
        return ""
    speeds = " and ".join(f"{min(found):.1f} m/s on {road}" for road, found in slow.items())
    return (
        f"{agent} drove very little: its average speed was as low as {speeds}. "
        "It may pass by hanging back or standing still, without meeting the traffic."
    )
