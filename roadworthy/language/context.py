"""Steps that lean on those before them, made to stand alone: "it cuts in after 1 s", "does not hit it"."""

import re
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace
from typing import TypeGuard

from roadworthy.core.errors import RoadworthyError
from roadworthy.core.stage import Behaviour
from roadworthy.language.choice import Choice
from roadworthy.language.grammar import Grammar
from roadworthy.language.setup_text import plain
from roadworthy.language.stage_lines import ADJECTIVES, VehicleLine
from roadworthy.language.texts import StepText
from roadworthy.language.wording.patterns import QUANTITY
from roadworthy.language.wording.rewording import reword

_KIND = f"(?:(?:{'|'.join(filter(None, ADJECTIVES))}|other|target|adjacent|cutting-in|merging) )?"
_INTRODUCED = re.compile(r"(?:there is )?(?:an?|another) (?:\S+ ){0,2}(?:vehicle|obstacle)\b|the vehicle ahead is \d")
_THAT_ONE = rf"(?:it|(?:the|that|this) {_KIND}(?:vehicle|obstacle)(?! ahead| behind| in ))"
_CONTINUED = re.compile(rf"(?:(?P<lead>the vehicle ahead)|{_THAT_ONE})(?P<rest> .+)")
_ITS_SPEED = re.compile(
    r"^(?:its|(the vehicle ahead)(?:'s)?) (?:initial )?speed is|^the speed of (the vehicle ahead) is"
)
_ITS_GAP = re.compile(
    r"^(?:the (?:initial )?(?:gap|distance|time gap|time headway|headway)(?: to (?:it|the vehicle ahead)| between "
    r"them)? is(?: initially)? (\d.*)"
    r"|the agent (?:is|starts) (\d.*) behind (?:it|the vehicle ahead))"
)
_AGENT_IN_LANE = re.compile(
    r"the agent (?:(?:is|drives|is driving|is travell?ing|starts) ([io]n the \S+ lane)|starts (in lane \d+))\.?"
)
_STRIKING = (
    r"(?:collides? with|hits?|crash(?:es)? into|runs? into|rear-ends?|strikes?|touch(?:es)?|contact with"
    r"|colliding with|hitting)"
)
_HITS_LEADER = re.compile(r"\b(collides? with|hits?|crash(?:es)? into|contact with) the vehicle ahead\b(?! in)")
_STOPS = re.compile(
    r"the agent (?:stops|comes to (?:a \S+|rest))(?: safely| without (?:a )?collisions?)?( in .* episodes)?"
)
_APPROACHES = re.compile(rf"the agent (?:approaches|is approaching) (?:{_THAT_ONE}|the vehicle ahead)\.?")
_ON_HIGHWAY = re.compile(r"(.+) on (?:the|a) (?:motorway|highway|freeway)\.?")
_EPISODES = re.compile(
    r",? (?:over|across|in|during|in (?:any|each|all) of(?: the)?|in all) (?P<count>\d[\d,]*) (?:test |simulated )?"
    r"(?:episodes|runs)\b,?"
)


def standing_alone(steps: Sequence[StepText], grammar: Grammar) -> list[StepText]:
    steps = _with_one_start(_with_whole_vehicles(steps, grammar), grammar)
    staged = [one.value for step in steps for one in _choices(step, grammar) if one.topic == "vehicle"]
    alone = len(staged) == 1 and not any("traffic" in step.text.casefold() for step in steps)
    must_stop = bool(staged) and _must_stop(steps, grammar)
    done: list[StepText] = []
    for step in steps:
        if done and re.match(r"its? ", step.text, re.IGNORECASE):
            step = _with_subject(step, done[-1])
        if step.clause == "when" and alone and _is_leader(staged[0]) and _APPROACHES.fullmatch(plain(step.text)):
            # A stop is judged once in each episode, and the stage has the agent approach in all of them.
            in_the_end = any(
                re.search("stop|halt|standstill", one.text) and "within" not in one.text
                for one in steps
                if one.clause == "then"
            )
            step = replace(step, text="the agent decides" if in_the_end else "the agent approaches the vehicle ahead")
        if step.clause == "then" and alone and _HITS_LEADER.search(plain(step.text)):
            # It is the same vehicle once the agent is beside it.
            step = replace(step, text=_HITS_LEADER.sub(r"\1 another vehicle", plain(step.text)))
        if step.clause == "then" and must_stop and (stops := _STOPS.fullmatch(_said(step))):
            step = replace(step, text=f"the agent stops before the obstacle{stops[1] or ''}")
        if step.clause == "then" and not grammar.understands(step.text):
            step = _with_object(step, done, staged[0] if alone else None)
            if counted := _without_episodes(step, grammar) or _without_road(step, grammar):
                step = counted[1]
                done.insert(0, counted[0])
        done.append(step)
    return done


def _must_stop(steps: Sequence[StepText], grammar: Grammar) -> bool:
    """Whether "the agent stops" means in the end, and not on every tick."""
    choices = [one for step in steps for one in _choices(step, grammar)]
    conducts = [one.value.conduct for one in choices if _is_leader(one.value)]
    conducts += [one.value for one in choices if one.topic == "conduct"]
    blocked = any(conduct[0] in (Behaviour.STANDS_STILL, Behaviour.BRAKES) for conduct in conducts)
    return blocked and all(step.clause == "then" or _choices(step, grammar) or _is_no_condition(step) for step in steps)


def _is_no_condition(step: StepText) -> bool:
    return bool(_APPROACHES.fullmatch(plain(step.text))) or _said(step) == "the agent decides"


def _choices(step: StepText, grammar: Grammar) -> list[Choice]:
    with suppress(RoadworthyError):
        return (step.clause != "then" and grammar.setup(step.text, step.table)) or []
    return []


def _with_whole_vehicles(steps: Sequence[StepText], grammar: Grammar) -> list[StepText]:
    """A vehicle that is described over several steps, in one. That is a When if its last part was."""
    done: list[StepText] = []
    places: list[int] = []
    for step in steps:
        text = _ITS_SPEED.sub(lambda m: f"{m[1] or m[2] or 'it'} is at", plain(step.text))
        text = re.sub(r"^(after \d\S* \S+?),? (.+)", r"\2 \1", text)
        text = _ITS_GAP.sub(r"the vehicle ahead is \1\2 ahead", text)
        more = _CONTINUED.fullmatch(text) if places and step.clause != "then" and not step.table else None
        is_clear = more and (places[-1] == len(done) - 1 if text.startswith("it ") else len(places) == 1)
        if more and is_clear:
            first = done[places[-1]]
            whole = replace(first, text=f"{first.text.rstrip('. ')}, and{more['rest']}", clause=step.clause)
            if _continues(first, step, whole, bool(more["lead"]), grammar):
                done[places[-1]] = whole
                continue
        if step.clause != "then" and _INTRODUCED.match(text):
            places.append(len(done))
        done.append(step)
    return done


def _continues(first: StepText, step: StepText, whole: StepText, is_lead: bool, grammar: Grammar) -> bool:
    if grammar.understands(first.text) and grammar.understands(step.text):
        return False
    lines = [one.value for one in _choices(whole, grammar) if one.topic == "vehicle"]
    if not lines:  # neither says enough yet, and a later step may
        return not (grammar.understands(first.text) or grammar.understands(step.text))
    return not is_lead or _is_leader(lines[0])


def _is_leader(line: object) -> TypeGuard[VehicleLine]:
    return isinstance(line, VehicleLine) and line.is_leader


def _with_one_start(steps: list[StepText], grammar: Grammar) -> list[StepText]:
    """On a stage, the agent's lane in a Given of its own is where it starts."""
    lanes = [
        (step, m) for step in steps if step.clause == "given" and (m := _AGENT_IN_LANE.fullmatch(plain(step.text)))
    ]
    if len(lanes) != 1:
        return steps
    ((named, lane),) = lanes
    others = [(step, one) for step in steps if step is not named for one in _choices(step, grammar)]
    starts = [(step, one.value) for step, one in others if one.name == "the start"]
    if len(starts) == 1 and starts[0][1].lane is None and starts[0][0].clause == "given":
        start = starts[0][0]
        whole = replace(start, text=f"{start.text.rstrip('. ')} {lane[1] or lane[2]}")
        if _choices(whole, grammar):
            return [whole if step is start else step for step in steps if step is not named]
    if not starts and any(isinstance(one.value, VehicleLine) for _, one in others):
        return [
            replace(step, text=f"the agent starts {lane[1] or lane[2]}") if step is named else step for step in steps
        ]
    return steps


def _said(step: StepText) -> str:
    with suppress(RoadworthyError):
        return reword(step.text, in_trigger=True)
    return ""


def _with_subject(step: StepText, before: StepText) -> StepText:
    """The subject of the step before. A Given or When after one that names two could speak of either."""
    pronoun, rest = step.text.split(" ", 1)
    typed, said = plain(before.text), _said(before)
    if pronoun.casefold() == "it":
        subject = re.match("the agent(?= )(?! speed)", typed) or re.match(f"{QUANTITY}(?= )", said)
        if step.clause != "then" and subject and "vehicle" in typed:
            return step
        if said.endswith("below the rss safe distance") and re.match(r"(?:\S+ be|is) restored", rest):
            return replace(step, text=f"the RSS safe distance {rest}")
        if not subject and step.clause != "then" and _names_leader(said):
            return replace(step, text=f"the vehicle ahead {rest}")
        return replace(step, text=f"{subject[0]} {rest}") if subject else step
    names_none = re.match("(?:there is )?no ", typed)
    if "vehicle" not in typed or (step.clause == "then" and (names_none or typed.startswith("the agent"))):
        return step
    is_leader = step.clause != "then" and _names_leader(said) and not typed.startswith("the agent")
    owner = "the vehicle ahead" if is_leader else "that vehicle"  # which is refused
    return replace(step, text=f"{owner}'s {rest}")


def _names_leader(said: str) -> bool:
    return bool(
        re.search(r"(?:the vehicle|a vehicle is(?: within \S+ \S+)?) ahead|following a vehicle", said)
    ) and not (re.search("lane|behind", said))


def _with_object(step: StepText, before: Sequence[StepText], only: object) -> StepText:
    """`only` is the staged vehicle, if there is no other on the road."""
    text = typed = plain(step.text)
    if only is not None:
        text = re.sub(rf"\b(avoids?) {_THAT_ONE}(?![\w'])", r"\1 a collision", text)
        text = re.sub(rf"({_STRIKING}|overtakes?|pass(?:es)?) {_THAT_ONE}(?![\w'])", r"\1 another vehicle", text)
    cuts_in = isinstance(only, VehicleLine) and only.conduct[0] is Behaviour.CUTS_IN and "collide" not in text
    if _is_leader(only) or cuts_in:
        text = re.sub(
            rf"\b(to|from|behind|before|of|with|reaching|reaches|the agent and) {_THAT_ONE}(?![\w']| reaches| hits)",
            r"\1 the vehicle ahead",
            text,
        )
        text = re.sub(
            r"\b(before|without) (hitting|colliding with|it hits) another vehicle", r"\1 \2 the vehicle ahead", text
        )
    elif before and before[-1].clause != "then" and _names_leader(_said(before[-1])):
        text = re.sub(
            rf"\b(to|from|of|behind|than|the agent and|{_STRIKING}) (?:it|that vehicle)(?![\w'])",
            r"\1 the vehicle ahead",
            text,
        )
    if before and re.search("below the rss safe distance", _said(before[-1])):
        text = re.sub(r"\b(restores?|regains?|re-establish(?:es)?) it\b", r"\1 the rss safe distance", text)
    return step if text == typed else replace(step, text=text)


def _without_road(step: StepText, grammar: Grammar) -> tuple[StepText, StepText] | None:
    found = _ON_HIGHWAY.fullmatch(plain(step.text))
    if not found or not grammar.understands(found[1]):
        return None
    return replace(step, clause="given", text="a highway", table=None), replace(step, text=found[1])


def _without_episodes(step: StepText, grammar: Grammar) -> tuple[StepText, StepText] | None:
    """As in "no collision occurs in 500 episodes": that Given, and the rest. A count would be of them all."""
    text = plain(step.text)
    found = _EPISODES.search(f" {text}")
    if not found or re.search(r"times|once|twice|number|lane changes", text):
        return None
    if found[0].strip(", ").startswith("in ") and not re.search(r"\b(?:no|not|never|0|all|each|rate)\b|n't", text):
        return None  # it could say in how many it holds
    rest = _EPISODES.sub("", f" {text}", count=1).strip()
    if not grammar.understands(rest):
        return None
    return replace(step, clause="given", text=f"{found['count']} episodes", table=None), replace(step, text=rest)
