"""The player of replays, for any page of ours. Its data is an attachment of each test."""

import json
from collections.abc import Mapping
from functools import cache
from importlib.resources import files
from pathlib import Path
from typing import Any, NamedTuple

from jinja2 import Environment, StrictUndefined, Template
from jinja2.utils import htmlsafe_json_dumps
from markupsafe import Markup

from roadworthy.core.wording import percent

REPLAYS = "Data of the replays"  # the attachment's name


class Replays(NamedTuple):
    step: str  # the Then that they violate
    html: Markup


def asset(name: str) -> Markup:
    """One of our own files, as it is."""
    return Markup((files("roadworthy.reporting") / "templates" / name).read_text(encoding="utf-8"))


def player_assets() -> Markup:
    """Once in a page, anywhere."""
    return Markup("<style>{}</style><script>{}</script>").format(asset("player.css"), asset("player.js"))


def replays_of(folder: Path, row_id: str) -> Replays | None:
    """Of one row, from the Allure results in `folder`."""
    try:
        test = json.loads((folder / f"roadworthy-{row_id}-result.json").read_bytes())
        sources = [one["source"] for one in test.get("attachments", ()) if one["name"] == REPLAYS]
        stored = json.loads((folder / Path(sources[0]).name).read_bytes()) if sources else None
    except (OSError, ValueError):
        return None
    return Replays(stored["step"], players_html(stored)) if stored else None


def players_html(stored: Mapping[str, Any]) -> Markup:
    """`stored` has the "replays", and the "kinds" of failure of a "step" if they were counted."""
    return Markup(_template().render({"kinds": (), **stored}))


@cache
def _template() -> Template:
    templates = Environment(autoescape=True, undefined=StrictUndefined, trim_blocks=True, lstrip_blocks=True)
    templates.filters |= {"percent": percent, "json": lambda data: htmlsafe_json_dumps(data, separators=(",", ":"))}
    return templates.from_string(str(asset("player.html")))
