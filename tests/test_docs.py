"""The examples in the docs work, and their commands and links exist."""

import re
import runpy
import shlex

import pytest
import typer.main

from roadworthy.agents.cards.card import read_card
from roadworthy.assurance.analysis import read_analysis
from roadworthy.cli import app
from roadworthy.evaluation.options import read_options
from roadworthy.monitoring.terms.standard import STANDARD
from roadworthy.reporting.phrases import as_markdown
from roadworthy.simulation.roads.road import make_road
from roadworthy.simulation.roads.settings import check_settings
from roadworthy.training.recipes import read_recipes
from tests.projects import NO_COLLISION, ROOT, SPEED_LIMIT

PAGES = [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))]


def blocks(language):
    found = [(page, text) for page in PAGES for text in re.findall(rf"```{language}\n(.*?)```", page.read_text(), re.S)]
    return [pytest.param(text, id=f"{page.stem}-{number}") for number, (page, text) in enumerate(found)]


@pytest.mark.parametrize("text", blocks("gherkin"))
def test_features_run(project, text):
    outcome = project.run(text, "-D", "agents=random")
    assert "error" not in outcome.verdicts, outcome.output


@pytest.mark.parametrize("text", blocks("python"))
def test_python_runs(project, monkeypatch, text):
    if "@quantity" in text:
        project.write("steps/example.py", text)
        assert project.run(
            SPEED_LIMIT.replace("the speed is at most 30 m/s", "the stopping distance is below 65 m")
        ).verdicts == ["passed"]
    elif text.startswith("def keep_back"):
        project.write("mine.py", text)
        run = project.run(NO_COLLISION, "-D", "agents=always-idle+shield", "-D", "shield=mine.py:keep_back")
        assert run.rows[0]["interventions"] > 0
    else:
        for name in ("features", "models"):
            (project.folder / name).symlink_to(ROOT / name)
        monkeypatch.chdir(project.folder)
        assert {"terminated", "result", "episodes", "action", "callback"} & runpy.run_path(
            str(project.write("example.py", text))
        ).keys()


@pytest.mark.parametrize("text", blocks("yaml"))
def test_cards_and_recipes_are_read(tmp_path, text):
    (path := tmp_path / "example.yaml").write_text(text)
    if "agents:" in text:
        assert len(read_recipes(path)) == 2
    else:
        card = read_card(path)
        assert make_road(card.env, check_settings(card.env, card.config)).id == card.env


@pytest.mark.parametrize("text", blocks("csv"))
def test_hazard_tables_are_read(tmp_path, text):
    (tmp_path / "example.csv").write_text(text)
    found = {one.id: (one.rating.label, len(one.constraints)) for one in read_analysis(tmp_path).hazards}
    assert found in ({"H-1": ("ASIL C", 2)}, {"H-7": ("ASIL C", 0), "H-8": ("ASIL B", 1)})


@pytest.mark.parametrize("text", blocks("sh"))
def test_commands_parse(text):
    commands, targets = (
        typer.main.get_command(app).commands,
        re.findall(r"^([\w-]+):", (ROOT / "Makefile").read_text(), re.M),
    )
    for program, *words in filter(None, (shlex.split(line, comments=True) for line in text.splitlines())):
        if program == "roadworthy":
            assert commands[words[0]].make_context(words[0], words[1:]).params is not None
        elif program == "make":
            assert words[0] in targets
        elif program == "behave":
            assert read_options(dict(word.split("=", 1) for word in words if "=" in word)).road


def test_the_page_of_phrases_is_the_vocabulary():
    assert (ROOT / "docs" / "phrases.md").read_text() == as_markdown(STANDARD)


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    for target, anchor in re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)\)", page.read_text()):
        linked = page.parent / target if target else page
        assert linked.exists(), target
        if anchor:
            headings = re.findall(r"^#+ (.*)", linked.read_text(), re.M)
            assert anchor in [re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings]
