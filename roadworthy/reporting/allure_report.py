"""Builds the single-file HTML report from the results, with Allure 3."""

import json
import re
import shutil
import subprocess
import tempfile
from pathlib import Path

from roadworthy.errors import RoadworthyError
from roadworthy.files import write_atomically
from roadworthy.reporting.allure_results import INCONCLUSIVE, RESULTS, our_files

ALLURE = "allure@3.18.0"

_CONFIG = {
    "name": "Roadworthy",
    "plugins": {"awesome": {"options": {"singleFile": True, "reportLanguage": "en"}}},
    "categories": {
        "rules": [
            {"name": "Violated constraints", "matchers": {"statuses": ["failed"]}},
            {"name": "Inconclusive", "matchers": {"statuses": ["broken"], "message": f"^{INCONCLUSIVE}"}},
            {"name": "Could not be checked", "matchers": {"statuses": ["broken"]}},
        ]
    },
}
# Allure adds this tracker to every report, whatever its settings say.
_TRACKER = re.compile(
    r'<script async src="https://www\.googletagmanager\.com[^>]*></script>\s*<script>.*?</script>', re.S
)


def build_report(out: Path) -> Path:
    results = our_files(out / RESULTS)
    if not results:
        raise RoadworthyError(f"There are no results in {out / RESULTS}. Run `behave features/` first.")
    npx = shutil.which("npx")
    if npx is None:
        raise RoadworthyError(
            f"The HTML report was not built, because Allure needs Node.js and npx is not on the PATH. The results "
            f"are in {out / RESULTS} and {out / 'summary.json'}. Install Node.js 20 or later, then run "
            "`roadworthy report`."
        )
    with tempfile.TemporaryDirectory() as scratch:
        page = _generate(npx, results, Path(scratch))
    path = out / "report" / "index.html"
    write_atomically(path, _TRACKER.sub("", page))
    return path


def _generate(npx: str, results: list[Path], scratch: Path) -> str:
    """From a copy of our results alone, so that nothing else in their folder mixes in."""
    (scratch / RESULTS).mkdir()
    for path in results:
        shutil.copy(path, scratch / RESULTS)
    (scratch / "allurerc.json").write_text(json.dumps(_CONFIG))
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
    return page.read_text(encoding="utf-8")
