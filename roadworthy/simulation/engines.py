"""The one place that chooses an engine for a road."""

from roadworthy.core.errors import RoadworthyError
from roadworthy.simulation.compiled.coverage import uncovered
from roadworthy.simulation.compiled.engine import CompiledEngine
from roadworthy.simulation.engine import AUTO, COMPILED, HIGHWAY_ENV, Engine
from roadworthy.simulation.reference.engine import ReferenceEngine
from roadworthy.simulation.roads.road import Road


def choose_engine(road: Road, wanted: str = AUTO) -> str:
    lacking = uncovered(road)
    if lacking and wanted == COMPILED:
        raise RoadworthyError(
            f"The compiled engine does not cover {lacking}. Use -D engine=auto.", "-D engine=compiled"
        )
    return HIGHWAY_ENV if lacking or wanted == HIGHWAY_ENV else COMPILED


def make_engine(road: Road, wanted: str = AUTO) -> Engine:
    return CompiledEngine(road) if choose_engine(road, wanted) == COMPILED else ReferenceEngine(road)
