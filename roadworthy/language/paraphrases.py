"""Requirements that are named or told, and not put as a comparison. They are rewritten before the idioms."""

import re

from roadworthy.core.errors import RoadworthyError
from roadworthy.core.units import NUMBER, read_number
from roadworthy.language.idioms import AMOUNT, BOUND, DENIAL, LOWER, UPPER, Rule

_SECONDS = rf"{NUMBER} (?:s|seconds?)"
_CHANGES = r"(?:(?:any )?2 )?(?:consecutive |successive )?lane changes"
_WORDS = {"one": "1", "two": "2", "three": "3", "four": "4"}


def _percentage(part: str, whole: str) -> str:
    episodes = read_number(whole, large=True)
    if episodes <= 0:
        raise RoadworthyError('The number of episodes must be above 0, as in "1 in 100 episodes".')
    return f"{100 * read_number(part) / episodes:.12f} % of episodes"


def _confidence(match: re.Match[str]) -> str:
    if read_number(match[2]) != 95:
        raise RoadworthyError(f"Bounds are always at 95% confidence. Leave out the {match[2]}%.")
    return match[1]


def _which_episodes(match: re.Match[str]) -> str:
    raise RoadworthyError(
        f'This can be read in two ways. For the mean, write "the average distance is {match[1]}". '
        'For each episode, set a least speed, as in "the speed is at least 20 m/s".'
    )


PARAPHRASES: list[Rule] = [
    # Shares
    (rf"({NUMBER}) (?:out of|in|of)(?: every)? ({NUMBER}) (?:episodes|runs)", lambda m: _percentage(m[1], m[2])),
    (rf"^(.*%.*) (?:with|at)(?: a)? ({NUMBER}) % confidence(?: level)?", _confidence),
    (
        rf"^((?:(?:{LOWER}) )?{NUMBER} %) of (all |the )?episodes (?:are (?:collision|crash|accident)[- ]free"
        r"|(?:end|finish|are completed) without a collision|have no collisions?)",
        r"the agent does not collide in \1 of \2episodes",
    ),
    (
        rf"^(?:there (?:is|are) )?({UPPER}) ({NUMBER}) collisions? (?:in|per) ({NUMBER}) (?:episodes|runs)$",
        lambda m: f"the agent collides in {m[1]} {_percentage(m[2], m[3])}",
    ),
    (rf"^in ((?:{BOUND}) {NUMBER} % of (?:all |the )?episodes) (.+)", r"\2 in \1"),
    (
        rf"^the agent spends ((?:{BOUND}) {NUMBER} %) of (?:the|its) time ((?:(?! and | or | unless ).)+)$",
        r"the agent is \2 for \1 of the time",
    ),
    (rf"^the agent is with an? ([a-z -]+?)(?: of)? ({BOUND})", r"the \1 is \2"),
    # Following
    (r"the agent is (?:never|not) closer than", r"the agent never is closer than"),
    (
        r"the agent (?:obeys|follows|respects|observes|keeps|keeps to|complies with) the "
        rf"(?:({'|'.join(_WORDS)})-|({NUMBER}) (?:- )?)second rule",
        lambda m: f"the time headway is at least {m[2] or _WORDS[m[1]]} s",
    ),
    (
        r"the agent (?:restores|regains|recovers|re-establishes) (?:an?|the|its) "
        rf"((?:time )?(?:headway|gap)|ttc|time to collision) (?:of|to) (?:at least )?({AMOUNT})(?= within)",
        r"the \1 is at least \2",
    ),
    # Speed and distance
    (
        rf"the agent (?:reaches|accelerates to|gets back to|regains)(?: a speed of)?(?: at least)? "
        rf"({NUMBER} (?:m/s|km/h|kph|mph)) (?:within|in (?:under|less than|at most))",
        r"the speed is at least \1 within",
    ),
    (
        rf"the agent (?:slows|slows down|brakes|decelerates) to ({NUMBER} (?:m/s|km/h|kph|mph))(?= within)",
        r"the speed is at most \1",
    ),
    (
        rf"the agent (?:({DENIAL}) )?(exceeds?)(?= the speed of)",
        lambda m: f"the speed {m[1] or ''} {m[2]}",
    ),
    (
        rf"^the agent (?:travels|covers|drives) ((?:{BOUND}) {NUMBER} (?:k?m|met(?:re|er)s|miles?)) on average",
        r"the average distance is \1",
    ),
    (
        rf"^the agent (?:travels|covers|drives) ((?:{BOUND}) {NUMBER} (?:k?m|met(?:re|er)s|miles?))"
        r"(?: per episode| in (?:each|every) episode)?$",
        _which_episodes,
    ),
    # Lane changes
    (
        rf"^no lane change (?:takes|lasts) (?:longer|more) than ({_SECONDS})",
        r"the agent is never changing lane for more than \1",
    ),
    (
        rf"^(?:there (?:is|are) |the agent (?:waits|leaves) )?at least ({_SECONDS})"
        rf"(?: pass(?:es)?| elapses?)? between {_CHANGES}",
        r"the agent changes lane at most once in any \1",
    ),
    (
        rf"^(?:the (?:time|interval) between {_CHANGES} is|{_CHANGES} are) at least ({_SECONDS})(?: apart)?",
        r"the agent changes lane at most once in any \1",
    ),
    (
        r"^(?:(?:(?:every|each|a|any) lane change|(?:all )?lane changes) "
        r"(?:(?:is|are) (?:completed|complete|finished)|completes?|finish(?:es)?|takes?|lasts?)"
        r"|the agent (?:completes|finishes) (?:(?:every|each|a|any) lane change|(?:all |its )?lane changes))"
        rf" (?:within|(?:in )?(?:{UPPER}|no longer than)) ({_SECONDS})",
        r"the agent is never changing lane for more than \1",
    ),
]
