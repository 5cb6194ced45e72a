"""Roadworthy checks driving agents against safety constraints written in Gherkin."""

from importlib import import_module
from typing import Any

# Imported when first asked for, so that the quick commands stay quick.
_PUBLIC = {
    "CostWrapper": "roadworthy.training.cost_wrapper",
    "make_vec": "roadworthy.training.vector",
    "quantity": "roadworthy.language.own_quantities",
}


def __getattr__(name: str) -> Any:
    if name not in _PUBLIC:
        raise AttributeError(f"module 'roadworthy' has no attribute '{name}'")
    return getattr(import_module(_PUBLIC[name]), name)
