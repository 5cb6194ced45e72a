"""Numbers in figures, and units in spellings that the grammar knows."""

import re

_SMALL = (
    "zero one two three four five six seven eight nine ten eleven twelve thirteen fourteen fifteen sixteen seventeen "
    "eighteen nineteen"
)
_TENS = "twenty thirty forty fifty sixty seventy eighty ninety"
_NUMBERS = {word: value for value, word in enumerate(_SMALL.split())} | {
    word: 10 * value for value, word in enumerate(_TENS.split(), 2)
}
_NUMBER_WORD = re.compile(rf"\b(?:({_TENS.replace(' ', '|')})[- ](?=\w))?({'|'.join(_NUMBERS)})\b")
_MULTIPLES = {"thousand": 10**3, "million": 10**6, "billion": 10**9}
_COUNT = r"(?:\ba |(?<![\d.,])(?<!\d )(\d{1,3}(?:\.\d\d?)?) |(?<=per )|(?<=every ))"
_HUNDREDS = re.compile(rf"{_COUNT}hundred\b(?: (?:and )?(\d\d?)\b(?![.,]\d))?")
_MULTIPLE = re.compile(rf"{_COUNT}({'|'.join(_MULTIPLES)})\b")
_SPELLINGS = [
    (re.compile(pattern), to)
    for pattern, to in (
        (r"\bhalf an? (?=second|met(?:re|er)|minute|hour)", "0.5 "),
        (r"(?<![\d.,])(\d+) and a half\b", r"\1.5"),
        (r"\b(within|than|for|least|most|of|after|by|under|below|above) an? (second|minute|hour|met(?:re|er))\b(?! "
         r"(?:vehicle|car|time|lane))", r"\1 1 \2"),
        (r"(?<=\d) ?per ?cent\b", " %"),
        (r"(?<![a-z])(?:km/hr|km/hour|kmph|km per hour|km an hour)\b", "km/h"),
        (r"(?<![a-z])(?:mi/h|miles an hour)\b", "mph"),
        (r"(?<![a-z])m/sec(?![a-z])|(?<![a-z])(?:mps|m per second)\b", "m/s"),
        (r"(?<![a-z])met(?:re|er)s per second cubed\b", "m/s3"),
        (r"(?<![a-z])msecs?\b", "ms"),
        (r"(?<![a-z/])hrs?\b", "h"),
        (r"(?<![a-z])mins\b", "min"),
        (r"(?<![a-z])kms\b", "km"),
    )
]  # fmt: skip


def in_figures(text: str) -> str:
    """`text` is in lower case."""
    text = _NUMBER_WORD.sub(lambda found: str(_NUMBERS.get(found[1], 0) + _NUMBERS[found[2]]), text)
    text = _HUNDREDS.sub(lambda found: f"{100 * float(found[1] or 1) + int(found[2] or 0):.0f}", text)
    text = _MULTIPLE.sub(lambda found: f"{float(found[1] or 1) * _MULTIPLES[found[2]]:.0f}", text)
    for spelling, to in _SPELLINGS:
        text = spelling.sub(to, text)
    return text
