"""Messages name a setting as behave takes it, `-D road=card`. In Python it is a keyword, `road="card"`."""

import re
from collections.abc import Iterator
from contextlib import contextmanager

from roadworthy.core.errors import Problems, RoadworthyError

_SETTING = re.compile(r"(?<!\S)-D (\w+)(?:=(\S*[^\s.,;:]))?")


def with_keywords(text: str) -> str:
    return _SETTING.sub(_keyword, text)


def _keyword(match: re.Match[str]) -> str:
    name, value = "agent" if match[1] == "agents" else match[1], match[2] or ""
    return f'{name}="{value}"' if value and not value.isdigit() else f"{name}={value}"


@contextmanager
def errors_with_keywords() -> Iterator[None]:
    try:
        yield
    except RoadworthyError as error:
        for one in (error, *(error.problems if isinstance(error, Problems) else ())):
            one.message, one.where = with_keywords(one.message), with_keywords(one.where)
        raise
