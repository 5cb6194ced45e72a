"""behave's hooks. Roadworthy's runner has planned the whole run before any of them is called."""

from behave.runner import Context

from roadworthy.bdd.steps import require_runner


def before_all(context: Context) -> None:
    require_runner(context)
