"""What a result was made from, so that it can be made again and cannot be mistaken for another's."""

import json
from collections.abc import Sequence

from roadworthy.core.sources import Digests
from roadworthy.core.versions import versions
from roadworthy.evaluation.options import Options
from roadworthy.evaluation.results.result import Result
from roadworthy.evaluation.summary import Places, Provenance
from roadworthy.simulation.engine import COMPILED


def provenance(results: Sequence[Result], options: Options, sources: Digests, places: Places) -> Provenance:
    """`sources` are the feature files, hazard tables and code. Nothing here depends on the time or the workers."""
    driven = [result.road for result in results if result.road and result.totals.episodes]
    roads = {f"{road.id} {json.dumps(road.settings) if road.settings else ''}".strip() for road in driven}
    last_seed = options.seed + max(result.totals.episodes for result in results) - 1
    fresh = ", drawn fresh" if options.fresh_seed else ""
    shields: dict[str, list[str]] = {}
    for agent, shield in dict.fromkeys((result.agent, result.shield) for result in results if result.shield):
        shields.setdefault(agent, []).append(shield)
    return Provenance(
        agents={result.agent: dict(result.digests) for result in results if result.agent},
        agent_files={result.agent: result.files for result in results if result.agent},
        shields=shields,
        files=dict(sorted(sources.items())),
        roads=sorted(roads),
        seeds=f"{options.seed} to {last_seed}{fresh}" if last_seed >= options.seed else "none were run",
        episodes=options.episodes or f"auto, at most {options.max_episodes}",
        actions="sampled" if options.sampled else "greedy",
        engines=sorted({result.engine for result in results if result.engine}),
        cross_check=_cross_check(results),
        versions=versions(),
        places=places,
    )


def _cross_check(results: Sequence[Result]) -> str:
    compiled = [result for result in results if result.engine == COMPILED]
    if any(result.disagreed for result in compiled):
        return "failed: the compiled engine disagreed with highway-env"
    if any(result.findings for result in compiled):
        return "passed: a probe of each road and the example of each violated Then agree with highway-env"
    return "not needed: the compiled engine gave no result"


def flattened(provenance: Provenance) -> dict[str, str]:
    """As lines for a person to read."""
    lines = {
        f"agent {agent}, SHA-256 of {name}": digest
        for agent, files in provenance.agents.items()
        for name, digest in files.items()
    }
    lines |= {f"SHA-256 of {name}": digest for name, digest in provenance.files.items() if digest}
    lines |= {f"shield of {agent}": ". Or: ".join(shields) for agent, shields in provenance.shields.items()}
    general = {
        "roads": ", ".join(provenance.roads),
        "seeds": provenance.seeds,
        "episodes": str(provenance.episodes),
        "actions": provenance.actions,
        "engines": ", ".join(provenance.engines),
        "cross-check": provenance.cross_check,
        "versions": ", ".join(f"{package} {number}" for package, number in provenance.versions.items()),
    }
    return general | lines
