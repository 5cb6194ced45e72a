"""Trains several agents, one to a core, with a progress bar for each."""

from collections.abc import Sequence
from concurrent.futures import wait
from contextlib import closing
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
from rich.console import Console
from rich.progress import MofNCompleteColumn, Progress

from roadworthy.core.errors import RoadworthyError
from roadworthy.core.files import check_writable
from roadworthy.evaluation.running.workers import Workers
from roadworthy.simulation.compiled.coverage import uncovered
from roadworthy.simulation.crosscheck import check_engine
from roadworthy.training.ppo import train
from roadworthy.training.recipes import Recipe


def refuse_to_overwrite(model: Path) -> None:
    for path in (model, model.with_suffix(".yaml")):
        if path.exists():
            raise RoadworthyError("The file exists. Choose another place with --out, or pass --overwrite.", str(path))


def train_all(recipes: Sequence[Recipe], folder: Path, workers: int, console: Console) -> None:
    check_writable(folder)
    if not uncovered(recipes[0].road):
        check_engine(recipes[0].road)
    bars = Progress(*Progress.get_default_columns(), MofNCompleteColumn(), console=console, auto_refresh=False)
    with TemporaryDirectory() as scratch, closing(Workers(min(workers, len(recipes)))) as pool, bars:
        counters = Path(scratch) / "steps"
        steps = np.memmap(counters, np.int64, "w+", shape=len(recipes))
        tasks = [bars.add_task(recipe.name, total=recipe.hyperparameters.steps) for recipe in recipes]
        running = {pool.submit(_train, recipe, folder, counters, place) for place, recipe in enumerate(recipes)}
        while running:
            finished, running = wait(running, timeout=0.2)
            for task, recipe, done in zip(tasks, recipes, steps, strict=True):
                bars.update(task, completed=min(int(done), recipe.hyperparameters.steps))
            bars.refresh()
            for future in finished:
                console.print(f"Saved {future.result()}")


def _train(recipe: Recipe, folder: Path, counters: Path, place: int) -> Path:
    steps = np.memmap(counters, np.int64, "r+")
    return train(recipe, folder, lambda done: steps.put(place, done))
