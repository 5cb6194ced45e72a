"""The look that all plots share."""

import io
import warnings
from collections.abc import Iterator
from contextlib import contextmanager

from matplotlib import rc_context
from matplotlib.figure import Figure

AGENT, OTHER, TRAFFIC = "#1f6fd0", "#f08c00", "#9aa3ad"
VIOLATION, FINE, INK = "#d62f2f", "#2e9e5b", "#22272e"
SERIES = (AGENT, OTHER, FINE, "#8250df", TRAFFIC)


@contextmanager
def plotting() -> Iterator[None]:
    """Users' text stays text: a $ in a name starts no formula."""
    settings = {"text.parse_math": False, "font.size": 9, "axes.spines.top": False, "axes.spines.right": False}
    with rc_context(settings | {"legend.frameon": False}), warnings.catch_warnings():  # type: ignore[arg-type]
        warnings.filterwarnings("ignore", "Glyph .* missing")
        yield


def as_png(figure: Figure) -> bytes:
    buffer = io.BytesIO()
    figure.savefig(buffer, format="png", dpi=100, metadata={"Software": None})
    return buffer.getvalue()
