"""The tags of a scenario. In the rows of an Outline behave drops characters such as "/", which mangles a link."""

import re
from typing import Any

from behave.model import ScenarioOutline, ScenarioOutlineBuilder, Tag


def tags_as_written(scenario: Any) -> set[str]:
    """With those that it inherits, and with the placeholders of an Outline's tags filled in."""
    outline = scenario.parent
    if not isinstance(outline, ScenarioOutline):
        return set(map(str, scenario.effective_tags))
    examples, row = next(
        (examples, row) for examples in outline.examples for row in examples.table or [] if row.line == scenario.line
    )
    own = {_filled_in(str(tag), examples, row) for tag in [*outline.tags, *examples.tags]}
    return set(map(str, outline.effective_tags)) | set(filter(None, own))


def _filled_in(tag: str, examples: Any, row: Any) -> str | None:
    """None if a placeholder names no column: behave drops such a tag."""
    if not ScenarioOutlineBuilder.is_parametrized_tag(tag):
        return tag
    places = {
        "examples.name": examples.name,
        "examples.index": str(examples.index),
        "row.index": str(row.index),
        "row.id": row.id,
    }
    tag = ScenarioOutlineBuilder.render_template(tag, row, places)
    if ScenarioOutlineBuilder.is_parametrized_tag(tag):
        return None
    return re.sub(r"\s", "_", tag) if tag.startswith("allure.") else str(Tag.make_name(tag, unescape=True))
