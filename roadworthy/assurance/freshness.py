"""Whether the files on disk are still those that a run was made from."""

import os
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from roadworthy.assurance.analysis import hazard_files
from roadworthy.core.errors import RoadworthyError
from roadworthy.core.files import files_in, looks_like_feature
from roadworthy.core.sources import Digests, digest_if_any
from roadworthy.evaluation.stored import Summary


def changes_since(summary: Summary, out: Path) -> dict[str, list[str]]:
    """For each agent, a sentence on each file that is no longer what was run. `out` holds the summary."""
    provenance = summary["provenance"]
    if not provenance["agents"]:
        return {}
    if "places" not in provenance:  # the first release recorded neither these, nor where an agent's files were
        common = list(_changed(provenance["files"], Path()))
        return {
            agent: common or ["Out of date: nothing shows that its model is the one that ran."]
            for agent in provenance["agents"]
        }
    start = _where_it_ran(provenance, out)
    common = [*_changed(provenance["files"], start), *_added(provenance, start)]
    return {agent: [*_changed(files, start), *common] for agent, files in provenance["agent_files"].items()}


def _where_it_ran(provenance: dict[str, Any], out: Path) -> Path:
    """From the results, so that a project can be moved with them; or here, if the results alone were moved."""
    start = Path(os.path.normpath(out.resolve() / provenance["places"]["run_from"]))
    return (
        start
        if any((start / name).exists() for name in provenance["files"] if not Path(name).is_absolute())
        else Path()
    )


def _changed(files: Digests, start: Path) -> Iterator[str]:
    for name, then in files.items():
        if (now := digest_if_any(start / name)) != then:
            change = "has changed" if now and then else "was added" if now else "is gone"
            yield f"Out of date: {name} {change} since the run began."


def _added(provenance: dict[str, Any], start: Path) -> Iterator[str]:
    places = provenance["places"]
    present = [file for file in files_in(start / places["features"]) if looks_like_feature(file)]
    present += (start / places["steps"]).glob("*.py")
    try:
        present += hazard_files(start / places["hazards"])
    except RoadworthyError as error:
        yield f"Out of date: {error}"
    known = {(start / name).resolve() for name in provenance["files"]}
    for file in present:
        if file.resolve() not in known:
            yield f"Out of date: {os.path.relpath(file, start)} was added since the run began."
