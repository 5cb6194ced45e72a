"""From the way people talk to the way they write: "we", "someone", and words that add nothing."""

import re
from collections.abc import Callable

_WORDINGS: list[tuple[re.Pattern[str], str | Callable[[re.Match[str]], str]]] = [
    (re.compile(rf"(?<![\w'-])(?:{pattern})(?![\w'-])"), to)
    for pattern, to in (
        (r"(there|it|that) ?'s", r"\1 is"),
        (r"we (?:do not|don't)", "the agent does not"),
        (r"we(?:'re| are)", "the agent is"),
        (r"we have(?= \S+ lanes)", "there are"),
        (r"we have(?= an?(?:other)? (?:\S+ )?(?:car|vehicle))", "there is"),
        (r"we(?:'ve| have)(?: got)?(?! to)", "the agent has"),
        (r"we(?! run| simulate| test)|us", "the agent"),
        (r"our(?: own)?(?! (?:ego|agent|vehicle|car|policy)\b)", "the agent's"),
        (r"someone(?: else)?|somebody(?: else)?|some (?:other )?(?:car|vehicle)", "another vehicle"),
        (r"anyone(?: else)?|anybody(?: else)?", "any vehicle"),
        (r"(?<!stand )(?<!stands )(?<!standing )(?<!sitting )(?<!stay )(?<!stays )still(?= \w)", ""),
        (r"actually|really|simply|basically|currently|already|fairly|quite|pretty|somewhere(?= between)", ""),
        (r"any(?= (?:harder|faster|slower|closer|longer|lower|higher|more|less) than)", ""),
        (r"(?:be|is) able to(?= (?:stop|avoid|arrive|reach|keep|maintain|come to)| \S+ at least .* between )", ""),
        (
            r"(lower|higher|less|more|greater|smaller|bigger|larger|faster|slower|closer|longer|shorter) (?:as|then"
            r"|that|of)(?= \d)",
            r"\1 than",
        ),
        (r"more (fast|slow)(?:ly)?|more (clos)e", r"\1\2er"),
        (r"on (more than|at most|no more than|fewer than|less than) (\S+) occasions?", r"\1 \2 times"),
        # Elsewhere, "up to" is a limit.
        (
            r"(?<!may )(?<!can )(?:get|go|come|climb|rise)(s|es)?(?: back)? up to",
            lambda m: "rises to" if m[1] else "rise to",
        ),
        (r"(?<!may )(?<!can )(?:speed|accelerate)(s?)(?: back)? up to", r"accelerate\1 to"),
        (r"i (?:expect|want|require) (the \S+(?: vehicle| car)?) to", r"\1 shall"),
        (r"is to(?= be| stay| remain| keep)", "shall"),
        (r"it exists|there exists", "there is"),
        (r"avg\.?(?: \.)?", "average"),
        (r"the ahead (vehicle|car)", r"the \1 ahead"),
        (r"from the rear", "from behind"),
        (r"(retain|preserve)(s?)", r"keep\2"),
        (r"(is )?trail(?:s|ing)(?= an?(?:other)? | the )", "is following"),
        (r"the lead(?! (?:vehicle|car)|-)", "the leader"),
        (r"pull(s?) (?:in )?in front(?: of (?:the agent|the ego(?: vehicle| car)?))?", r"cut\1 in"),
        (r"(in|into|to|from|on) ((?:left|right|middle|same|target|adjacent|leftmost|rightmost) lane)", r"\1 the \2"),
    )
]


def as_written(text: str) -> str:
    """`text` is in lower case."""
    for wording, to in _WORDINGS:
        text = wording.sub(to, text)
    return " ".join(text.split())
