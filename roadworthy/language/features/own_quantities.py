"""The way for a project to add a quantity to the vocabulary."""

from collections.abc import Callable
from typing import Any

import numpy as np

from roadworthy.core.errors import RoadworthyError, located
from roadworthy.core.trace import NotRecorded
from roadworthy.core.units import UNIT_SPELLINGS, Dimension
from roadworthy.language.parsing.words import as_typed
from roadworthy.monitoring.signals import Signals
from roadworthy.monitoring.vocabulary import Measure, Quantity, Vocabulary


def quantity(name: str, unit: str = "") -> Callable[[Measure], Quantity]:
    """Define a quantity in a file under steps/. The function gets Signals, and gives [episode, tick] in `unit`.

    >>> @quantity("the stopping distance", unit="m")
    ... def stopping_distance(signals):
    ...     return signals["the speed"] ** 2 / (2 * 6)
    """
    units = {as_typed(spelling): one for one, spellings in UNIT_SPELLINGS.items() for spelling in spellings}
    known = units.get(as_typed(unit)) if unit else Dimension.NUMBER.si
    if known is None:
        raise RoadworthyError(f'"{unit}" is not a known unit. `roadworthy phrases` lists them.')

    def define(function: Measure) -> Quantity:
        where = f"{function.__code__.co_filename}:{function.__code__.co_firstlineno}"

        def measure(signals: Signals) -> Any:
            with located(where):
                return _checked(name, function, signals) * known.size

        meaning = " ".join((function.__doc__ or "defined by this project").split())
        return Quantity(name, known.dimension, meaning, measure, valid=lambda s: np.isfinite(s[name]), parameters=None)

    return define


def _checked(name: str, function: Measure, signals: Signals) -> Any:
    try:
        values = np.asarray(function(signals), np.float64)
    except (RoadworthyError, NotRecorded):
        raise
    except Exception as error:
        raise RoadworthyError(f'"{name}" cannot be measured ({type(error).__name__}: {error}). Fix it.') from None
    shape = signals.trace.speed.shape
    if values.shape not in (shape, ()):
        raise RoadworthyError(
            f'"{name}" has the shape {values.shape}, but must have a value for each episode and tick, {shape}.'
        )
    return np.broadcast_to(values, shape)


def with_quantity(vocabulary: Vocabulary, added: Quantity) -> Vocabulary:
    if added in vocabulary.terms:
        return vocabulary
    if as_typed(added.name) in {as_typed(term.name) for term in vocabulary.terms}:
        raise RoadworthyError(f'"{added.name}" is already defined. Give the quantity another name.')
    return Vocabulary((*vocabulary.terms, added))
