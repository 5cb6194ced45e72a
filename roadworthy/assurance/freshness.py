"""Whether the files on disk are still those that a run was made from."""

import os
from collections.abc import Iterator
from pathlib import Path

from roadworthy.assurance.analysis import hazard_files
from roadworthy.core.errors import RoadworthyError
from roadworthy.core.files import files_in, looks_like_feature
from roadworthy.core.sources import Digests, digest_if_any
from roadworthy.evaluation.summary import Places, Summary


def changes_since(summary: Summary, out: Path) -> dict[str, list[str]]:
    """For each agent, a sentence on each file that is no longer what was run. `out` holds the summary."""
    provenance = summary.provenance
    if not provenance.agents:
        return {}
    if provenance.places is None:  # the first release recorded neither these, nor where an agent's files were
        common = list(_changed(provenance.files, Path()))
        return {
            agent: common or ["Out of date: nothing shows that its model is the one that ran."]
            for agent in provenance.agents
        }
    start = _where_it_ran(provenance.places, provenance.files, out)
    common = [*_changed(provenance.files, start), *_added(provenance.places, provenance.files, start)]
    return {agent: [*_changed(files, start), *common] for agent, files in provenance.agent_files.items()}


def _where_it_ran(places: Places, files: Digests, out: Path) -> Path:
    """From the results, so that a project can be moved with them; or here, if the results alone were moved."""
    if not places.run_from:
        return Path()
    start = Path(os.path.normpath(out.resolve() / places.run_from))
    return start if any((start / name).exists() for name in files if not Path(name).is_absolute()) else Path()


def _changed(files: Digests, start: Path) -> Iterator[str]:
    for name, then in files.items():
        if (now := digest_if_any(start / name)) != then:
            change = "has changed" if now and then else "was added" if now else "is gone"
            yield f"Out of date: {name} {change} since the run began."


def _added(places: Places, files: Digests, start: Path) -> Iterator[str]:
    present: list[Path] = []
    if places.features:
        present += filter(looks_like_feature, files_in(start / places.features))
    if places.steps:
        present += (start / places.steps).glob("*.py")
    if places.hazards:
        try:
            present += hazard_files(start / places.hazards)
        except RoadworthyError as error:
            yield f"Out of date: {error}"
    known = {(start / name).resolve() for name in files}
    for file in present:
        if file.resolve() not in known:
            yield f"Out of date: {os.path.relpath(file, start)} was added since the run began."
