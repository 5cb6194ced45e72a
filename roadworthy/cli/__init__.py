"""The `roadworthy` command. Each subcommand imports what it needs, so that the quick ones stay quick."""

import shlex
import sys
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer
from rich.console import Console

from roadworthy.core.errors import RoadworthyError
from roadworthy.reporting.terminal import make_console, say

if TYPE_CHECKING:
    from roadworthy.evaluation.options import Options

app = typer.Typer(
    help="Check driving agents against safety constraints. The checks themselves run with `behave features/`.",
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
)

Defines = Annotated[list[str] | None, typer.Option("-D", metavar="NAME=VALUE", help="A setting, as for behave.")]
FeaturePaths = Annotated[list[str] | None, typer.Argument(help="Feature files or folders.", show_default="features")]
Out = Annotated[Path, typer.Argument(help="The folder that behave wrote to.")]
Overwrite = Annotated[bool, typer.Option("--overwrite", help="Replace files that exist.")]

_EXIT_STATUS = {"passed": 0, "failed": 1, "error": 1, "inconclusive": 3}  # by verdict; 2 is a usage error


@contextmanager
def _talking(status: int = 1) -> Iterator[Console]:
    """A console, and one message in the place of a traceback."""
    try:
        yield make_console(sys.stdout)
    except RoadworthyError as error:
        say(make_console(sys.stderr), str(error), "red")
        raise typer.Exit(status) from None


def _options(defines: list[str] | None) -> "Options":
    from roadworthy.cli.checking import behave_configuration
    from roadworthy.evaluation.options import read_options

    return read_options(behave_configuration([], defines or []).userdata)


@app.command()
def check(
    paths: FeaturePaths = None,
    defines: Defines = None,
    explain: Annotated[bool, typer.Option("--explain", help="Say each scenario back as it was understood.")] = False,
) -> None:
    """Find every problem in feature files, without simulating anything."""
    from roadworthy.cli.checking import all_problems, configured
    from roadworthy.core.wording import counted
    from roadworthy.language.printing.scenarios import explain_scenario

    with _talking() as console:
        features, options = configured(paths, defines)
        problems = all_problems(features, options)
        for scenario in features.scenarios:
            if explain and not scenario.problems:
                with suppress(RoadworthyError):  # a stage that does not fit the road is among the problems
                    say(console, explain_scenario(scenario, options.road))
        for problem in problems:
            say(console, str(problem), "red")
        say(console, f"{counted(len(features.scenarios), 'scenario')}, {counted(len(problems), 'problem')}.")
    raise typer.Exit(bool(problems))


@app.command()
def phrases(markdown: Annotated[bool, typer.Option("--markdown", help="Print a Markdown page.")] = False) -> None:
    """List all that a step can say, with this project's own quantities."""
    from rich import box
    from rich.table import Table
    from rich.text import Text

    from roadworthy.language.features.project import load_steps
    from roadworthy.reporting.phrases import as_markdown, sections

    with _talking() as console:
        vocabulary = load_steps(Path.cwd())
        if markdown:
            sys.stdout.write(as_markdown(vocabulary))
            return
        for title, headings, rows, note in sections(vocabulary):
            table = Table(*headings, box=box.SIMPLE_HEAD)
            for row in rows:
                table.add_row(*map(Text, row))
            say(console, title, "bold")
            console.print(*([note] if note else []), table, sep="\n")


@app.command()
def init(folder: Annotated[Path, typer.Argument(help="Where to make it.")]) -> None:
    """Make a working project, with features, steps and a starter agent. Overwrites nothing."""
    from roadworthy.cli.starter import create_project

    with _talking() as console:
        for name in create_project(folder):
            say(console, str(folder / name))
        say(console, f"Next: cd {shlex.quote(str(folder))} && behave features/")


@app.command()
def card(
    model: Annotated[Path, typer.Argument(help="A Stable-Baselines3, PyTorch or ONNX file.")],
    road: Annotated[str | None, typer.Option(help="The road to draft for or check against.")] = None,
    defines: Defines = None,
) -> None:
    """Say what a model needs, draft its card if it has none, and check the card against the road."""
    from roadworthy.agents.drafting.inspection import inspect_model

    with _talking() as console:
        for line in inspect_model(model, road, _options(defines).code):
            say(console, line)


@app.command()
def hazards(
    paths: FeaturePaths = None,
    draft: Annotated[Path | None, typer.Option(help="Save the drafts as this new feature file.")] = None,
    defines: Defines = None,
) -> None:
    """Print the traceability matrix, name its gaps, and draft the scenarios that are missing."""
    from roadworthy.cli.checking import configured, trace_hazards
    from roadworthy.core.files import write_atomically
    from roadworthy.reporting.matrix import print_matrix

    with _talking() as console:
        traced, skipped = trace_hazards(*configured(paths, defines))
        print_matrix(console, traced)
        for note in skipped:
            say(console, f"Note: {note}", "dim")
        if not (drafts := traced.drafts()):
            if not traced.unconstrained():
                say(console, "Every constraint has a scenario.")
        elif draft is None:
            say(console, f"\n{drafts}\n--draft features/drafts.feature saves these drafts.")
        elif draft.exists():
            raise RoadworthyError("The file exists. Choose another name.", str(draft))
        else:
            write_atomically(draft, drafts)
            say(console, f"Saved the drafts in {draft}.")


@app.command()
def compare(
    old_summary: Annotated[Path, typer.Argument(help="A summary.json, or its folder.")],
    new_summary: Annotated[Path | None, typer.Argument(help="With a second one, this is a gate.")] = None,
    old: Annotated[str | None, typer.Option(help="The agent to take from the first summary.")] = None,
    new: Annotated[str | None, typer.Option(help="The agent to take from the second.")] = None,
    margin: Annotated[
        str | None, typer.Option(help="By what share of episodes the new agent may be worse.", show_default="1%")
    ] = None,
) -> None:
    """Say which differences between agents are real. As a gate: exit 0 if no worse, 1 if worse, 3 if inconclusive."""
    gating = new_summary is not None or (old is not None and new is not None)
    if not gating and (old, new, margin) != (None, None, None):
        raise typer.BadParameter(
            "--old, --new and --margin are for a gate, and none would run. "
            "Give a second summary, or both --old and --new."
        )

    from roadworthy.cli.comparing import compare_all, read_margin, run_gate

    with _talking(status=2) as console:  # 1 is a failed gate
        if not gating:
            compare_all(console, old_summary)
            return
        share = read_margin("1%" if margin is None else margin)
        verdict = run_gate(console, old_summary, new_summary or old_summary, old, new, share)
    raise typer.Exit(_EXIT_STATUS[verdict])


@app.command()
def replay(
    seed: Annotated[int, typer.Option(min=0, max=2**63 - 1, help="Of the episode.")],
    actions: Annotated[str, typer.Option(help="One for each decision, with commas between them.")],
    road: Annotated[str, typer.Option(help="Its id.")] = "highway-v0",
    settings: Annotated[str, typer.Option(help="The road's settings, as JSON.")] = "{}",
    stage: Annotated[str | None, typer.Option(help="A staged situation, as JSON.")] = None,
    given: Annotated[list[str] | None, typer.Option(help="A fault, as a feature says it; can be repeated.")] = None,
    violation_at: Annotated[float | None, typer.Option(min=0, help="Stop at this second, and mark it.")] = None,
    driver_model: Annotated[bool, typer.Option("--driver-model", help="The baseline idm drives.")] = False,
    gif: Annotated[Path | None, typer.Option(help="Save it here instead of opening a window.")] = None,
    defines: Defines = None,
) -> None:
    """Run an episode again on highway-env, and show it. Each failure in the report gives this command."""
    from roadworthy.cli.replaying import read_actions, read_road, show_replay

    with _talking() as console:
        _options(defines).code.load()
        made = read_road(road, settings, stage, given or [], driver_model)
        say(console, show_replay(made, seed, read_actions(actions, made), violation_at, gif))


@app.command()
def report(out: Out = Path("reports")) -> None:
    """Build the HTML report from the last run's results. Needs Node.js."""
    from roadworthy.assurance.freshness import changes_since
    from roadworthy.evaluation.stored import read_summary
    from roadworthy.reporting.allure_report import build_report

    with _talking() as console:
        say(console, f"The report is {build_report(out)}")
        summary = read_summary(out)
        for change in dict.fromkeys(change for found in changes_since(summary, out).values() for change in found):
            say(console, change, "yellow")


@app.command()
def accept(
    out: Out = Path("reports"),
    agent: Annotated[str | None, typer.Option(help="Ask about this one.", show_default="every agent")] = None,
) -> None:
    """Exit 0 only if the last run accepts the agent, and the files are still those that were run."""
    from roadworthy.assurance.acceptance import standing
    from roadworthy.assurance.freshness import changes_since
    from roadworthy.core.errors import suggestion
    from roadworthy.evaluation.stored import read_summary
    from roadworthy.reporting.console import print_acceptance

    with _talking() as console:
        summary = read_summary(out)
        decisions = standing(summary, changes_since(summary, out if out.is_dir() else out.parent))
        if not decisions:
            raise RoadworthyError(f"No agent is accepted, since nothing was checked. {summary.results[0].message}")
        if agent is not None and agent not in decisions:
            raise RoadworthyError(f'The run has no agent "{agent}". {suggestion(agent, decisions)}', str(out))
        decisions = decisions if agent is None else {agent: decisions[agent]}
        print_acceptance(console, summary, decisions)
    raise typer.Exit(not all(decision.accepted for decision in decisions.values()))


@app.command()
def withdraw(out: Out = Path("reports")) -> None:
    """Replace the last results by an error, after behave stopped at its arguments. The summary is kept beside it."""
    from roadworthy.evaluation.options import Options
    from roadworthy.reporting.publishing import Run, could_not_start, publish

    with _talking() as console:
        publish(Run(Options(out=out), results=[could_not_start("behave stopped before it checked anything.")]))
        say(console, f"The results in {out} now say that nothing was checked.")


@app.command()
def train(
    recipes: Annotated[Path, typer.Argument(help="A YAML file that lists the agents.")] = Path("models/study.yaml"),
    out: Annotated[
        Path | None, typer.Option(help="The folder for the models.", show_default="named as the file")
    ] = None,
    only: Annotated[list[str] | None, typer.Option(help="Train just this agent; can be repeated.")] = None,
    steps: Annotated[int | None, typer.Option(min=1, help="Train for this many decisions instead.")] = None,
    workers: Annotated[
        int | None, typer.Option(min=1, help="Agents trained at once.", show_default="all cores")
    ] = None,
    overwrite: Overwrite = False,
) -> None:
    """Train PPO agents, and save each with its card."""
    from roadworthy.core.errors import suggestion
    from roadworthy.evaluation.options import available_cores
    from roadworthy.training.parallel import refuse_to_overwrite, train_all
    from roadworthy.training.recipes import read_recipes

    with _talking() as console:
        listed = {recipe.name: recipe for recipe in read_recipes(recipes)}
        folder, chosen = out or recipes.with_suffix(""), []
        for name in dict.fromkeys(only or listed):
            if name not in listed:
                raise RoadworthyError(f'There is no agent "{name}". {suggestion(name, listed)}', str(recipes))
            if not overwrite:
                refuse_to_overwrite(folder / f"{name}.zip")
            chosen.append(listed[name].but(steps=steps))
        train_all(chosen, folder, workers or available_cores(), console)


@app.command()
def improve(
    paths: FeaturePaths = None,
    out: Annotated[Path, typer.Option(help="Where to save the agent.")] = Path("models/improved.zip"),
    steps: Annotated[
        int | None, typer.Option(min=1, help="The budget, in decisions.", show_default="the recipe's")
    ] = None,
    minutes: Annotated[float | None, typer.Option(min=0, help="Also stop training after this long.")] = None,
    start: Annotated[Path | None, typer.Option(help="Go on from this agent, with its observation and network.")] = None,
    recipe: Annotated[
        Path | None, typer.Option(help="A YAML file with the agent's observation, actions and hyper-parameters.")
    ] = None,
    final_episodes: Annotated[
        int | None, typer.Option(min=1, help="For the verdict.", show_default="-D episodes")
    ] = None,
    training_seed: Annotated[
        int | None, typer.Option(min=0, help="Of the weights and episodes.", show_default="the recipe's")
    ] = None,
    whole_budget: Annotated[bool, typer.Option("--whole-budget", help="Go on after a round has passed.")] = False,
    plain: Annotated[bool, typer.Option("--plain", help="Train on the reward alone, for comparison.")] = False,
    overwrite: Overwrite = False,
    defines: Defines = None,
) -> None:
    """Train PPO against feature files until it passes them. After an interruption, the same command resumes."""
    from roadworthy.cli.checking import configured

    with _talking() as console:
        features, options = configured(paths, defines)
        features.insist()
        from roadworthy.cli.improving import run_improvement
        from roadworthy.training.default_recipes import default_recipe
        from roadworthy.training.improving import TrainingTask
        from roadworthy.training.parallel import refuse_to_overwrite
        from roadworthy.training.recipes import read_recipes

        out = out if out.suffix == ".zip" else out.with_name(f"{out.name}.zip")
        if not overwrite:
            refuse_to_overwrite(out)
        options.code.load()
        chosen = read_recipes(recipe)[0] if recipe else default_recipe(features.scenarios, options, start)
        chosen = chosen.but(steps=steps, seed=training_seed)
        task = TrainingTask(features, options, chosen, out, start, minutes, final_episodes, whole_budget, not plain)
        passed = run_improvement(task, console)
    raise typer.Exit(not passed)


@app.command()
def hunt(
    paths: FeaturePaths = None,
    agent: Annotated[
        str | None, typer.Option(help="A model file or baseline.", show_default="as in behave.ini")
    ] = None,
    budget: Annotated[
        int, typer.Option(min=1, max=10**8, help="Episodes to search, shared by the scenarios.")
    ] = 10_000,
    out: Annotated[Path, typer.Option(help="The folder for the report and what was found.")] = Path("found"),
    map_over: Annotated[
        tuple[str, str] | None, typer.Option("--map", help='Two ranges, as in "lead gap" "lead speed".')
    ] = None,
    defines: Defines = None,
) -> None:
    """Search the ranges of staged situations, or a default space, for violations.

    Exits 1 if it finds any, or else 3 if a scenario was never put to the test.
    """
    from roadworthy.cli.checking import configured

    with _talking() as console:
        features, options = configured(paths, defines)
        features.insist()
        from roadworthy.cli.hunting import run_hunt

        options = options.but(agents=agent or options.agents)
        verdict = run_hunt(features.scenarios, features.vocabulary, options, budget, out, map_over or (), console)
    raise typer.Exit(_EXIT_STATUS[verdict])
