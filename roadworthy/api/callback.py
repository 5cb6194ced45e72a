"""A Stable-Baselines3 callback that evaluates during training, and keeps the safest model."""

import io
import os
import pickle
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Any

import yaml
from stable_baselines3.common.callbacks import BaseCallback

from roadworthy.agents.agent import Agent
from roadworthy.agents.in_memory import agent_from
from roadworthy.api.evaluating import evaluate_agents
from roadworthy.api.evaluation_result import EvaluationResult
from roadworthy.api.keywords import errors_with_keywords
from roadworthy.core.errors import RoadworthyError
from roadworthy.core.files import check_writable, write_together
from roadworthy.core.isolation import generators_preserved
from roadworthy.evaluation.options import read_options
from roadworthy.evaluation.planning.plan import make_plan
from roadworthy.evaluation.results.labels import short_labels
from roadworthy.language.features.project import FeatureSource, read_features
from roadworthy.monitoring.verdict import Verdict
from roadworthy.monitoring.vocabulary import Quantity
from roadworthy.reporting.publishing import Run
from roadworthy.training.seeds import CHOOSING_SEEDS


class SafetyCallback(BaseCallback):
    """Every so many steps, and when training ends, it logs each scenario's verdict and bounds under "safety/".

    The safest model has the fewest scenarios that did not pass, then the fewest collisions, then the best reward.
    It is chosen on seeds that `evaluate` and behave cannot reach, so their verdict on it stays honest.

    Args:
        features, card, quantities: as for `roadworthy.evaluate`.
        every: steps of training, over all environments.
        keep: the file in which to keep the safest model, with its card beside it.
        overwrite: replace a model that is there already.
        settings: `episodes`, `road`, `engine`, `workers` and the other settings of `roadworthy.evaluate`.
    """

    def __init__(
        self,
        features: FeatureSource = "features",
        *,
        every: int = 50_000,
        keep: str | os.PathLike[str] | None = None,
        overwrite: bool = False,
        card: Mapping[str, Any] | None = None,
        quantities: Iterable[Quantity] = (),
        **settings: Any,
    ) -> None:
        super().__init__()
        if every < 1:
            raise RoadworthyError(f"`every` must be 1 or more steps, not {every}.")
        if idle := sorted(settings.keys() & {"agents", "seed", "out", "evidence", "episode_table"}):
            raise RoadworthyError(f'"{idle[0]}" has no effect in the callback. Leave it out.')
        self._features, self._card, self._every = read_features(features, quantities), card, every
        self._options = read_options({"workers": 1, **settings}, mark="").but(seed=CHOOSING_SEEDS)
        self._keep = None if keep is None else Path(f"{os.fspath(keep).removesuffix('.zip')}.zip")
        if self._keep:
            if self._keep.exists() and not overwrite:
                raise RoadworthyError("The file exists. Choose another, or pass overwrite=True.", str(self._keep))
            check_writable(self._keep.parent)
        self._due = every
        self.latest: EvaluationResult | None = None
        self.safest: EvaluationResult | None = None
        self.safest_at = 0  # steps

    def _on_training_start(self) -> None:
        """A model that does not fit the road should not train for long first."""
        with generators_preserved(), errors_with_keywords():
            make_plan(self._features.scenarios, self._options, self._features.vocabulary, [self._agent()]).insist()
        self._due = self.model.num_timesteps + self._every

    def _on_step(self) -> bool:
        if self.num_timesteps >= self._due:
            self._due = self.num_timesteps + self._every
            self._evaluate()
        return True

    def _on_training_end(self) -> None:
        self._evaluate()

    def _agent(self) -> Agent:
        return agent_from(self.model, card=self._card, code=self._options.code)

    def _evaluate(self) -> None:
        with generators_preserved(), errors_with_keywords():
            agent = self._agent()
            self.latest = result = evaluate_agents([agent], self._features, Run(self._options))
        if broken := next((row for row in result.rows if row.verdict == Verdict.ERROR), None):
            raise RoadworthyError(broken.message)
        self._log(result)
        if self.safest is None or _risk(result) <= _risk(self.safest):
            self.safest, self.safest_at = result, self.model.num_timesteps
            self._save(agent)

    def _log(self, result: EvaluationResult) -> None:
        rows, record = result.rows, self.logger.record
        labels = short_labels({place: row.scenario for place, row in enumerate(rows)})
        for label, row in zip(labels.values(), rows, strict=True):
            record(f"safety/{label}/passed", int(row.verdict == Verdict.PASSED))
            for number, then in enumerate(row.thens, 1):
                prefix = f"safety/{label}/{number}/" if len(row.thens) > 1 else f"safety/{label}/"
                for name in ("estimate", "lower", "upper"):
                    if (value := getattr(then, name)) is not None:
                        record(prefix + name, value)
        record("safety/passed", int(result.passed))
        record("safety/collision_rate", _risk(result)[1])
        self.logger.dump(self.model.num_timesteps)

    def _save(self, agent: Agent) -> None:
        if self._keep is None:
            return
        self.model.save(packed := io.BytesIO())
        files = {self._keep: packed.getvalue()}
        card = agent.card.model_dump(mode="json", exclude_defaults=True) if agent.card else {"env": self._options.road}
        if scaling := self.model.get_vec_normalize_env():
            statistics = self._keep.with_name(f"{self._keep.stem}.vecnormalize.pkl")
            files[statistics], card["vec_normalize"] = pickle.dumps(scaling), statistics.name
        files[self._keep.with_suffix(".yaml")] = yaml.safe_dump({"format": 1} | card, sort_keys=False).encode()
        write_together(files)


def _risk(result: EvaluationResult) -> tuple[int, float, float]:
    """Over all the roads, each counted once."""
    roads = list({row.scope: row for row in result.rows}.values())
    collision_rate = sum(row.collisions for row in roads) / sum(row.episodes for row in roads)
    not_passed = sum(row.verdict != Verdict.PASSED for row in result.rows)
    return not_passed, collision_rate, -sum(row.mean_reward or 0 for row in roads)
