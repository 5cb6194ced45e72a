"""Steps and scenarios as they are written."""

from dataclasses import dataclass, field

Table = list[tuple[int, list[str]]]  # the rows with their line numbers, headings first


@dataclass(frozen=True)
class StepText:
    clause: str  # given, when or then
    text: str
    line: int
    table: Table | None = field(default=None, hash=False)
    source: int = 0  # 0 in the Feature's Background, 1 in a nearer one, 2 in the scenario itself
    keyword: str = ""  # as written


@dataclass(frozen=True)
class ScenarioText:
    file: str
    line: int
    feature: str
    title: str
    description: str
    tags: tuple[str, ...]
    steps: tuple[StepText, ...]
    outline: "ScenarioText | None" = None  # of which this is a row, with its placeholders
    examples: tuple[tuple[str, str], ...] = ()  # that row's values, by their headings

    @property
    def where(self) -> str:
        return f"{self.file}:{self.line}"

    @property
    def wording(self) -> list[str]:
        """The steps and the rows of their tables, as written."""
        rows = {step: [f"| {' | '.join(cells)} |" for _, cells in step.table or []] for step in self.steps}
        return [line for step in self.steps for line in (f"{step.keyword} {step.text}", *rows[step])]
