"""Whether a run still stands: its files are the same, its agent acts the same, and no other run has failed."""

import os
from collections.abc import Iterator
from contextlib import chdir
from pathlib import Path

from roadworthy.assurance.analysis import hazard_files
from roadworthy.assurance.record import earlier_failures, folders_of_record
from roadworthy.core.errors import RoadworthyError
from roadworthy.core.files import files_in, looks_like_feature
from roadworthy.core.sources import Digests, digest_if_any
from roadworthy.evaluation.results.behaviour import digest_now
from roadworthy.evaluation.summary import Behaviour, Places, Summary


def changes_since(summary: Summary, out: Path, *, probing: bool = True) -> dict[str, list[str]]:
    """For each agent, a sentence on each change. `out` holds the summary. `probing` drives unchanged functions."""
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
    changes = {agent: [*_changed(files, start), *common] for agent, files in provenance.agent_files.items()}
    for agent, found in changes.items():
        if probing and not found and agent in provenance.behaviour:
            found += _acts_otherwise(provenance.behaviour[agent], start)
        found += earlier_failures(summary, agent, folders_of_record(summary, out, start))
    return changes


def _acts_otherwise(then: Behaviour, start: Path) -> Iterator[str]:
    try:
        with chdir(start):
            if digest_now(then) != then.digest:
                yield (
                    "Out of date: the agent no longer acts as it did in the run. Something that it loads has changed, "
                    "or it draws from a generator of its own that it does not seed."
                )
    except RoadworthyError as error:
        yield f"Out of date: the agent no longer runs. {error}"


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
