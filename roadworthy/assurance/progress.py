"""An agent that hardly moves breaks few constraints, and has not met the traffic that it is accepted for."""

from collections.abc import Iterator, Sequence

from roadworthy.evaluation.summary import Row

CRAWLING = 2.0  # m/s, on average over the episodes of one road


def _crawled(row: Row) -> bool:
    return row.mean_speed is not None and row.mean_speed < CRAWLING


def unjudged_crawling(rows: Sequence[Row]) -> Iterator[str]:
    """Reasons against one agent. On a stage, standing still can be the right answer."""
    judged = [row.road_as_test for row in rows if row.requires_progress]
    for row in rows:
        if _crawled(row) and not row.is_staged and row.road_as_test not in judged:
            yield (
                f"On {row.scope}, it averaged only {row.mean_speed:.1f} m/s, so it may pass by standing still. "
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
        "It may pass by standing still, without meeting the traffic."
    )
