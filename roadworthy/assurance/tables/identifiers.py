"""The ids of hazards and constraints, and the cells that list them."""

import re
from collections.abc import Collection

from roadworthy.assurance.tables.sheets import excerpt, one_line
from roadworthy.core.errors import RoadworthyError

LIKE_AN_ID = re.compile(r"[^\W\d]+[-_]?\d[\w.-]*")
MAX_RANGE = 200

# Also with several parts before the number, as in SC-LAT-1, and without a full stop after it.
ID_IN_TEXT = re.compile(r"(?<![\w-])[^\W\d]+(?:-[A-Z]+){0,3}[-_]?\d(?:[\w.-]*\w)?")
_LEADING_ID = re.compile(rf"@?({LIKE_AN_ID.pattern})[\s:]+(.*)")
_BULLET = r"(?:[-*•·▪◦●○■□‣→>①-⑳]|\(?\d{1,2}[.)](?!\d)|\(?[a-z]\))"
_AND = r"(?:[,;/|&+、·]|\band\b|\bor\b|및)"
_RANGE = re.compile(
    r"(?<![\w.-])(?P<stem>[^\W\d][\w.-]{0,40}?)(?P<first>\d{1,9})(?:"
    r"(?: ?(?:\.{2,3}|[…~\u223c\uff5e—-]) ?| (?:to|through|thru|until|bis) )@?(?P=stem)(?P<last>\d{1,9})(?![\w-]|\.\d)"
    r"|(?: ?(?:\.{2,3}|[…~\u223c\uff5e]) ?| (?:to|through|thru|-) )(?P<number>\d{1,9})(?= ?(?:[,;:](?!\d)|$)))",
    re.IGNORECASE | re.MULTILINE,
)
_UNCLEAR_RANGE = re.compile(r"\d(?: ?(?:\.{2,3}|[…~]) ?| (?:to|through|thru) )@?(?:[^\W\d]+[-_]?)?\d", re.IGNORECASE)
_REFERENCE = re.compile(
    r"\b(?:see|also|as|of|than|in|to|with|like|cf|per|from|by|for|under|unless|except|when|if|replaces|refines)\W*$|\($",
    re.IGNORECASE,
)
_POINTER = re.compile(
    rf"^(?i:see(?: also)?|refer to|ref|cf|(?:same )?as(?: for)?|covered by)[.:]? +(?={ID_IN_TEXT.pattern})"
)
_NOTHING = re.compile(r"[-—]*|n/?a|n\.a\.?|none|없음", re.IGNORECASE)


def tag_key(text: str) -> str:
    """Under which a tag and a constraint's id are the same."""
    return text.removeprefix("@").casefold()


def family(identity: str) -> str:
    """The letters that an id begins with: "sc" for SC-1 and for SC-LAT-2."""
    return re.split(r"[\W\d_]", tag_key(identity), maxsplit=1)[0]


def is_blank(cell: str) -> bool:
    """Also a dash or "n/a"."""
    return bool(_NOTHING.fullmatch(cell))


def split_id(text: str) -> tuple[str, str]:
    match = _LEADING_ID.fullmatch(f"{text} ")
    return (match[1].rstrip("."), match[2].strip() or text) if match else ("", text)


def read_constraints(ids: str, wording: str) -> dict[str, str]:
    """The wording of each constraint by its id, from a row's two cells. Either may be empty."""
    ids, wording = (_POINTER.sub("", cell) for cell in (ids, wording))
    constraints = _by_leading_ids(ids, wording)
    families, keys = set(map(family, constraints)), set(map(tag_key, constraints))
    for item in re.split(r"[\n;]", wording)[1:]:  # as in "Slow down (SC-1); keep right (SC-2)"
        match = re.search(r"[(\[]@?([\w.-]+)[)\]]\.?$", item)
        if match and ID_IN_TEXT.fullmatch(match[1]) and family(match[1]) in families and tag_key(match[1]) not in keys:
            constraints[match[1]] = item[: match.start()].strip()
    return constraints


def _by_leading_ids(ids: str, wording: str) -> dict[str, str]:
    if is_blank(ids):
        return {} if is_blank(wording) else _named_constraints(wording)
    if _has_wording(ids):
        return {name: one_line(wording) or text for name, text in _named_constraints(ids).items()}
    names = _listed_ids(ids)
    constraints = dict.fromkeys(names, one_line(wording))
    in_wording = _items(wording, names)
    keys = {tag_key(name): name for name in names}
    if len(in_wording) > 1 or not in_wording.keys() <= constraints.keys():
        constraints |= {keys.get(tag_key(name), name): text for name, text in in_wording.items()}
    return constraints


def begins_with_id(text: str) -> bool:
    return bool(ID_IN_TEXT.match(re.sub(rf"^(?:{_BULLET} ?)?[@\[(]?", "", text)))


def _has_wording(ids: str) -> bool:
    """As in "SC-1: Keeps speed", where only ids were expected."""
    worded = re.search(r"\d(?::| - | \(| [^\W\d_]+ ) ?[^\W\d_]+(?:[ )]|$)", ids, re.MULTILINE)
    return bool(worded) and begins_with_id(ids) and not _UNCLEAR_RANGE.search(ids)


def _listed_ids(cell: str) -> list[str]:
    listed = _RANGE.sub(_whole_range, re.sub(rf"^{_BULLET} ", "", cell, flags=re.MULTILINE))
    if _UNCLEAR_RANGE.search(listed):
        raise _range_error(cell)
    names: list[str] = []
    for word in re.split(rf"(?:[\s•,;/|&+、·]|(?<!\S){_AND}(?!\S))+", listed):
        name = word.strip("[]()").removeprefix("@").rstrip(".")
        if name.isdigit() and names and LIKE_AN_ID.fullmatch(names[-1]):  # as in "SC-1/2"
            name = names[-1].rstrip("0123456789") + name
        if name.strip("-*"):
            names.append(name)
    return names


def _whole_range(match: re.Match[str]) -> str:
    first, last = int(match["first"]), int(match["last"] or match["number"])
    if not first < last <= first + MAX_RANGE:
        raise _range_error(match[0])
    return ", ".join(f"{match['stem']}{number:0{len(match['first'])}}" for number in range(first, last + 1))


def _range_error(text: str) -> RoadworthyError:
    return RoadworthyError(f'{excerpt(text)} is no range of ids. Write one such as "SC-1 to SC-3", or list them.')


def _named_constraints(cell: str) -> dict[str, str]:
    bullets = [line for line in cell.split("\n") if re.match(rf"{_BULLET} ?\D", line)]
    is_list = bool(bullets) and cell.startswith(bullets[0])
    for item in bullets if is_list else [cell]:
        if not begins_with_id(item):
            raise RoadworthyError(
                f'The constraint {excerpt(item)} has no id for scenarios to carry as a tag. Give one, such as "SC-1".'
            )
    return _items(cell, [])


def _items(cell: str, listed: Collection[str]) -> dict[str, str]:
    """The constraints that a text names by their ids. `listed` are those that the row has in a column of ids."""
    families = set(map(family, listed))
    text, starts = _item_starts(cell, families)
    constraints: dict[str, str] = {}
    waiting: list[str] = []  # ids in a list, which share the wording after the last
    for place, start in enumerate(starts):
        is_last = place + 1 == len(starts)
        wording = text[start.end() : len(text) if is_last else starts[place + 1].start()]
        if not is_last:
            wording = re.sub(rf"(?:\s{_BULLET}|[\s@\[(•]|{_AND}){{1,8}}$", "", wording)
        wording = one_line(re.sub(r"^[\])]?[.,;]?[\s:]*", "", wording))
        waiting.append(start[0])
        if wording or is_last:
            for name in waiting:
                constraints[name] = one_line(f"{constraints.get(name, '')} {wording}") or one_line(cell)
            waiting = []
    return constraints


def _item_starts(cell: str, families: set[str]) -> tuple[str, list[re.Match[str]]]:
    """The text with its ranges written out, and the ids in it that begin a constraint rather than refer to one."""
    first = ID_IN_TEXT.search(cell)
    if first is None:
        return cell, []
    if not families:
        families.add(family(first[0]))
    is_list = begins_with_id(cell) and family(first[0]) in families
    text = _RANGE.sub(lambda match: _whole_range(match) if family(match[0]) in families else match[0], cell)
    starts: list[re.Match[str]] = []
    for match in ID_IN_TEXT.finditer(text):
        before = text[max(match.start() - 20, 0) : match.start()]
        opens_item = bool(re.search(rf"(?:^|[\n;•]) ?(?:{_BULLET} ?)?[@\[(]?$", before))
        is_related = family(match[0]) in families
        if starts and _UNCLEAR_RANGE.fullmatch(text, starts[-1].end() - 1, match.end()):
            raise _range_error(cell)
        follows_item = opens_item or bool(re.search(rf"(?:\.|{_AND}) ?$", before))
        # In a list, one of another family begins an item too, unless it is a name such as V2X or ISO-26262.
        is_next = is_list and follows_item and re.fullmatch(r"(?:[A-Z]+-|[A-Z]{2,3}_?)\d{1,3}(?:\.\d+)*", match[0])
        if is_next or (is_related and (opens_item or (is_list and not _REFERENCE.search(before)))):
            starts.append(match)
            families.add(family(match[0]))
    return text, starts
