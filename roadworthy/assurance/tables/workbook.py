"""xlsx workbooks as sheets, with what their values do not show: merged cells, and formulas never computed."""

import re
import warnings
import zipfile
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path
from typing import IO, Any
from xml.etree.ElementTree import iterparse

from roadworthy.assurance.tables.sheets import MAX_COLUMNS, Row, Sheet, filled_cells, filled_rows
from roadworthy.core.errors import RoadworthyError

MAX_UNPACKED_BYTES = 100_000_000


@dataclass
class _Markup:
    """By the number of the row."""

    uncomputed: dict[int, set[int]] = field(default_factory=lambda: defaultdict(set))
    merged_down_to: dict[int, dict[int, int]] = field(default_factory=lambda: defaultdict(dict))  # by place


def workbook_sheets(path: Path) -> list[Sheet]:
    """Hidden sheets, rows and columns too. A chart sheet has no rows."""
    try:
        with warnings.catch_warnings(action="ignore"), path.open("rb") as file:  # about styles that it skips
            if sum(member.file_size for member in zipfile.ZipFile(file).infolist()) > MAX_UNPACKED_BYTES:
                raise RoadworthyError(f"The workbook unpacks to more than {MAX_UNPACKED_BYTES // 10**6} MB.", str(path))
            return list(_sheets(file, path))
    except RoadworthyError:
        raise
    except PermissionError as error:
        raise RoadworthyError(f"The file cannot be read: {error.strerror}.", str(path)) from None
    except Exception:  # openpyxl raises many kinds for a damaged file
        raise RoadworthyError("This is not a readable xlsx workbook. Save it again, or as CSV.", str(path)) from None


def _sheets(file: IO[bytes], path: Path) -> Iterator[Sheet]:
    from openpyxl.reader.excel import ExcelReader

    reader: Any = ExcelReader(file, read_only=True, data_only=True)
    reader.read_chartsheet = lambda *_: None  # nothing in one is needed, and openpyxl fails on an empty one
    reader.read()
    # Libraries that write formulas store 0 for each, and ask the spreadsheet to compute them on opening.
    zero_is_unknown = re.search(rb'fullCalcOnLoad="(1|true)"', reader.archive.read(reader.parser.workbook_part_name))
    for entry, part in reader.parser.find_sheets():
        name = f"{path}[{entry.name}]"
        if "chartsheet" in part.Type:
            yield Sheet(name, [])
            continue
        with reader.archive.open(part.target) as source:
            markup = _markup(source, bool(zero_is_unknown))
        yield Sheet(name, filled_rows(_rows(reader.wb[entry.name], markup), name))


def _markup(source: IO[bytes], zero_is_unknown: bool) -> _Markup:
    """From the sheet's XML, since openpyxl gives neither when it reads row by row."""
    from openpyxl.utils.cell import coordinate_to_tuple

    markup, number = _Markup(), 0
    for _, element in iterparse(source):
        if element.tag.endswith("}mergeCell"):
            corners = [coordinate_to_tuple(corner) for corner in element.attrib["ref"].split(":")]
            (top, column), (bottom, _) = corners[0], corners[-1]
            markup.merged_down_to[top][column - 1] = bottom
        elif element.tag.endswith("}row"):
            number, column = int(float(element.get("r", number + 1))), 0
            for cell in element:
                column = coordinate_to_tuple(cell.attrib["r"])[1] if "r" in cell.attrib else column + 1
                if not any(child.tag.endswith("}f") for child in cell):
                    continue
                value = cell.findtext("{*}v")
                is_empty_text = value == "" and cell.get("t") == "str"
                if (not value and not is_empty_text) or (value == "0" and zero_is_unknown):
                    markup.uncomputed[number].add(column - 1)
            element.clear()
    return markup


def _rows(worksheet: Any, markup: _Markup) -> Iterator[Row]:
    worksheet.reset_dimensions()  # some programs state too few rows
    merging: dict[int, tuple[int, str]] = {}  # by place: the last row, and the text
    for number, cells in enumerate(worksheet.iter_rows(), 1):
        uncomputed = frozenset(markup.uncomputed.get(number, ()))
        filled = {place: cell for place, cell in enumerate(cells) if cell.value is not None and place not in uncomputed}
        texts = filled_cells((place, _shown(cell)) for place, cell in filled.items())
        merging = {place: merge for place, merge in merging.items() if merge[0] >= number}
        merged = {place: text for place, (_, text) in merging.items()}
        struck = frozenset(place for place, cell in filled.items() if _is_struck(cell))
        yield Row(number, texts, len(cells), merged, uncomputed, struck)
        for place, bottom in markup.merged_down_to.get(number, {}).items():
            if place in texts and place < MAX_COLUMNS:
                merging[place] = (bottom, texts[place])


def _is_struck(cell: Any) -> bool:
    return bool(cell.has_style and cell.font.strike)


def _shown(cell: Any) -> str:
    """A number's format may carry its unit, as in `0.00%` and `0E+00"/h"`."""
    if cell.data_type != "n" or not cell.has_style:
        return str(cell.value)
    if unit := re.search(r'" ?((?:/|per |FIT|ppm|%)[^"]*)"$', cell.number_format):
        return f"{cell.value} {unit[1]}"
    if re.search(r"[0#] ?%", cell.number_format):
        return f"{cell.value * 100:.12g}%"
    return str(cell.value)
