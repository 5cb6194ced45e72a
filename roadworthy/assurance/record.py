"""The record of failures, so that a later and luckier run of the same agent and scenario does not hide one."""

import hashlib
import json
import re
from collections.abc import Iterator
from pathlib import Path

from roadworthy.core.files import short_path
from roadworthy.evaluation.options import Options
from roadworthy.evaluation.summary import Row, Summary
from roadworthy.monitoring.verdict import Verdict

FOLDER = "failures"

_OF_THE_RUN = re.compile(r'Given (?:[\d,]+ episodes?|the agent ".*")')


def folders_of_record(summary: Summary, out: Path, start: Path = Path()) -> list[Path]:
    """Beside these results, and in the project's usual place for results. The run was made from `start`."""
    places = summary.provenance.places
    usual = [(start / places.features).parent / Options().out] if places and places.features else []
    return list(dict.fromkeys(folder.resolve() / FOLDER for folder in (out, *usual)))


def entries(summary: Summary) -> dict[str, str]:
    """What a run adds, by file name. Without a hazard table nothing can be accepted, and it adds nothing."""
    return {
        _file_name(summary, row): f'{row.agent} failed "{row.title}" on {row.scope}, from seed {summary.seed}.\n'
        f"{row.message}\n"
        for row in summary.results
        if row.verdict is Verdict.FAILED and summary.hazards
    }


def earlier_failures(summary: Summary, agent: str, folders: list[Path]) -> Iterator[str]:
    for row in summary.results:
        if row.agent == agent and row.verdict is Verdict.PASSED:
            files = (folder / _file_name(summary, row) for folder in folders)
            if file := next(filter(Path.is_file, files), None):
                yield f'The same agent failed "{row.title}" in another run, which is on record in {short_path(file)}.'


def _file_name(summary: Summary, row: Row) -> str:
    """After the agent and what was judged, whatever their names and wording, the seed or the number of episodes."""
    provenance = summary.provenance
    behaviour = provenance.behaviour.get(row.agent)
    files = sorted(provenance.agents.get(row.agent, {}).values()) or row.agent
    agent = [files, behaviour and behaviour.digest, row.shield, summary.actions]
    test = [[line for line in row.reading if not _OF_THE_RUN.fullmatch(line)], row.road, row.settings]
    return hashlib.sha256(json.dumps([agent, test], sort_keys=True).encode()).hexdigest()[:24] + ".txt"
