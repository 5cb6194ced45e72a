"""The SVG of a test's plots."""

from xml.etree import ElementTree

import numpy as np

from roadworthy.reporting.charts import LEFT, RIGHT, Panel, as_svg
from tests.browser import HOSTILE


def test_a_line_is_broken_where_there_is_no_value_and_a_level_keeps_its_ends():
    panel = Panel("", (0, 6), (0, 10), {}, height=100)
    panel.plot("value", np.arange(7.0), np.array([0, 0, 0, 10, np.inf, np.nan, 5]))
    assert panel.lines == [("value", f"M{LEFT}.0 94.0h0L320.0 94.0L435.0 6.0M{RIGHT}.0 50.0h0")]


def test_close_ticks_are_told_apart_and_a_title_stays_text():
    svg = ElementTree.fromstring(as_svg([Panel.around(HOSTILE, (0, 1), [25.0, 25.02])]))
    texts = [one.text for one in svg.findall(".//{*}text")]
    assert texts == [HOSTILE, "25", "25.01", "25.02"]
