"""Replays that play in a page."""

from pathlib import Path

from markupsafe import Markup


def player_assets() -> Markup:
    return Markup()


def replays_html(folder: Path, row_id: str) -> Markup:
    return Markup()
