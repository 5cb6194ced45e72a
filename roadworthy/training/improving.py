"""`roadworthy improve`: training and evaluation in turn, until the feature files pass or the budget ends."""

import hashlib
import io
import secrets
import time
from collections.abc import Sequence
from contextlib import closing, suppress
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

import torch
from rich.console import Console
from stable_baselines3.common.logger import Logger
from stable_baselines3.common.utils import LinearSchedule

from roadworthy.core.errors import RoadworthyError
from roadworthy.core.files import check_writable, file_digest, write_atomically, write_together
from roadworthy.core.sources import Digests
from roadworthy.core.versions import fingerprint
from roadworthy.evaluation.evaluation import Evaluation, unwatched
from roadworthy.evaluation.options import FRESH_SEEDS, Options
from roadworthy.evaluation.plan import Plan, make_plan
from roadworthy.evaluation.result import Result
from roadworthy.language.scenario import Scenario
from roadworthy.monitoring.verdict import Verdict
from roadworthy.monitoring.vocabulary import Vocabulary
from roadworthy.reporting.console import print_findings, print_totals
from roadworthy.reporting.rounds import Round, as_line, as_plot, as_table, describe_round
from roadworthy.reporting.terminal import progress, say
from roadworthy.simulation.crosscheck import check_engine
from roadworthy.simulation.engine import COMPILED
from roadworthy.simulation.engines import make_engine
from roadworthy.training.learner import Learner, TrainingRoad
from roadworthy.training.ppo import new_model, save_agent
from roadworthy.training.recipes import Recipe
from roadworthy.training.seeds import CHOOSING_SEEDS, training_seeds
from roadworthy.training.starting_point import take_weights
from roadworthy.training.vec_env import training_env

ROUNDS = 20  # in a whole budget
LAST_LEARNING_RATE = 0.03  # of the first
LEAST_EPISODES = 8  # on each road in an update


@dataclass(frozen=True)
class TrainingTask:
    scenarios: Sequence[Scenario]
    vocabulary: Vocabulary
    options: Options
    recipe: Recipe
    out: Path
    start: Path | None = None
    minutes: float | None = None
    final_episodes: int | None = None
    whole_budget: bool = False  # go on after a round has passed
    constrained: bool = True
    code: Digests = field(default_factory=dict)  # the user's, under steps/ and named with -D code

    @property
    def work(self) -> Path:
        """Holds the checkpoint while training is under way."""
        return self.out.with_name(f".{self.out.stem}.training")

    @property
    def identity(self) -> str:
        """What a checkpoint must have been made for, to be resumed."""
        scenarios = [
            (one.constraint, {key: stated.value for key, stated in one.setup.items()}) for one in self.scenarios
        ]
        start = self.start and file_digest(self.start)
        training = (self.recipe.road.id, self.recipe.road.changes, self.recipe.hyperparameters, start, self.constrained)
        software = (fingerprint(), self.recipe.road.alterations, sorted(self.code.items()))
        judged_on = (self.options.road, self.options.episodes, self.options.sampled)
        return hashlib.sha256(repr((scenarios, training, judged_on, software)).encode()).hexdigest()


def improve(task: TrainingTask, console: Console) -> bool:
    """Saves the best round's agent, and returns whether it passed on seeds that nothing was chosen by."""
    return _Improvement(task, console).run()


class _Improvement:
    def __init__(self, task: TrainingTask, console: Console) -> None:
        self._task, self._console, self._settings = task, console, task.recipe.hyperparameters
        self._candidate, self._checkpoint = task.work / task.out.name, task.work / "checkpoint.pt"
        self._rounds: list[Round] = []
        self._best: dict[str, Any] = {}
        if task.recipe.road.observation_space.shape is None:
            raise RoadworthyError("Training needs an observation that is one array. Choose another in the recipe.")
        check_writable(task.work)
        self._model = new_model(self._settings, training_env(task.recipe.road, 1, training_seeds(0)))
        self._model.set_logger(Logger(None, []))
        if task.start:
            take_weights(self._model, task.start)

    def run(self) -> bool:
        try:
            learner = self._learner()
        except RoadworthyError:
            self._clear_work(keep_checkpoint=True)
            raise
        self._resume(learner)
        deadline = time.monotonic() + 60 * (self._task.minutes or float("inf"))
        while not self._rounds or not (self._is_done() or time.monotonic() > deadline):
            self._train_round(learner, deadline)
            self._evaluate_round(learner)
        return self._conclude()

    def _learner(self) -> Learner:
        """The first scenario's road gets the recipe's episodes, and any others share as many again."""
        plan = self._plan(self._task.options)
        plan.insist()
        roads: list[TrainingRoad] = []
        episodes = self._settings.n_envs
        for one in plan.runs:
            if one.engine == COMPILED:
                check_engine(one.road)
            engine = make_engine(one.road, one.engine)
            roads.append(
                TrainingRoad(
                    engine,
                    one.constraints,
                    max(episodes // (len(plan.runs) - 1), LEAST_EPISODES) if roads else episodes,
                )
            )
        return Learner(self._model, roads, self._task.vocabulary, self._settings.seed, self._task.constrained)

    def _plan(self, options: Options) -> Plan:
        """For the model as it is now, saved and loaded as any user's would be."""
        save_agent(self._model, self._task.recipe.road, self._candidate, self._settings)
        scenarios = [one.for_any_agent() for one in self._task.scenarios]
        plan = make_plan(scenarios, replace(options, agents=str(self._candidate)), self._task.vocabulary)
        if plan.problems:
            raise plan.problems[0]
        return plan

    def _evaluate(self, options: Options, *, confirm: bool) -> list[Result]:
        plan = self._plan(options)
        with closing(
            Evaluation(options, self._task.vocabulary, progress if confirm else unwatched, replays=confirm)
        ) as evaluation:
            results = [evaluation.result(check) for check in plan.checks]
        if broken := next((result for result in results if result.error), None):
            raise RoadworthyError(broken.error)
        return results

    def _is_done(self) -> bool:
        passed = not self._rounds[-1]["scenarios not passed"] and self._task.constrained and not self._task.whole_budget
        return passed or self._model.num_timesteps >= self._settings.steps

    def _train_round(self, learner: Learner, deadline: float) -> None:
        model, budget, rate = self._model, self._settings.steps, self._settings.learning_rate
        model.lr_schedule = LinearSchedule(rate, rate * LAST_LEARNING_RATE, 1)
        goal = min(model.num_timesteps + max(budget // ROUNDS, 1), budget)
        with progress(f"round {len(self._rounds) + 1}") as report_progress:
            while model.num_timesteps < goal and time.monotonic() < deadline:
                learner.update(model.num_timesteps / budget)
                report_progress("training", min(model.num_timesteps, budget), budget)

    def _evaluate_round(self, learner: Learner) -> None:
        results = self._evaluate(replace(self._task.options, seed=CHOOSING_SEEDS), confirm=False)
        self._rounds.append(describe_round(len(self._rounds) + 1, self._model.num_timesteps, results))
        say(self._console, as_line(self._rounds[-1]))
        if self._chosen == len(self._rounds) - 1:
            self._best = {name: weights.clone() for name, weights in self._model.policy.state_dict().items()}
        state = {"for": self._task.identity, "learner": learner.state(), "rounds": self._rounds, "best": self._best}
        torch.save(state, buffer := io.BytesIO())
        write_atomically(self._checkpoint, buffer.getvalue())

    @property
    def _chosen(self) -> int:
        """The place of the best round, and of the latest among equals. Plain PPO knows only the reward."""
        keys = ("scenarios not passed", "collision rate")
        scores = [
            [row[key] for key in keys] if self._task.constrained else [-row["mean reward"]] for row in self._rounds
        ]
        return min(reversed(range(len(scores))), key=scores.__getitem__)

    def _resume(self, learner: Learner) -> None:
        if not self._checkpoint.exists():
            return
        try:
            state = torch.load(self._checkpoint, weights_only=True)
        except Exception:  # torch raises many kinds for a damaged file
            state = {"for": None}
        if state["for"] != self._task.identity:
            raise RoadworthyError(
                "This holds unfinished training for other features, settings or code. Run that command again, "
                "choose another --out, or delete the folder.",
                str(self._task.work),
            )
        learner.restore(state["learner"])
        self._rounds, self._best = state["rounds"], state["best"]
        say(self._console, f"Resuming after round {len(self._rounds)}.")

    def _conclude(self) -> bool:
        task, chosen = self._task, self._rounds[self._chosen]
        self._model.policy.load_state_dict(self._best)
        self._model.num_timesteps = chosen["steps"]
        episodes = task.final_episodes or task.options.episodes
        options = replace(task.options, seed=secrets.choice(FRESH_SEEDS), episodes=episodes)
        say(self._console, f"\nKeeping round {chosen['round']}. Its verdict, on fresh seeds from {options.seed}:")
        results = self._evaluate(options, confirm=True)
        print_findings(self._console, results)
        print_totals(self._console, results, 0)
        record = {
            "constrained": task.constrained,
            "kept_after_steps": chosen["steps"],
            "started_from": task.start and task.start.name,
        }
        record["final_verdict"] = {
            "seed": options.seed,
            "episodes": results[0].totals.episodes,
            "scenarios": {result.scenario.text.title: result.verdict.value for result in results},
        }
        save_agent(self._model, task.recipe.road, task.out, self._settings, **record)
        table, plot = (task.out.with_name(f"{task.out.stem}-rounds{suffix}") for suffix in (".csv", ".png"))
        write_together({table: as_table(self._rounds), plot: as_plot(self._rounds, self._chosen)})
        self._clear_work(keep_checkpoint=False)
        say(self._console, f"Saved {task.out} with its card, and the rounds in {table} and {plot}.")
        return all(result.verdict is Verdict.PASSED for result in results)

    def _clear_work(self, *, keep_checkpoint: bool) -> None:
        for path in (
            self._candidate,
            self._candidate.with_suffix(".yaml"),
            *[self._checkpoint] * (not keep_checkpoint),
        ):
            path.unlink(missing_ok=True)
        with suppress(OSError):
            self._task.work.rmdir()
