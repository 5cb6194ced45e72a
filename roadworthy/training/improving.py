"""`roadworthy improve`: training and evaluation in turn, until the feature files pass or the budget ends."""

import hashlib
import io
import math
import time
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import asdict, dataclass, replace
from pathlib import Path
from typing import Any

import torch
from stable_baselines3.common.logger import Logger
from stable_baselines3.common.utils import LinearSchedule

from roadworthy.agents.agent import load_agent
from roadworthy.core.constraint import Requirement
from roadworthy.core.errors import RoadworthyError
from roadworthy.core.files import check_writable, file_digest, write_atomically
from roadworthy.core.sources import digests, with_imports
from roadworthy.core.versions import fingerprint
from roadworthy.evaluation.options import Options
from roadworthy.evaluation.planning.plan import Plan, make_plan
from roadworthy.evaluation.results.result import Result
from roadworthy.evaluation.running.evaluation import Evaluation, Watcher, unwatched
from roadworthy.language.features.project import Features
from roadworthy.monitoring.verdict import Verdict
from roadworthy.simulation.crosscheck import check_engine
from roadworthy.simulation.engine import COMPILED
from roadworthy.simulation.engines import make_engine
from roadworthy.training.learner import Learner, TrainingRoad
from roadworthy.training.ppo import new_model, save_agent
from roadworthy.training.recipes import Recipe
from roadworthy.training.rounds import Round, describe_round
from roadworthy.training.seeds import CHOOSING_SEEDS, training_seeds
from roadworthy.training.starting_point import recipe_from, take_weights
from roadworthy.training.unsafe_actions import can_look_ahead
from roadworthy.training.vec_env import training_env

ROUNDS = 10  # in a whole budget
SCREENING_EPISODES = 1_000  # after a round; only one in which nothing fails is evaluated in full
STAGE_SHARE = 1 / 8  # of the recipe's episodes, for each staged situation
LAST_LEARNING_RATE = 0.03  # of the first
LEAST_EPISODES = 8  # on each road in an update


@dataclass(frozen=True)
class TrainingTask:
    features: Features
    options: Options
    recipe: Recipe
    out: Path
    start: Path | None = None
    minutes: float | None = None
    final_episodes: int | None = None
    whole_budget: bool = False  # go on after a round has passed
    constrained: bool = True

    @property
    def work(self) -> Path:
        """Holds the checkpoint while training is under way."""
        return self.out.with_name(f".{self.out.stem}.training")

    @property
    def identity(self) -> str:
        """What a checkpoint must have been made for, to be resumed."""
        scenarios = [
            (one.constraint, {key: stated.value for key, stated in one.setup.items()})
            for one in self.features.scenarios
        ]
        start = self.start and file_digest(self.start)
        training = (self.recipe.road.id, self.recipe.road.changes, self.recipe.hyperparameters, start, self.constrained)
        code = digests(self.features.code | with_imports(self.options.code.files()))
        software = (fingerprint(), self.recipe.road.alterations, sorted(code.items()))
        judged_on = (self.options.road, self.options.episodes, self.options.sampled)
        return hashlib.sha256(repr((scenarios, training, judged_on, software)).encode()).hexdigest()


def _is_flawless_enough(results: Sequence[Result]) -> bool:
    """Whether every estimate is within its limit, so that more episodes may well pass it."""
    for result in results:
        for then, finding in zip(result.scenario.constraint.thens, result.findings, strict=True):
            limit = then.tolerance.rate if isinstance(then, Requirement) and then.tolerance else math.inf
            if finding.verdict is Verdict.FAILED or finding.estimate > limit:
                return False
    return True


def _episodes_by_road(plan: Plan, episodes: int) -> list[int]:
    """Roads with random traffic share the recipe's episodes, and one with ranges counts twice. Stages come on top."""
    weights = [0 if run.road.stage else 2 if run.road.space.ranges else 1 for run in plan.runs]
    stages = min(STAGE_SHARE, 1 / max(weights.count(0), 1)) if any(weights) else 1 / len(weights)
    return [max(int(episodes * (weight / sum(weights) if weight else stages)), LEAST_EPISODES) for weight in weights]


class Improvement:
    """Go through `train()`, then `conclude()`, and `clear_work()` once all is saved."""

    def __init__(self, task: TrainingTask, watch: Watcher = unwatched) -> None:
        task.options.code.load()
        if task.start:
            task = replace(task, recipe=recipe_from(task.start, task.recipe))
        self._task, self._watch, self._settings = task, watch, task.recipe.hyperparameters
        self._identity = task.identity
        self._candidate, self._checkpoint = task.work / task.out.name, task.work / "checkpoint.pt"
        self.rounds: list[Round] = []
        self._best: dict[str, Any] = {}
        if task.recipe.road.observation_space.shape is None:
            raise RoadworthyError("Training needs an observation that is one array. Choose another in the recipe.")
        check_writable(task.work)
        self._model = new_model(self._settings, training_env(task.recipe.road, 1, training_seeds(0)))
        self._model.set_logger(Logger(None, []))
        if task.start:
            take_weights(self._model, task.start)
        try:
            self._learner = self._new_learner()
        except RoadworthyError:
            self.clear_work(keep_checkpoint=True)
            raise
        self._resume()

    def train(self) -> Iterator[Round]:
        deadline = time.monotonic() + 60 * (self._task.minutes or float("inf"))
        while not self.rounds or not (self._is_done() or time.monotonic() > deadline):
            self._train_round(deadline)
            self._evaluate_round()
            yield self.rounds[-1]

    def _new_learner(self) -> Learner:
        plan, roads = self._plan(self._task.options), []
        coef = self._settings.look_ahead_coef if self._task.constrained else 0.0
        for run, episodes in zip(plan.runs, _episodes_by_road(plan, self._settings.n_envs), strict=True):
            if run.engine == COMPILED:
                check_engine(run.road)
            road = replace(run.road, guarded=bool(coef) and can_look_ahead(run.road))
            roads.append(TrainingRoad(make_engine(road, run.engine), run.constraints, episodes))
        seed, share = self._settings.seed, self._settings.progress_share
        return Learner(self._model, roads, plan.vocabulary, seed, self._task.constrained, coef, share)

    def _plan(self, options: Options) -> Plan:
        """For the model as it is now, saved and loaded as any user's would be."""
        save_agent(self._model, self._task.recipe.road, self._candidate, self._settings)
        features, agent = self._task.features, load_agent(self._candidate, self._task.out.stem)
        plan = make_plan(features.scenarios, options.but(episode_table=None), features.vocabulary, [agent])
        plan.insist()
        return plan

    def _evaluate(self, options: Options, *, confirm: bool) -> list[Result]:
        with Evaluation(self._plan(options), self._watch if confirm else unwatched, confirm=confirm) as evaluation:
            results = evaluation.results()
        if broken := next((result for result in results if result.error), None):
            raise RoadworthyError(broken.error)
        return results

    def _is_done(self) -> bool:
        passed = not self.rounds[-1].not_passed and self._task.constrained and not self._task.whole_budget
        return passed or self._model.num_timesteps >= self._settings.steps

    def _train_round(self, deadline: float) -> None:
        model, budget, rate = self._model, self._settings.steps, self._settings.learning_rate
        model.lr_schedule = LinearSchedule(rate, rate * LAST_LEARNING_RATE, 1)
        goal = min(model.num_timesteps + max(budget // ROUNDS, 1), budget)
        with self._watch(f"round {len(self.rounds) + 1}") as report_progress:
            while model.num_timesteps < goal and time.monotonic() < deadline:
                self._learner.update(model.num_timesteps / budget)
                report_progress("training", min(model.num_timesteps, budget), budget)

    def _evaluate_round(self) -> None:
        options = self._task.options.but(seed=CHOOSING_SEEDS)
        screening = min(options.episodes or SCREENING_EPISODES, SCREENING_EPISODES)
        results = self._evaluate(options.but(episodes=screening), confirm=False)
        may_stop = self._task.constrained and not self._task.whole_budget and options.episodes != screening
        if may_stop and self._model.num_timesteps < self._settings.steps and _is_flawless_enough(results):
            results = self._evaluate(options, confirm=False)
        self.rounds.append(describe_round(len(self.rounds) + 1, self._model.num_timesteps, results))
        if self.chosen == len(self.rounds) - 1:
            self._best = {name: weights.clone() for name, weights in self._model.policy.state_dict().items()}
        rounds = [asdict(one) for one in self.rounds]
        state = {"for": self._identity, "learner": self._learner.state(), "rounds": rounds, "best": self._best}
        torch.save(state, buffer := io.BytesIO())
        write_atomically(self._checkpoint, buffer.getvalue())

    @property
    def chosen(self) -> int:
        """The place of the best round, and of the latest among equals. Plain PPO knows only the reward."""
        scores = [
            (one.failed, one.not_passed > 0) if self._task.constrained else (0, -one.mean_reward) for one in self.rounds
        ]
        return min(reversed(range(len(scores))), key=scores.__getitem__)

    def _resume(self) -> None:
        if not self._checkpoint.exists():
            return
        try:
            state = torch.load(self._checkpoint, weights_only=True)
        except Exception:  # torch raises many kinds for a damaged file
            state = {"for": None}
        if state["for"] != self._identity:
            raise RoadworthyError(
                "This holds unfinished training for other features, settings or code. Run that command again, "
                "choose another --out, or delete the folder.",
                str(self._task.work),
            )
        self._learner.restore(state["learner"])
        self.rounds, self._best = [Round(**fields) for fields in state["rounds"]], state["best"]

    def conclude(self, seed: int) -> list[Result]:
        """Saves the best round's agent, with its verdict from a seed that nothing was chosen by."""
        task, chosen = self._task, self.rounds[self.chosen]
        self._model.policy.load_state_dict(self._best)
        self._model.num_timesteps = chosen.steps
        episodes = task.final_episodes or task.options.episodes
        options = task.options.but(seed=seed, episodes=episodes)
        results = self._evaluate(options, confirm=True)
        record: dict[str, Any] = {
            "constrained": task.constrained,
            "kept_after_steps": chosen.steps,
            "started_from": task.start and task.start.name,
        }
        record["final_verdict"] = {
            "seed": options.seed,
            "episodes": results[0].totals.episodes,
            "scenarios": {result.scenario.text.title: result.verdict.value for result in results},
        }
        save_agent(self._model, task.recipe.road, task.out, self._settings, **record)
        return results

    def clear_work(self, *, keep_checkpoint: bool = False) -> None:
        self._candidate.unlink(missing_ok=True)
        self._candidate.with_suffix(".yaml").unlink(missing_ok=True)
        if not keep_checkpoint:
            self._checkpoint.unlink(missing_ok=True)
        with suppress(OSError):
            self._task.work.rmdir()
