"""Roadworthy checks driving agents against safety constraints written in Gherkin."""

from importlib import import_module
from typing import TYPE_CHECKING

# Imported when first asked for, so that the quick commands stay quick.
_MODULES = {
    "CostWrapper": "training.cost_wrapper",
    "EvaluationResult": "api.evaluation_result",
    "LoadedAgent": "agents.loaded",
    "RoadworthyError": "core.errors",
    "SafetyCallback": "api.callback",
    "ShieldWrapper": "api.shield_wrapper",
    "Verdict": "monitoring.verdict",
    "evaluate": "api.evaluating",
    "load_agent": "api.evaluating",
    "make_vec": "training.vector",
    "quantity": "language.features.own_quantities",
}
__all__ = [
    "CostWrapper",
    "EvaluationResult",
    "LoadedAgent",
    "RoadworthyError",
    "SafetyCallback",
    "ShieldWrapper",
    "Verdict",
    "evaluate",
    "load_agent",
    "make_vec",
    "quantity",
]

if TYPE_CHECKING:
    from roadworthy.agents.loaded import LoadedAgent
    from roadworthy.api.callback import SafetyCallback
    from roadworthy.api.evaluating import evaluate, load_agent
    from roadworthy.api.evaluation_result import EvaluationResult
    from roadworthy.api.shield_wrapper import ShieldWrapper
    from roadworthy.core.errors import RoadworthyError
    from roadworthy.language.features.own_quantities import quantity
    from roadworthy.monitoring.verdict import Verdict
    from roadworthy.training.cost_wrapper import CostWrapper
    from roadworthy.training.vector import make_vec
else:

    def __getattr__(name: str) -> object:
        if name not in _MODULES:
            raise AttributeError(f"module 'roadworthy' has no attribute '{name}'")
        return getattr(import_module(f"roadworthy.{_MODULES[name]}"), name)


def __dir__() -> list[str]:
    return list(__all__)
