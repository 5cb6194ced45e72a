"""`roadworthy improve`."""

import secrets

from rich.console import Console

from roadworthy.core.files import write_together
from roadworthy.evaluation.options import FRESH_SEEDS
from roadworthy.monitoring.verdict import Verdict
from roadworthy.reporting.console import print_findings, print_totals
from roadworthy.reporting.rounds import as_line, as_plot, as_table
from roadworthy.reporting.terminal import progress, say
from roadworthy.training.improving import Improvement, TrainingTask


def run_improvement(task: TrainingTask, console: Console) -> bool:
    """Returns whether the agent that was kept passed its final verdict."""
    improvement = Improvement(task, progress)
    if improvement.rounds:
        say(console, f"Resuming after round {len(improvement.rounds)}.")
    for one in improvement.train():
        say(console, as_line(one))
    rounds, chosen, seed = improvement.rounds, improvement.chosen, secrets.choice(FRESH_SEEDS)
    say(console, f"\nKeeping round {rounds[chosen].number}. Its verdict, on fresh seeds from {seed}:")
    results = improvement.conclude(seed)
    print_findings(console, results)
    print_totals(console, results, 0)
    table, plot = (task.out.with_name(f"{task.out.stem}-rounds{suffix}") for suffix in (".csv", ".png"))
    write_together({table: as_table(rounds), plot: as_plot(rounds, chosen)})
    improvement.clear_work()
    say(console, f"Saved {task.out} with its card, and the rounds in {table} and {plot}.")
    return all(result.verdict is Verdict.PASSED for result in results)
