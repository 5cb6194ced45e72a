"""`roadworthy replay`: an episode on highway-env from its seed and actions, as a GIF or in a window."""

import json
import os
import sys
from collections.abc import Sequence
from dataclasses import replace
from itertools import cycle
from pathlib import Path
from typing import Any

import numpy as np
from gymnasium import spaces
from PIL.Image import Image
from pydantic import TypeAdapter

from roadworthy.core.domain import Domain
from roadworthy.core.errors import RoadworthyError
from roadworthy.core.files import write_atomically
from roadworthy.core.stage import Stage
from roadworthy.core.surroundings import ACCELERATION_LIMITS
from roadworthy.core.trace import ActionLog
from roadworthy.language.grammar import Grammar
from roadworthy.language.scenarios.reader import understand
from roadworthy.language.scenarios.texts import ScenarioText, StepText
from roadworthy.monitoring.terms.standard import STANDARD
from roadworthy.reporting.animation import LAST_FRAME_MS, Marks, as_gif, other_vehicle, pictures
from roadworthy.simulation.engine import HIGHWAY_ENV
from roadworthy.simulation.film import film
from roadworthy.simulation.roads.road import Road, make_road
from roadworthy.simulation.roads.settings import check_settings


def read_road(road_id: str, settings: str, stage: str | None, givens: Sequence[str], driver_model: bool) -> Road:
    try:
        stated, staged = dict(json.loads(settings)), TypeAdapter(Stage).validate_json(stage) if stage else None
    except (ValueError, TypeError):
        raise RoadworthyError("--settings or --stage is not whole. Copy the command from the report.") from None
    road = make_road(road_id, check_settings(road_id, stated), staged, _domain(givens))
    # The actions say how long it is, so nothing may end it sooner than any run would have.
    road = replace(road, max_decisions=max(road.max_decisions, road.at_full_length().max_decisions))
    return road.with_driver_model() if driver_model else road


def _domain(givens: Sequence[str]) -> Domain:
    steps = tuple(StepText("given", text, line) for line, text in enumerate(givens, 1))
    scenario = understand(ScenarioText("--given", 0, "", "", "", (), steps), Grammar(STANDARD))
    if scenario.problems[:-1]:  # the last is that there is no Then
        raise scenario.problems[0]
    if scenario.trigger_steps or any(topic != "fault" for topic, _ in scenario.setup):
        raise RoadworthyError("This takes only faults and traffic behind. Copy the command from the report.", "--given")
    return scenario.domain


def read_actions(text: str, road: Road) -> list[Any]:
    """Commas stand between decisions, and colons between the parts of a continuous action."""
    space = spaces.Discrete(len(road.commands) * len(ACCELERATION_LIMITS)) if road.commands else road.action_space
    try:
        if isinstance(space, spaces.Discrete):
            actions: list[Any] = [int(word) for word in text.split(",")]
        else:
            actions = [np.array(word.split(":"), space.dtype) for word in text.split(",")]
        if all(space.contains(action) or np.shape(action) == space.shape != () for action in actions):
            return actions
    except (ValueError, OverflowError):
        pass
    raise RoadworthyError(f"These are not actions in {space}. Copy the command from the report.", "--actions")


def show_replay(road: Road, seed: int, actions: list[Any], violation_at: float | None, gif: Path | None) -> str:
    """Shows or saves it, and says how it ended."""
    if gif is None and sys.platform == "linux" and not os.environ.keys() & {"DISPLAY", "WAYLAND_DISPLAY"}:
        raise RoadworthyError("There is no screen to open a window on. Save the replay with --gif FILE.")
    shot = film(road, HIGHWAY_ENV, seed, ActionLog(tuple(actions)))
    trace, end = shot.trace, len(shot.frames) - 1
    last = end if violation_at is None else min(round(violation_at / trace.tick_seconds), end)
    marks = Marks(0, last, violation_at is not None, other_vehicle(shot, last))
    if gif:
        write_atomically(gif, as_gif(shot, marks))
    else:
        _show(*pictures(shot, marks))
    ending = "the agent collides at" if trace.collided[0] else "there is no collision up to"
    told = f"On highway-env, seed {seed}: {ending} {end * trace.tick_seconds:.2f} s."
    return f"{told} Saved {gif}." if gif else told


def _show(frames: list[Image], pause: int) -> None:
    """Plays in a loop until the window is closed."""
    import pygame

    pygame.display.init()
    window = pygame.display.set_mode(frames[0].size)
    pygame.display.set_caption("Roadworthy replay")
    for frame in cycle(frames):
        window.blit(pygame.image.frombytes(frame.convert("RGB").tobytes(), frame.size, "RGB"), (0, 0))
        pygame.display.flip()
        pygame.time.wait(LAST_FRAME_MS if frame is frames[-1] else pause)
        if any(event.type in (pygame.QUIT, pygame.KEYDOWN) for event in pygame.event.get()):
            break
    pygame.display.quit()
