"""Builds the single-file HTML report with Allure 3, and puts the sign-off page in front of it."""

import json
import re
import shutil
import subprocess
import tempfile
from contextlib import suppress
from datetime import date
from pathlib import Path

from roadworthy.assurance.freshness import changes_since
from roadworthy.core.errors import RoadworthyError
from roadworthy.core.files import file_digest, write_together
from roadworthy.evaluation.stored import COMPARISON, FIGURES, PAGE, RESULTS, SUMMARY, read_summary
from roadworthy.reporting import pages
from roadworthy.reporting.allure_results import CATEGORY_RULES, GLOBALS, SIGN_OFF, address_of, our_files
from roadworthy.reporting.player import REPLAYS, replays_of
from roadworthy.reporting.sign_off import FIGURES_SHOWN, sign_off

ALLURE = "allure@3.18.0"
HISTORY = "history.jsonl"
RUNS_REMEMBERED = 30

_LAST_BUILT = ".history-ends-with"  # which run, so that building a report twice does not count it twice
_REMEMBERED = ("id", "historyId", "status", "start", "stop", "duration", "environment")
_CONFIG = {
    "name": "Roadworthy",
    "hideLabels": ["parentSuite", "suite", "epic", "story", "framework"],
    "historyPath": HISTORY,
    "historyLimit": RUNS_REMEMBERED,
    "plugins": {"awesome": {"options": {"singleFile": True, "reportLanguage": "en"}}},
    "categories": {
        "rules": [
            {
                "name": rule["name"],
                "matchers": {"statuses": rule["matchedStatuses"], "message": f"^{rule.get('messageRegex', '')}"},
                "groupByMessage": False,
            }
            for rule in CATEGORY_RULES
        ]
    },
}
# Allure adds this tracker to every report, whatever its settings say.
_TRACKER = re.compile(
    r'<script async src="https://www\.googletagmanager\.com[^>]*></script>\s*<script>.*?</script>', re.S
)
_APP = '<div id="app"></div>'
_EMBEDDED = re.compile(r'\bd\(("data/attachments/[^"]+"),("[^"]*")\)')


def build_report(out: Path) -> Path:
    stored = out / RESULTS / SIGN_OFF
    if not stored.exists():
        raise RoadworthyError(f"There are no results in {out / RESULTS}. Run `behave features/` first.")
    front, npx = _sign_off_as_it_stands(out), shutil.which("npx")
    if npx is None:
        raise RoadworthyError(
            f"The HTML report was not built, because Allure needs Node.js and npx is not on the PATH. The results "
            f"are in {out / RESULTS} and {out / SUMMARY}. Install Node.js 20 or later, then run `roadworthy report`."
        )
    run = file_digest(stored).encode()
    earlier = (out / HISTORY).read_bytes().splitlines(keepends=True) if (out / HISTORY).exists() else []
    if (out / _LAST_BUILT).exists() and (out / _LAST_BUILT).read_bytes() == run:
        earlier = earlier[:-1]
    try:
        with tempfile.TemporaryDirectory() as scratch:
            page, history = _generate(npx, our_files(out / RESULTS), _shortened(earlier), Path(scratch))
    except OSError as error:
        raise RoadworthyError(f"The report could not be built: {error.strerror}. The last one is untouched.") from None
    page = _without_repeats(_TRACKER.sub("", page)).replace(_APP, front + pages.render("above_allure.html"), 1)
    path = out / PAGE
    write_together({path: page.encode(), out / HISTORY: history, out / _LAST_BUILT: run})
    return path


def _sign_off_as_it_stands(out: Path) -> str:
    """Files may have changed since the run."""
    summary = read_summary(out)
    tests = [json.loads(path.read_bytes()) for path in our_files(out / RESULTS) if path.name.endswith("-result.json")]
    links = {row.id: "app" for row in summary.results} | {one["historyId"]: address_of(one["uuid"]) for one in tests}
    pictures = [out / COMPARISON / f"{name}.png" for name in FIGURES]
    figures = {path.name: path.read_bytes() for path in pictures} if all(map(Path.exists, pictures)) else {}
    day = date.fromtimestamp(min(one["start"] for one in tests) / 1000) if tests else None
    replays = {row.id: shown for row in summary.results if (shown := replays_of(out / RESULTS, row.id))}
    return sign_off(summary, changes_since(summary, out), figures, links, day, replays)


def _shortened(history: list[bytes]) -> bytes:
    """Allure embeds the messages and labels of every earlier run, 130 kB for a study, but uses only the latest's."""
    lines = []
    for line in history[:-1]:
        with suppress(ValueError, LookupError, TypeError, AttributeError):  # a damaged run is forgotten
            run = json.loads(line)
            for name, test in run["testResults"].items():
                run["testResults"][name] = {key: test[key] for key in _REMEMBERED if key in test}
            lines.append(json.dumps(run) + "\n")
    return "".join(lines).encode() + b"".join(history[-1:])


def _drop_what_the_page_shows(file: Path) -> None:
    """Allure would embed a second copy of the sign-off page, of its figures and of its replays."""
    content, kept = json.loads(file.read_bytes()), []
    for attachment in content.get("attachments", ()):
        if attachment["source"] == SIGN_OFF or attachment["name"] in (*FIGURES_SHOWN, REPLAYS):
            (file.parent / Path(attachment["source"]).name).unlink(missing_ok=True)
        else:
            kept.append(attachment)
    file.write_text(json.dumps(content | {"attachments": kept}))


def _without_repeats(page: str) -> str:
    """Tests often share a picture. Allure's data then refers to the first copy."""
    first: dict[str, str] = {}

    def embed(match: re.Match[str]) -> str:
        name, earlier = match[1], first.setdefault(match[2], match[1])
        return match[0] if name == earlier else f"d({name},window.allureReportData[{earlier}])"

    return _EMBEDDED.sub(embed, page)


def _generate(npx: str, results: list[Path], history: bytes, scratch: Path) -> tuple[str, bytes]:
    """From a copy of our results alone, so that nothing else in their folder mixes in."""
    (scratch / RESULTS).mkdir()
    for path in results:
        shutil.copy(path, scratch / RESULTS)
    for path in results:
        if path.name == GLOBALS or path.name.endswith("-result.json"):
            _drop_what_the_page_shows(scratch / RESULTS / path.name)
    (scratch / "allurerc.json").write_text(json.dumps(_CONFIG))
    (scratch / HISTORY).write_bytes(history)
    command = [
        npx,
        "--yes",
        "--prefer-offline",
        ALLURE,
        "generate",
        RESULTS,
        "--config",
        "allurerc.json",
        "-o",
        "report",
    ]
    done = subprocess.run(command, cwd=scratch, capture_output=True, text=True, stdin=subprocess.DEVNULL, check=False)
    page = scratch / "report" / "index.html"
    if done.returncode or not page.exists():
        said = "\n".join((done.stderr or done.stdout).strip().splitlines()[-5:])
        raise RoadworthyError(f"Allure could not build the report; the results are untouched. It said:\n{said}")
    return page.read_text(encoding="utf-8"), (scratch / HISTORY).read_bytes()
