"""A film as pictures from above, with the agent, the other vehicle and the violating moment marked."""

import io
import math
from collections.abc import Iterator, Sequence
from functools import cache
from pathlib import Path
from typing import Any, NamedTuple

import matplotlib
import numpy as np
from PIL import Image, ImageColor, ImageDraw, ImageFont

from roadworthy.core.arrays import Floats
from roadworthy.core.surroundings import ACCELERATION_LIMITS
from roadworthy.core.trace import COMMAND_WORDS, Command
from roadworthy.reporting.colours import AGENT, INK, OTHER, TRAFFIC, VIOLATION
from roadworthy.simulation.film import Film, agent_place
from roadworthy.simulation.physics.clearance import LENGTH, WIDTH, clearance

PIXELS_PER_METRE = 8
PICTURE_WIDTH = 800
MOST_FRAMES = 120
LAST_FRAME_MS = 2_000

_CAPTION, _MARGIN = 26, 5.0  # px above and below the road; m beside it
_TALLEST = 420  # px
_DASH = 4.33  # m from one dash to the next, as highway-env draws them
_STRIPED = 1
_GROUND, _ROAD, _LINE, _WHITE = "#e9ede4", "#565d66", "#d8dce0", "#ffffff"
_PALETTE = (_GROUND, _ROAD, _LINE, _WHITE, INK, AGENT, OTHER, TRAFFIC, VIOLATION)


class Detail(NamedTuple):
    pixels_per_metre: float
    most_frames: int


FULL = Detail(PIXELS_PER_METRE, MOST_FRAMES)
SMALL = Detail(5, 14)  # for a report, which holds one for each test


class Marks(NamedTuple):
    first: int  # the tick to start from
    last: int
    violated: bool  # on the last tick
    other: int | None  # the identity of the other vehicle


def other_vehicle(film: Film, tick: int) -> int | None:
    """The one nearest to the agent on that tick, body to body."""
    frame = film.frames[tick]
    agent = agent_place(frame)
    x, y, cos, sin = frame.x - frame.x[agent], frame.y - frame.y[agent], np.cos(frame.heading), np.sin(frame.heading)
    distances = np.array(clearance(x, y, cos[agent], sin[agent], cos, sin))
    distances[agent] = np.inf
    return int(frame.identity[distances.argmin()]) if len(distances) > 1 else None


def meta_action_in_words(commands: Sequence[Command], action: int) -> str:
    """With a shield's limit on the acceleration, if it has one."""
    level, command = divmod(action, len(commands))
    limit = f", at most {ACCELERATION_LIMITS[level]:g} m/s²" if level else ""
    return COMMAND_WORDS[commands[command]] + limit


def pictures(film: Film, marks: Marks, detail: Detail = FULL) -> tuple[list[Image.Image], int]:
    """The pictures, and the milliseconds between them."""
    step = max(1, math.ceil((marks.last - marks.first) / detail.most_frames))
    painter = _Painter(film, marks, detail.pixels_per_metre)
    frames = [painter.paint(tick) for tick in range(marks.last, marks.first - 1, -step)][::-1]
    return frames, max(20, round(step * film.trace.tick_seconds * 1000))


def as_gif(film: Film, marks: Marks, detail: Detail = FULL) -> bytes:
    (first, *rest), pause = pictures(film, marks, detail)
    buffer, durations = io.BytesIO(), [pause] * len(rest) + [LAST_FRAME_MS]
    first.save(
        buffer, "GIF", save_all=True, append_images=rest, duration=durations if rest else pause, loop=0, optimize=True
    )
    return buffer.getvalue()


@cache
def _font() -> ImageFont.FreeTypeFont:
    """Pillow's own has no ², and is ragged in a picture with a palette."""
    return ImageFont.truetype(Path(matplotlib.get_data_path(), "fonts", "ttf", "DejaVuSans.ttf"), 12)


class _Painter:
    def __init__(self, film: Film, marks: Marks, scale: float) -> None:
        self._scale, self._width = scale, round(PICTURE_WIDTH * scale / PIXELS_PER_METRE)
        tallest = round(_TALLEST * scale / PIXELS_PER_METRE)
        self._film, self._marks, self._font = film, marks, _font()
        self._path = film.agent_path()
        shown = self._path[marks.first : marks.last + 1]
        lanes = [Strip(lane, shown) for lane in film.scenery.network.lanes_list()]
        self._strips = [strip for strip in lanes if len(strip.along) > 1]
        sideways = np.concatenate([shown[:, 1], *(edge[:, 1] for strip in self._strips for edge in strip.edges)])
        low, high = sideways.min() - _MARGIN, sideways.max() + _MARGIN
        self._height = min(round((high - low) * scale), tallest)
        # A narrow road stays in place, and the view follows the agent only along it.
        self._middle = (low + high) / 2 if self._height < tallest else None

    def paint(self, tick: int) -> Image.Image:
        image = Image.new("P", (self._width, self._height + 2 * _CAPTION), _PALETTE.index(_GROUND))
        image.putpalette([channel for colour in _PALETTE for channel in ImageColor.getrgb(colour)])
        draw, (x, y) = ImageDraw.Draw(image), self._path[tick]
        centre = np.array([x, y if self._middle is None else self._middle])
        anchor = np.array([self._width * (0.5 if self._middle is None else 0.35), _CAPTION + self._height / 2])

        def pixels(points: Any) -> list[float]:
            return ((np.asarray(points) - centre) * self._scale + anchor).ravel().tolist()  # type: ignore[no-any-return]

        for strip in self._strips:
            draw.polygon(pixels(np.vstack([strip.edges[0], strip.edges[1][::-1]])), _PALETTE.index(_ROAD))
        for line in (line for strip in self._strips for line in strip.lines(centre)):
            draw.line(pixels(line), _PALETTE.index(_LINE), 2)
        for thing in self._film.scenery.objects:
            fill = _PALETTE.index(INK) if thing.solid else None
            draw.polygon(pixels(thing.polygon()), fill, _PALETTE.index(_LINE))
        frame = self._film.frames[tick]
        for identity, *pose in zip(frame.identity, frame.x, frame.y, frame.heading, strict=True):
            if abs(pose[0] - x) < PICTURE_WIDTH / PIXELS_PER_METRE:
                colour = AGENT if identity == frame.agent else OTHER if identity == self._marks.other else TRAFFIC
                draw.polygon(pixels(_body(*pose)), _PALETTE.index(colour), _PALETTE.index(_WHITE))
        violating = self._marks.violated and tick == self._marks.last
        if violating:
            draw.ellipse(pixels([(x - 5, y - 5), (x + 5, y + 5)]), outline=_PALETTE.index(VIOLATION), width=3)
        self._caption(draw, tick, violating)
        return image

    def _caption(self, draw: ImageDraw.ImageDraw, tick: int, violating: bool) -> None:
        trace, bottom = self._film.trace, self._height + _CAPTION
        words = [f"{tick * trace.tick_seconds:.1f} s", f"{trace.speed[0, tick]:.1f} m/s"]
        if trace.commands is not None and tick:
            decision = (tick - 1) // trace.ticks_per_decision
            words.append(COMMAND_WORDS[trace.commands[0, decision]])
            if self._film.lost[decision]:
                words[-1] = f"LOST: {words[-1]}"
            elif trace.intervened[0, decision]:
                applied = int(trace.actions[0, decision])
                words[-1] = f"SHIELD: {meta_action_in_words(self._film.road.commands, applied)}"
        if violating:
            words.append("VIOLATION")
        if trace.collided[0] and tick == trace.last_tick[0]:
            words.append("collision")
        draw.rectangle((0, 0, PICTURE_WIDTH, _CAPTION), _PALETTE.index(VIOLATION if violating else INK))
        draw.text((8, 6), "   ".join(words), _PALETTE.index(_WHITE), self._font)
        draw.rectangle((0, bottom, PICTURE_WIDTH, bottom + _CAPTION), _PALETTE.index(_WHITE))
        for left, (name, colour) in zip(
            (8, 110, 270), (("agent", AGENT), ("other vehicle", OTHER), ("traffic", TRAFFIC)), strict=True
        ):
            draw.rectangle((left, bottom + 8, left + 22, bottom + 18), _PALETTE.index(colour))
            draw.text((left + 28, bottom + 6), name, _PALETTE.index(INK), self._font)


class Strip:
    """The part of a lane that comes into view."""

    def __init__(self, lane: Any, path: Floats) -> None:
        reach = PICTURE_WIDTH / PIXELS_PER_METRE
        low, high = 0.0, float(lane.length)
        if lane.length > 5 * reach:
            passed = [lane.local_coordinates(point)[0] for point in path]
            low, high = max(min(passed) - reach, 0) // _DASH * _DASH, min(max(passed) + reach, high)
        self.along = np.append(np.arange(low, high, _DASH / 2), high) if low < high else np.zeros(0)
        self.edges = [np.array([lane.position(s, side * lane.width_at(s) / 2) for s in self.along]) for side in (-1, 1)]
        self.styles = lane.line_types

    def lines(self, centre: Floats) -> Iterator[Floats]:
        for edge, style in zip(self.edges, self.styles, strict=True):
            if style == _STRIPED:
                near = np.flatnonzero(np.abs(edge[:-1:2] - centre).max(axis=1) < PICTURE_WIDTH / PIXELS_PER_METRE)
                yield from (edge[2 * dash : 2 * dash + 2] for dash in near)
            elif style:
                yield edge


def _body(x: float, y: float, heading: float) -> Floats:
    """With a pointed nose, to show which way it faces."""
    half_length, half_width = LENGTH / 2, WIDTH / 2
    side = np.array(
        [-half_length + 1j * half_width, 0.75 * half_length + 1j * half_width, half_length + 0.5j * half_width]
    )
    outline = complex(x, y) + np.concatenate([side, side[::-1].conj()]) * np.exp(1j * heading)
    return np.column_stack([outline.real, outline.imag])
