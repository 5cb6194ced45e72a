"""Counts, rates and shares of things that happen, from a noun ("no at-fault collisions") to the agent's act."""

import re
from collections.abc import Callable

from roadworthy.core.errors import RoadworthyError
from roadworthy.core.units import NUMBER, read_number
from roadworthy.language.wording.patterns import (
    BOUND,
    DENIAL,
    LENGTH,
    LOWER,
    SPACING,
    TIME,
    UPPER,
    Rule,
    any_of,
    doing,
)
from roadworthy.language.wording.synonyms import HAPPENINGS

_ACTS = {noun: act for act, nouns in HAPPENINGS.items() for noun in nouns}
_ACTS |= {re.sub(r"^(.*?collision|.*)", r"\1s", noun, count=1): act for noun, act in _ACTS.items()}
_NOUN = rf"(?P<noun>{any_of(_ACTS)})"
_SOME = rf"(?:(?:an?|any|all|a single|at least 1) )?{_NOUN}"
_OCCUR = r"(?:occurs?|happens?|takes? place|(?:is|are) (?:registered|recorded|detected|observed|reported))"
_HAS = rf"(?:{doing('have make do perform execute experience record suffer')}|is involved in)"
_LIMIT = rf"(?P<bound>{UPPER}) (?P<size>{NUMBER})"
_STATISTIC = r"the (?:(?:\S+ ){1,3}(?:rate|probability)|(?:number|share|average \S+ between)(?: (?!is |the )\S+)+?)"
_EPISODES = r"of (?P<all>all |the )?episodes"
_SHARE = rf"(?P<share>(?:(?:{BOUND}) )?{NUMBER} % of (?:all |the )?episodes)"
_ENDS = doing("end finish result terminate")
_PER = r"(?P<per>(?:per|in|every)(?: (?!is )\S+)+?)"


def _saying(template: str) -> Callable[[re.Match[str]], str]:
    """The template names groups, and `act` for what the noun means."""
    return lambda m: template.format(act=_ACTS[m["noun"]], **m.groupdict(""))


def _percentage(part: str, whole: str) -> str:
    episodes = read_number(whole, large=True)
    if episodes <= 0:
        raise RoadworthyError('The number of episodes must be above 0, as in "1 in 100 episodes".')
    return f"{100 * read_number(part) / episodes:.12f} % of episodes"


def _of_episodes(match: re.Match[str]) -> str:
    """An episode has one collision at most, so only those can be counted as episodes."""
    if "collision" not in match["noun"]:
        return match[0]
    return f"the agent {_ACTS[match['noun']]} in {match['bound']} {_percentage(match['size'], match['whole'])}"


def _confidence(match: re.Match[str]) -> str:
    percent = match[2] or match[3]
    if read_number(percent) != 95:
        raise RoadworthyError(f"Bounds are always at 95% confidence. Leave out the {percent}%.")
    return match[1]


def _which_unit(match: re.Match[str]) -> str:
    before, size = match[1], read_number(match[2])
    raise RoadworthyError(f'This has no unit. Write "{before} {size * 100:g}%" or "{before} {size:g}%".')


def _which_end(_: re.Match[str]) -> str:
    raise RoadworthyError(
        'A rear-end collision has two vehicles. Write "the agent does not run into the vehicle ahead" or "the agent '
        'is not struck from behind".'
    )


_BLAME: list[Rule] = [
    (r"(?:attributed|due) to the agent|blamed on the agent", "attributable to the agent"),
    (
        r"(collisions?) (?:(?:that|which) (?:is|are) )?(?:caused by the agent|attributable to the agent|the agent 's "
        r"fault|(?:for|in) which the agent is (?:responsible|at fault|to blame)|where the agent is at fault)",
        r"at-fault \1",
    ),
    (
        r"^(?:no|none of the) (?:collisions?|crashes) (?:is|are) (?:caused by the agent|the agent 's fault"
        r"|attributable to the agent|the fault of the agent)",
        "no at-fault collision",
    ),
    (
        r"^(?:an?|any|all) collisions? (?:that occurs? )?(?:is|are) (?:not|never) (?:the agent 's fault|caused by the "
        r"agent|the fault of the agent|attributable to the agent)",
        "no at-fault collision",
    ),
    (
        r"^(?:an?|every|each|all) collisions? (?:that occurs? )?(?:is|are) (?:(?:the other|another) (?:driver"
        r"|vehicle|party) 's fault"
        r"|(?:caused by|the fault of) (?:another vehicle|other vehicles|others|the other (?:driver|vehicle)))",
        "no at-fault collision",
    ),
    (
        r"the agent is (?:not|never) (?:at fault|responsible|to blame) (?:for|in)(?= more than \S+ collision)",
        "the agent never causes",
    ),
    (
        r"the agent (causes|is (?:at fault|responsible|to blame) (?:for|in))(?= (?:no|(?:(?:"
        + UPPER
        + r") )?\S+) collision)",
        "the agent causes",
    ),
    (
        rf"the agent ((?:{DENIAL} )?)causes? ((?:no|(?:(?:{BOUND}) )?{NUMBER})) (?:at-fault )?(collisions?)",
        r"the agent \1has \2 at-fault \3",
    ),
    (rf"{doing('cause')} (?:an?|any) at-fault collisions?", lambda m: f"{m[0].split()[0]} a collision"),
    (r"without (?:crashing|colliding)$", "without a collision"),
    (
        r"((?:causes?|for|in|of) (?:a collision|(?:any )?collisions)) (?:that occurs?|that happens?"
        r"|with (?:another vehicle|(?:any )?other vehicles?))",
        r"\1",
    ),
    (r"a at-fault", "an at-fault"),
    (
        rf"the agent {DENIAL} causes? (?:a |any )?rear-end collisions?(?! with)",
        "not ( the agent causes a collision and ( the agent runs into the vehicle ahead or the agent is struck from "
        "behind ) )",
    ),
    (r"rear-end collisions?(?! with)", _which_end),
]
_STATISTICS: list[Rule] = [
    (
        rf"^the agent (?:has|achieves|maintains|keeps|shows|reaches) (?:an?|its|the) ((?:\S+ ){{1,2}}(?:rate"
        rf"|probability))(?: of)?(?= (?:{BOUND}|0)(?!\S))",
        r"the \1 is",
    ),
    (rf"^the agent (?:is|has) at most(?= {NUMBER} lane)", "there are at most"),
    (
        rf"^there (?:is|are) (?:on average )?((?:{LOWER}) {SPACING})(?: of driving)? between (\S+(?: \S+)??)"
        rf"(?: on average)?$",
        lambda m: f"the agent drives {m[1]} between {m[2]} on average" if "average" in m[0] else m[0],
    ),
    (
        rf"^(.*%.*) (?:with|at)(?: an?)? (?:({NUMBER}) % confidence(?: level)?|confidence(?: level)? of ({NUMBER}) %)",
        _confidence,
    ),
    (r"between (?:2 )?(?:consecutive |successive )?(collisions|at-fault collisions)", r"between \1"),
    (r"the (?:risk|chance|likelihood) of", "the probability of"),
    (r"the (?:percentage|fraction|proportion|ratio) of", "the share of"),
    (r"the (?:total|overall|observed) (number of|\S+ rate)", r"the \1"),
    (
        rf"the (?:average|mean) (\S+ rate|number of(?= collisions|.* per (?:{NUMBER} )?(?:km|mi|min|h)(?!\S)))",
        r"the \1",
    ),
    (r"the mean (time|distance)(?: driven| travell?ed)? between", r"the average \1 between"),
    (r"the average distance (?:driven|travell?ed) between", "the average distance between"),
    (r"the probability of (?:colliding|crashing)", "the probability of a collision"),
    (rf"the probability of {_SOME}(?: per episode| in an episode)?", r"the \g<noun> probability"),
    (
        rf"the (?:rate|frequency) of {_NOUN}|the (?P<counted>collision|lane change) frequency",
        r"the \g<noun>\g<counted> rate",
    ),
    (r"^(the .+ (?:rate|probability)) per episode", r"\1"),
    (rf"^(the .+ rate) (per (?:{NUMBER} )?\S+) (.+)", r"\1 \3 \2"),
    (rf"^(?:the )?{_NOUN}(?= per .+ (?:is|are|stays?|{DENIAL}) )", r"the number of \g<noun>"),
    (rf"^{_NOUN} (?:is|are)(?= (?:{UPPER}) {NUMBER} (?:per|in) )", r"the number of \g<noun> is"),
    (
        rf"^(the agent {doing('drive travel cover')} (?:{LOWER}) {SPACING}) per (collision|at-fault collision)"
        rf"(?: on average)?$",
        r"\1 between \2s on average",
    ),
    (rf"the {_NOUN} count", r"the number of \g<noun>"),
    (
        rf"^({_STATISTIC}) (?:{DENIAL} (?:exceeds?|(?:go|goes|rises?) above)|is (?:not|never) (?:above|over"
        rf"|more than))",
        r"\1 is at most",
    ),
    (
        rf"^({_STATISTIC}) (?:{DENIAL} (?:drops?|falls?) below|is (?:not|never) (?:below|under|less than))",
        r"\1 is at least",
    ),
    (rf"^({_STATISTIC}) exceeds", r"\1 is more than"),
    (rf"^({_STATISTIC}) (?:stays|remains|are)", r"\1 is"),
    (
        rf"^(the .+ probability is (?:{BOUND})) ({NUMBER})(?: per episode)?$",
        lambda m: f"{m[1]} {_percentage(m[2], '1')}",
    ),
    (rf"^(the .+ rate is (?:{BOUND})) (0\.\d+)$", _which_unit),
    (r"^(the .+) probability is", r"\1 rate is"),
    (
        rf"({NUMBER}) (?:episodes? )?(?:out of|in|of)(?: every)? ({NUMBER}) episodes",
        lambda m: _percentage(m[1], m[2]),
    ),
    (
        rf"({NUMBER}) (?:episodes? (?:out of|in)|(?:out of|in)(?= {NUMBER}$))(?: every)? ({NUMBER})(?! \S+$)",
        lambda m: _percentage(m[1], m[2]),
    ),
    (
        rf"^the (?:success|arrival|goal-reaching|completion) rate is ({LOWER}) ({NUMBER}) %(?: {_EPISODES})?",
        r"the agent arrives in \1 \2 % of \g<all>episodes",
    ),
    (r"^the agent is collision-free(?= in )", "the agent never collides"),
    (r"^the (?:collision-free|collision avoidance|survival) rate is", "the share of collision-free episodes is"),
    (rf"^the share of (collision-free|successful) episodes is ((?:{BOUND}) {NUMBER} %)", r"\2 of episodes are \1"),
    (
        rf"^the share of (all |the )?episodes (?:that |which )?(.+) is ((?:{BOUND}) {NUMBER} %)$",
        r"\3 of \1episodes \2",
    ),
]
_SHARES: list[Rule] = [
    (
        rf"(?:more than|over)(?= {NUMBER} % of (?:all |the )?episodes (?:.* )?(?:collision-free|without|no)(?!\S))",
        "at least",
    ),
    (rf"^the agent survives(?: in)? {_SHARE}$", r"the agent never collides in \1"),
    (
        rf"^the agent (?:completes|finishes|survives) {_SHARE} without (?:crashing|colliding|{_SOME})",
        lambda m: f"the agent never {_ACTS[m['noun'] or 'collision']} in {m['share']}",
    ),
    (rf"^{_SHARE} (?:in which|where) (.+)", r"\2 in \1"),
    (
        rf"^{_SHARE} {_ENDS} (?:with the agent (?:reaching|arriving at|at)|at) (?:its|the) (?:goal|destination)",
        r"the agent arrives in \1",
    ),
    (rf"^{_SHARE} (?:(?:is|are) successful|succeeds?|{_ENDS} (?:successfully|in success))", r"the agent arrives in \1"),
    (rf"^{_SHARE} (?:is|are) collision-free", r"the agent never collides in \1"),
    (
        rf"^{_SHARE} (?:(?:{_ENDS}|(?:is|are) (?:completed|finished)|completes?) without|without|(?:has|have) "
        rf"no) {_SOME}",
        _saying("the agent never {act} in {share}"),
    ),
    (
        rf"^(?P<share>(?:{UPPER}) {NUMBER} % of (?:all |the )?episodes) (?:may )?(?:(?:{_ENDS}|ending) (?:in|with)|with"
        rf"|{doing('have contain involve include')}) {_SOME}",
        _saying("the agent {act} in {share}"),
    ),
    (
        rf"^the {_NOUN} rate is {_LIMIT} %(?: {_EPISODES})?",
        _saying("the agent {act} in {bound} {size} % of {all}episodes"),
    ),
    (
        rf"^(?:there (?:is|are) |the agent {_HAS} )?{_LIMIT} {_NOUN}(?: {_OCCUR})? (?:in|per|over|across|out of)"
        rf"(?: every)? "
        rf"(?P<whole>{NUMBER}) episodes$",
        _of_episodes,
    ),
]
_COUNTS: list[Rule] = [
    (
        rf"^the (?:number of {_NOUN}) {_PER} is (?P<limit>(?:(?:{UPPER}) )?{NUMBER})$",
        r"there are \g<limit> \g<noun> \g<per>",
    ),
    (
        rf"^the number of {_NOUN} (?:is|=|equals)(?: equal to| exactly)? (?P<limit>(?:(?:{UPPER}) )?{NUMBER})",
        r"there are \g<limit> \g<noun>",
    ),
    (rf"^the {_NOUN} rate is 0(?: %)?$", r"there are 0 \g<noun>"),
    (
        rf"^the {_NOUN} rate is {_LIMIT}(?: (?:collisions?|changes?|lane changes?))?(?= per | in )",
        r"there are \g<bound> \g<size> \g<noun>",
    ),
    (
        rf"(?:the agent {DENIAL} {_HAS}|there (?:is|are) (?:never|not)) more than (?P<size>{NUMBER}) {_NOUN}",
        r"there are at most \g<size> \g<noun>",
    ),
    (
        rf"(?:^|there (?:is|are) |the agent {_HAS} ){_LIMIT} {_NOUN}(?: {_OCCUR}| (?:is|are) (?:made|performed"
        rf"|allowed))?",
        _saying("the agent {act} {bound} {size} times"),
    ),
    (
        rf"^the average (?:time between (?P<noun>collisions|at-fault collisions|lane changes|road departures)) is "
        rf"(?:{LOWER}) (?P<span>{TIME})(?: of driving)?$",
        _saying("the agent {act} at most once per {span}"),
    ),
    (
        rf"^the average distance between {_NOUN} is (?:{LOWER}) (?P<span>{LENGTH})$",
        _saying("the agent {act} at most once per {span}"),
    ),
    (
        rf"^the agent {doing('drive travel cover go')}(?: on average| an average of)? (?:{LOWER}) (?P<span>{SPACING})"
        rf"(?: on average)? between {_NOUN}(?: on average)?$",
        lambda m: _saying("the agent {act} at most once per {span}")(m) if "average" in m[0] else m[0],
    ),
]
_NONE: list[Rule] = [
    (
        rf"^the agent drives for(?: at least)? ({TIME}) without {_SOME}$",
        lambda m: f"the agent never {_ACTS[m['noun']]} while the time since the start is at most {m[1]}",
    ),
    (
        rf"(?:^|there (?:is|are) |the agent {_HAS} )(?:no|0) {_NOUN}"
        rf"(?: (?:may )?{_OCCUR}| (?:is|are) (?:allowed|permitted|made|performed|initiated|started|executed))?",
        _saying("the agent does not {act}"),
    ),
    (rf"no {_NOUN} {_OCCUR}", _saying("the agent does not {act}")),
    (
        rf"(?:there (?:is|are) (?:never|not)|the agent is (?:never|not) involved in) {_SOME}",
        _saying("the agent does not {act}"),
    ),
    (rf"the agent {DENIAL} {_HAS} {_SOME}", _saying("the agent does not {act}")),
    (
        rf"^{_SOME} (?:{DENIAL} {_OCCUR}|(?:is|are) (?:avoided|prevented|forbidden|prohibited|(?:not|never) "
        rf"(?:allowed|permitted)))",
        _saying("the agent does not {act}"),
    ),
    (rf"the agent (?:avoids|prevents) {_SOME}", _saying("the agent does not {act}")),
    (
        rf"^(?:(?:the|each|every|all) (?:episodes?|scenario|simulation|test|drive) (?:{_ENDS}|completes?|(?:is|are) "
        rf"completed)"
        rf"|the agent (?:(?:completes|finishes) (?:the|each|every|all|its) (?:episodes?|drive|scenario|simulation"
        rf"|test|trip|journey)|drives|gets through)) (?:without|with no) {_SOME}",
        _saying("the agent does not {act}"),
    ),
    (rf"^no episodes? (?:{_ENDS} (?:in|with)|{doing('have contain')}) {_SOME}", _saying("the agent does not {act}")),
    (
        r"^(?:(?:the|each|every|all) episodes? (?:is|are)|the agent (?:is|drives)) collision-free",
        "the agent does not collide",
    ),
    (
        r"^the agent (?:has|is) (?:not|never) (?:collided|crashed)$|^no collisions? (?:has|have) occurred$",
        "the agent does not collide",
    ),
    (rf"{_SOME} {_OCCUR}", _saying("the agent {act}")),
    (rf"(?:there is|the agent (?:has|is involved in)) an? {_NOUN}", _saying("the agent {act}")),
    (
        r"does not (collides|causes|changes|leaves|runs|passes)",
        lambda m: f"does not {re.sub('(?<=ss)es$|s$', '', m[1])}",
    ),
    (r"the agent fails to (?=brake|stop|arrive|reach)(\S+)", r"the agent does not \1"),
]
RATES = [*_BLAME, *_STATISTICS, *_SHARES, *_COUNTS, *_NONE]
