import csv
import io
import itertools
import random
import re
import time
import zipfile

import openpyxl
import pytest
from openpyxl.styles import Font

from roadworthy.assurance.analysis import Analysis, hazard_files, read_analysis
from roadworthy.assurance.tables.ratings import asil
from roadworthy.core.errors import RoadworthyError
from roadworthy.core.hazards import Target

HARA = """hazard id,hazard,S,E,C,constraint id,constraint
H-1,과속,S3,E4,C2,SC-1,Keep the limit
H-2,"Stalling, in a lane",S1,E2,C1,SC-2,Do not stop
"""
HEADINGS = ["hazard id", "hazard", "S", "E", "C", "constraint id", "constraint"]
SPIN = ["H-1", "Spin", "S3", "E4", "C3", "SC-1", "No spin"]
DRIFT = ["H-2", "Drift", "S2", "E4", "C2", "SC-2", "No drift"]
BOTH = [("H-1", "Spin", "ASIL D", {"SC-1": "No spin"}), ("H-2", "Drift", "ASIL B", {"SC-2": "No drift"})]


def as_csv(*rows):
    text = io.StringIO()
    csv.writer(text).writerows(rows)
    return text.getvalue()


def workbook(**sheets):
    book = openpyxl.Workbook()
    book.remove(book.active)
    for title, rows in sheets.items():
        sheet = book.create_sheet(title)
        for row in rows:
            sheet.append(row)
    return book


def read_book(tmp_path, book):
    content = io.BytesIO()
    book.save(content)
    return read(tmp_path, content.getvalue(), "book.xlsx")


def skipped(tmp_path):
    return [sentence.removeprefix(str(tmp_path))[1:] for sentence in read_analysis(tmp_path).skipped]


def read(tmp_path, text, name="table.csv"):
    (tmp_path / name).write_bytes(text if isinstance(text, bytes) else text.encode())
    return [(h.id, h.description, h.rating.label, h.constraints) for h in read_analysis(tmp_path).hazards]


def test_asil_follows_the_table_of_iso_26262():
    rated = [asil(*classes) for classes in itertools.product(range(1, 4), range(1, 5), range(1, 4))]
    assert [rated.count(level) for level in ("QM", "A", "B", "C", "D")] == [18, 8, 6, 3, 1]
    assert (asil(3, 4, 3), asil(2, 4, 2), asil(1, 3, 3), asil(3, 4, 0)) == ("D", "B", "A", "QM")


@pytest.mark.parametrize(
    "saved",
    [
        lambda text: text,
        lambda text: "\ufeff" + text.replace(",", ";").replace("; in", ", in").replace("\n", "\r\n"),
        lambda text: text.replace(",", "\t").replace("\t in", ", in"),
        lambda text: "Hazard analysis, revision 3\n,,,\n\n" + text.replace("\n", "\n,,,,,,\n"),
        lambda text: text.replace("hazard id,hazard,S,E,C", "Hazard_ID , HAZARD,Severity (S),exposure,c").replace(
            "S3", "s 3"
        ),
        lambda text: text.replace("S3,E4,C2", "3,4.0,2"),
    ],
)
def test_a_table_as_people_save_it(tmp_path, saved):
    assert read(tmp_path, saved(HARA)) == [
        ("H-1", "과속", "ASIL C", {"SC-1": "Keep the limit"}),
        ("H-2", "Stalling, in a lane", "QM", {"SC-2": "Do not stop"}),
    ]


def test_a_workbook_with_a_cover_merged_cells_and_all_three_methods(tmp_path):
    book = openpyxl.Workbook()
    book.active.append(["Cover"])
    sheets = {
        "HARA": [
            ["Title"],
            ["ID", "Hazard", "S", "E", "C", "Safety constraint"],
            ["H-1", "Crash", 3, 4, 3, "SC-1: A"],
            [None] * 5 + ["SC-2: B"],
        ],
        "FMEA": [
            ["Failure mode", "Severity", "Occurrence", "Detection", "Tag"],
            ["F-1 Late braking", 9, 3, 4, "SC-3, SC-4"],
        ],
        "STPA": [
            ["ID", "Control action", "Type", "Context", "Constraint ID"],
            ["U-1", "Brake", "Provided too late", "closing", "@SC-5"],
        ],
    }
    for title, rows in sheets.items():
        sheet = book.create_sheet(title)
        for row in rows:
            sheet.append(row)
    book.save(tmp_path / "all.xlsx")
    assert read(tmp_path, b"lock", "~$all.xlsx") == [
        ("H-1", "Crash", "ASIL D", {"SC-1": "A", "SC-2": "B"}),
        ("F-1", "Late braking", "RPN 108", {"SC-3": "", "SC-4": ""}),
        ("U-1", "Brake, wrong timing, closing", "STPA", {"SC-5": ""}),
    ]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (HARA.replace("S3", "S4"), r"table.csv:2: The severity is \"S4\"\. It must be from S0 to S3"),
        (HARA.replace("E4", ""), "table.csv:2: The exposure"),
        (HARA.replace("H-2", "H-1"), "table.csv:3: .* is another hazard at"),
        (HARA.replace('"', ""), "table.csv:3: The row has more cells"),
        (HARA.replace(",C,", ",X,"), 'no column "controllability"'),
        (
            HARA.replace("C,con", "C,ASIL,con").replace("C2,", "C2,B,").replace("C1,", "C1,QM,"),
            "give C, but the ASIL is",
        ),
        (HARA.splitlines()[0], "no hazard"),
        ("a,b\n1,2", "No row has the headings"),
        (b"\x81\x8d\xff\x81", "not text in a known encoding"),
        (HARA.replace("S3", "S1 - S3"), "table.csv:2: The severity .* names two"),
        (HARA.replace("S3", "S2 (S3 at speed)"), "names two"),
        (HARA.replace("SC-1", "#REF!"), "table.csv:2: Cell F2 holds the error #REF!"),
        (HARA.replace("H-1,과속", ","), "table.csv:2: The hazard is empty"),
        (HARA + "H-3,Unrated\n", "table.csv:4: The severity"),
        (HARA + ",Unrated\n", "table.csv:4: The severity"),
        (HARA + "Night driving\nH-3\n", "table.csv:5: The severity"),
        (HARA + ",,,,,SC-2,Keep right\n", 'table.csv:4: "SC-2" is already the constraint "Do not stop"'),
        (HARA + "H-3;Spin;S3;E4;C3;SC-3;No spin\n", "table.csv:4"),
        (HARA + "\nNr,Gefahr,Schwere,Dauer,Kontrolle,Ziel\nG-1,Spin,3,4,3,Z-1\n", "table.csv:5: .* A table needs"),
        ("H-0,Spin,S3,E4,C3,SC-0,No spin\n" + HARA, "table.csv:1: The row .* looks like a hazard"),
        (HARA + "Legend\nH-3,Spin\n", "table.csv:5: The row .* looks like a hazard"),
        ("hazard,S,E,C,tag,notes\nSpin,3,4,3,SC-1,SC-9\n", 'Column "notes" is not read, but has "SC-9"'),
        ("hazard,S,E,C,tag,outcome\nSpin,1,1,1,SC-1,ASIL D\n", 'Column "outcome" rates the hazard "ASIL D"'),
        ("hazard,ASIL,tag,harm,time\nSpin,QM,SC-1,S3,E4\n", "its heading is not known"),
        ("hazard,ASIL,tag\nSpin,,SC-1\n", "It must be one of QM, A, B, C and D"),
        ("hazard,S,C,tag\nSpin,S3,C3,SC-1\n", 'no column "exposure"'),
    ],
)
def test_a_table_that_cannot_be_trusted_is_refused(tmp_path, text, message):
    with pytest.raises(RoadworthyError, match=message):
        read(tmp_path, text)


@pytest.mark.parametrize(
    "headings",
    [
        "Hazard IDs,Hazards,Severity (0-3),Exposure class,Controllability [C],Constraint IDs,Constraints",
        "HE-ID,Hazardous events,Sev.,Exp.,Ctrl,SG-ID,Safety goals",
        "haz_id,hazard_name,severity_rating,probability_of_exposure,c_class,sc_no,safety_constraints",
        "Hazard #,Hazard / 위험원,Schwere (S),Dauer (E),Kontrolle (C),Safety goal no.,Safety goal description",
        "Hazard,,Risk,,,Safety goal,\nID,Description,S,E,C,ID,Description",
        "Hazard ID,Analysis,Risk,,,Result,\n,Hazardous event,Severity,Exposure,Controllability,Tag,Safety goal",
        "Hazard ID,Hazard,ASIL,,,Constraint ID,Constraint\n,,S,E,C,,",
        "ID,Hazard,S,E,C,Tag,Constraint\n,,(0-3),(0-4),(0-3),,",
        "Hazards\nID,Hazard,S,E,C,Tag,Constraint",
    ],
)
def test_headings_as_people_write_them(tmp_path, headings):
    assert read(tmp_path, f"{headings}\n{as_csv(SPIN, DRIFT)}") == BOTH


def test_a_standard_heading_wins_over_a_looser_one(tmp_path):
    text = "Hazards,Hazard,S,E,C,Requirement ID,Constraint\nLateral,H-1 Spin,3,4,3,REQ-7,SC-1 No spin"
    assert read(tmp_path, text) == BOTH[:1]
    assert skipped(tmp_path) == ['table.csv: skipped columns "Hazards", "Requirement ID".']


def test_words_in_a_row_of_data_are_not_headings(tmp_path):
    text = "hazard,S,E,C,tag,constraint\nHazard,S3,E4,C3,SC-1,Constraint"
    assert read(tmp_path, text) == [("Hazard", "Hazard", "ASIL D", {"SC-1": "Constraint"})]


def test_fmea_and_stpa_under_their_usual_headings(tmp_path):
    fmea = "ID,Potential failure modes,SEV,OCC,DET,Tags\nFM-4,Steers late,8,2,5,SC-3\n"
    stpa = "UCA No.,Control action,Type,Hazards,Tag\nUCA-1,Brake,not provided,FM-4,SC-4\n"
    assert read(tmp_path, fmea + "\n" + stpa) == [
        ("FM-4", "Steers late", "RPN 80", {"SC-3": ""}),
        ("UCA-1", "Brake, not provided", "STPA", {"SC-4": ""}),
    ]


@pytest.mark.parametrize(
    "heading", ["ASIL rating", "ASIL_level", "Resulting ASIL", "ASIL [ISO 26262]", "ASILs", "ASIL 등급", "ASIL (A-D)"]
)
def test_a_stated_asil_must_agree(tmp_path, heading):
    assert read(tmp_path, as_csv([*HEADINGS, heading], [*SPIN, "ASIL B(D)"], [*DRIFT, "b"])) == BOTH
    with pytest.raises(RoadworthyError, match=r'table\.csv:3: S2, E4 and C2 give B, but the ASIL is "A"'):
        read(tmp_path, as_csv([*HEADINGS, heading], [*SPIN, "D"], [*DRIFT, "A"]))


@pytest.mark.parametrize(
    ("stated", "level"), [("QM", 0), ("a", 1), ("ASIL-C", 3), ("ASIL B(D)", 4), ("QM (D)", 4), ("B (agreed)", 2)]
)
def test_a_table_that_states_only_the_asil(tmp_path, stated, level):
    read(tmp_path, f"Hazard,ASIL,Safety goal\nSpin,{stated},SG-1 No spin\n,,SG-2 No skid")
    (hazard,) = read_analysis(tmp_path).hazards
    assert (hazard.rating.level, hazard.constraints) == (level, {"SG-1": "No spin", "SG-2": "No skid"})


def test_a_stated_asil_makes_another_method_graver(tmp_path):
    assert read(tmp_path, "Hazard,S,O,D,ASIL,Tag\nSpin,2,2,2,D,SC-1")[0][2] == "ASIL D"


def test_sotif_needs_a_scenario_unless_s_or_c_is_0(tmp_path):
    read(
        tmp_path,
        "TC ID,Triggering conditions,Hazardous behavior,S,C,Req. ID\n"
        "TC-1,Low sun,Late braking,S1,C1,R-1\nTC-2,Spray,Swerve,S0,C3,\n"
        "TC-3,Fog,Stop,S3,C0,\nTC-4,Snow,Skid,S>0,C>0,R-2",
    )
    assert [(h.id, h.description, h.rating.level, h.rating.basis) for h in read_analysis(tmp_path).hazards] == [
        ("TC-1", "Late braking", 1, "S1 C1, Low sun"),
        ("TC-2", "Swerve", 0, "S0 C3, Spray"),
        ("TC-3", "Stop", 0, "S3 C0, Fog"),
        ("TC-4", "Skid", 4, "S>0 C>0, Snow"),
    ]


@pytest.mark.parametrize(
    ("encoding", "words"),
    [
        *[("cp949", words) for words in ("차", "과속", "ACC가 가속", "보행자와 충돌한다")],
        *[
            ("cp1252", words)
            for words in ("Fußgänger", "Änderung", "à l'arrêt", "40 °C", "it\u2019s", "3 m/s²", "µs", "€5")
        ],
        *itertools.product(("utf-8", "utf-8-sig", "utf-16"), ("€5", "과속", "≤ ±±± →", "追突")),
    ],
)
def test_the_encodings_that_excel_saves(tmp_path, encoding, words):
    text = f"ID\tHazard\tASIL\tTag\r\n1\t{words}\tD\ta\r\n"
    assert read(tmp_path, text.encode(encoding), "table.txt") == [
        ("1", words.replace("\u2019", "'"), "ASIL D", {"a": ""})
    ]


def test_a_stated_separator(tmp_path):
    assert read(tmp_path, "sep=;\r\n" + as_csv(HEADINGS, SPIN, DRIFT).replace(",", ";")) == BOTH
    assert [hazard.where[-2:] for hazard in read_analysis(tmp_path).hazards] == [":3", ":4"]


@pytest.mark.parametrize(
    "rows",
    [
        'H-1,Spin,S3,E4,C3,SC-1,"No spin',
        'H-1,Spin,S3,E4,C3,SC-1,"No spin\nH-2,Drift,S2,E4,C2,SC-2,No drift\n',
        'H-1,Spin,S3,E4,C3,SC-1,"No spin\nH-2,Drift,S2,E4,C2,SC-2,"No drift"\n',
        'H-1,Spin,S3,E4,C3,SC-1,"No spin\nH-2,Drift,S2,E4,C2,SC-2,No drift"\n',
        'H-1,Spin,S3,E4,C3,SC-1,"No spin\nH-2, Drift, 2, 4, 2, SC-2, No drift"\n',
        'H-1,Spin,S3,E4,C3,SC-1,"No spin\n,,,,,SC-2,No drift"\n',
        'H-1,"Spin,S3,E4,C3,SC-1,No spin\nH-2,Drift",S1,E1,C1,SC-2,No drift\n',
        'H-1,Spin,S3,E4,C3,"SC-1,"No spin"\n',
        pytest.param('H-1,Spin,S3,E4,C3,SC-1,"No spin\n' + "H-2,Drift,S2,E4,C2,SC-2,No drift\n" * 5000, id="long"),
    ],
)
def test_an_unclosed_quote_is_refused_with_its_line(tmp_path, rows):
    with pytest.raises(RoadworthyError, match=r"table\.csv:2: A quote"):
        read(tmp_path, as_csv(HEADINGS) + rows)


def test_quotes_that_lose_nothing_are_read(tmp_path):
    prose = "No spin in rain, snow, fog, wind,\nheat, cold, dusk, or dawn"
    text = as_csv(HEADINGS, [*SPIN[:6], prose]) + 'H-2,"Cut-in" ahead,S2,E4,C2,SC-2,A 17" wheel'
    assert read(tmp_path, text) == [
        ("H-1", "Spin", "ASIL D", {"SC-1": prose.replace("\n", " ")}),
        ("H-2", "Cut-in ahead", "ASIL B", {"SC-2": 'A 17" wheel'}),
    ]


def constraints(tmp_path, ids, wording):
    return read(tmp_path, as_csv(HEADINGS, [*SPIN[:5], ids, wording]))[0][3]


@pytest.mark.parametrize(
    "wording",
    [
        "SC-1 Slow down\nSC-2 Keep right",
        "SC-1: Slow down; SC-2: Keep right",
        "• SC-1 Slow down • SC-2 Keep right",
        "1. SC-1 Slow down\n2. SC-2 Keep right",
        "- [SC-1] Slow down\n- [SC-2] Keep right",
        "@SC-1 Slow down, and @SC-2 Keep right",
        "SC-1 Slow\ndown SC-2 Keep right",
    ],
)
@pytest.mark.parametrize("ids", ["", "SC-1", "SC-1\nSC-2"])
def test_several_constraints_in_a_cell(tmp_path, ids, wording):
    assert constraints(tmp_path, ids, wording) == {"SC-1": "Slow down", "SC-2": "Keep right"}


@pytest.mark.parametrize(
    "ids", ["SC-1 to SC-3", "SC-1..3", "SC-1 \u2013 SC-3", "SC-1~SC-3", "SC-1, SC-2 and SC-3", "SC-1/SC-2/SC-3"]
)
def test_lists_and_ranges_of_ids(tmp_path, ids):
    expected = dict.fromkeys(["SC-1", "SC-2", "SC-3"], "Slow down")
    assert constraints(tmp_path, ids, "Slow down") == constraints(tmp_path, "", f"{ids}: Slow down") == expected


@pytest.mark.parametrize(
    ("ids", "wording"),
    [("SC-3 to SC-1", ""), ("SC-1 to SG-3", ""), ("", "SC-1 to SG-3: Slow"), ("", "• SC-1 Slow down\n• Keep right")],
)
def test_constraints_that_cannot_be_told_apart_are_refused(tmp_path, ids, wording):
    with pytest.raises(RoadworthyError, match=r"table\.csv:2: .*(no range of ids|has no id)"):
        constraints(tmp_path, ids, wording)


def test_ids_of_another_family_or_after_their_wording(tmp_path):
    assert list(constraints(tmp_path, "", "SC-1 Slow down, FSR-2 Signal\nSG3 Use V2X")) == ["SC-1", "FSR-2", "SG3"]
    assert constraints(tmp_path, "SC-1", "Slow down (SC-1); Keep right (SC-2)")["SC-2"] == "Keep right"


def test_an_id_that_a_wording_refers_to_is_no_constraint(tmp_path):
    assert constraints(tmp_path, "", "SC-1 As SC-7, by ISO26262") == {"SC-1": "As SC-7, by ISO26262"}
    assert skipped(tmp_path) == ["table.csv:2: skipped SC-7, which is only mentioned in another constraint's wording."]


def test_further_rows_never_make_a_hazard_milder(tmp_path):
    rows = [[*SPIN[:3], "E1", *SPIN[4:]], ["", "", "S3", "E4", "C3", "SC-1"], ["", "", "S1", "E1", "C1"]]
    assert read(tmp_path, as_csv(HEADINGS, *rows)) == BOTH[:1]


def test_everything_that_is_not_read_is_named(tmp_path):
    book = workbook(
        Cover=[["Project", "Highway pilot"], ["Highest ASIL", "ASIL D"]],
        HARA=[
            ["Revision 3"],
            [*HEADINGS, "Owner", "Type"],
            ["Lateral hazards"],
            [*SPIN, "Kim", "", "unheaded"],
            [],
            ["Hazard", "ASIL", "Safety goal"],
            ["H-2 Drift", "B", "SC-2 No drift"],
            ["Approved by", "Lee"],
        ],
        Legend=[["Severity", "Exposure", "Controllability"], ["S1", "Light injuries", "E1", "Rare", "C1", "Simple"]],
        Matrix=[["", "", "C1", "C2", "C3"], ["S3", "E4", "ASIL B", "ASIL C", "ASIL D"]],
        Goals=[["SG ID", "Safety goal", "ASIL"], ["SC-1", "No spin", "ASIL D"]],
    )
    book["HARA"].cell(4, 300, "far")
    book.create_chartsheet("Chart")
    (tmp_path / "README").write_text("H-1 is rated S3, E4, C3 by the team.")
    (tmp_path / "people.csv").write_text("name,role\nKim,safety")
    (tmp_path / "sketch.png").write_bytes(b"\x89PNG\0\x81\x8d")
    (tmp_path / "~$book.xlsx").write_text("lock")
    assert read_book(tmp_path, book) == BOTH
    assert [file.name for file in hazard_files(tmp_path)] == ["README", "book.xlsx", "people.csv", "sketch.png"]
    assert skipped(tmp_path) == [
        "README: skipped the file, which has no hazard table.",
        "book.xlsx[Cover]: skipped the sheet, which has no hazard table.",
        "book.xlsx[HARA]: skipped rows 1, 3, 8, outside the table.",
        'book.xlsx[HARA]: skipped columns "Owner", "Type", J, KN.',
        *[
            f"book.xlsx[{title}]: skipped the sheet, which has no hazard table."
            for title in ("Legend", "Matrix", "Goals", "Chart")
        ],
        "people.csv: skipped the file, which has no hazard table.",
        "sketch.png: skipped the file, which has no hazard table.",
        "~$book.xlsx: skipped the file, which is hidden or a lock.",
    ]


def test_a_missing_folder_is_an_empty_analysis(tmp_path):
    assert read_analysis(tmp_path / "hazards") == Analysis([], [])


@pytest.mark.parametrize(
    "rows",
    [
        [["Nr", "Gefahr", "Schwere", "Dauer", "Kontrolle"], [1, "Drift", "S2", "E4", "C2"]],
        [["Was", "S", "E", "C"], ["Drift", 2, 4, 2]],
        [["Was", "Stufe"], ["Drift", "ASIL B"]],
        [["Hazard", "Severity"], ["Drift", "high"]],
        [["Hazard", "S", "E", "C"], ["Drift", 2, 4, 2]],
        [["H-2", "Drift"]],
        [["SC-9", "Keep right"]],
        [[*HEADINGS[:6], *[None] * 250, "constraint"], DRIFT[:6]],
    ],
)
def test_a_sheet_that_looks_like_hazards_is_refused(tmp_path, rows):
    with pytest.raises(RoadworthyError, match=r'book\.xlsx\[More\]:\d: .*(A table needs the headings "hazard"|limit)'):
        read_book(tmp_path, workbook(HARA=[HEADINGS, SPIN], More=rows))


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("more.csv.bak", as_csv(HEADINGS, DRIFT)),
        ("more", as_csv(HEADINGS, DRIFT)),
        ("more.md", "| Hazard | ASIL | Tag |\n| --- | --- | --- |\n| Drift | B | keep-lane |"),
        ("more.yaml", "- id: H-2\n  severity: S2\n  exposure: E4"),
        ("more.txt", "H-2 Drift S2 E4 C2"),
        ("more.csv", "Fehler;B;A;E\nLenkt falsch;9;3;4"),
        ("more.ods", ""),
    ],
)
def test_another_file_that_looks_like_hazards_is_refused(tmp_path, name, text):
    (tmp_path / name).write_text(text)
    with pytest.raises(RoadworthyError, match=re.escape(name)):
        read(tmp_path, as_csv(HEADINGS, SPIN))


def test_a_workbook_under_another_name_is_refused(tmp_path):
    workbook(HARA=[HEADINGS, DRIFT]).save(tmp_path / "more.xlsx.bak")
    with pytest.raises(RoadworthyError, match=r"more\.xlsx\.bak: A hazard table must be CSV or xlsx"):
        read(tmp_path, HARA)


def test_hidden_and_struck_rows_count(tmp_path):
    book = workbook(Shown=[HEADINGS, SPIN], Hidden=[HEADINGS, DRIFT])
    book["Hidden"].sheet_state = "veryHidden"
    book["Hidden"].row_dimensions[2].hidden = True
    book["Shown"]["B2"].font = Font(strike=True)
    assert read_book(tmp_path, book) == BOTH
    assert skipped(tmp_path) == [
        "book.xlsx[Shown]: skipped the strike-through in row 2. What is struck out counts until it is deleted."
    ]


def test_a_merged_cell_holds_for_each_of_its_rows(tmp_path):
    book = workbook(HARA=[[*HEADINGS, "Target rate"], [*SPIN, 0.0001], ["H-2", "Drift", None, "E4", "C1"]])
    for column in "CFGH":
        book["HARA"].merge_cells(f"{column}2:{column}3")
    book["HARA"]["H2"].number_format = "0.00%"
    assert read_book(tmp_path, book)[1] == ("H-2", "Drift", "ASIL B", {"SC-1": "No spin"})
    assert read_analysis(tmp_path).hazards[1].targets == (Target(0.0001, "episode", "0.01%"),)


@pytest.mark.parametrize(
    ("row", "message"),
    [
        ([None] * 5 + ['="SC-"&2'], "Cell F3 is a formula with no computed value"),
        (["H-2", "Drift", "=1+2", *DRIFT[3:]], "Cell C3 is a formula"),
        ([None] * 5 + ["#N/A"], "Cell F3 holds the error #N/A"),
    ],
)
def test_a_cell_without_a_value_is_refused(tmp_path, row, message):
    with pytest.raises(RoadworthyError, match=rf"book\.xlsx\[HARA\]:3: {message}"):
        read_book(tmp_path, workbook(HARA=[HEADINGS, SPIN, row]))


@pytest.mark.parametrize("rows", [[["=A!A1", "=A!B1", "=A!C1"]], [[*HEADINGS, '="ASIL"'], [*DRIFT, "D"]]])
def test_headings_without_a_value_are_refused(tmp_path, rows):
    with pytest.raises(RoadworthyError, match=r"book\.xlsx\[B\]:1: Cell .1 is a formula"):
        read_book(tmp_path, workbook(A=[HEADINGS, SPIN], B=rows))


def test_a_formula_counts_by_its_stored_value_but_not_by_a_stand_in_zero(tmp_path):
    def stored(value):
        original, changed = io.BytesIO(), io.BytesIO()
        workbook(HARA=[[*HEADINGS, "Notes"], [*SPIN[:2], "=1+2", *SPIN[3:], "=A1"]]).save(original)
        with zipfile.ZipFile(original) as source, zipfile.ZipFile(changed, "w") as target:
            for name in source.namelist():
                target.writestr(name, re.sub(rb"2</f><v(?: ?/>|></v>)", b"2</f><v>%d</v>" % value, source.read(name)))
        return changed.getvalue()

    assert read(tmp_path, stored(3), "book.xlsx") == BOTH[:1]
    with pytest.raises(RoadworthyError, match="Cell C2 is a formula"):
        read(tmp_path, stored(0), "book.xlsx")


def targets(tmp_path, heading, *cells):
    read(tmp_path, as_csv([*HEADINGS, heading], *([*SPIN, cell] for cell in cells)))
    return [(target.rate, target.per) for target in read_analysis(tmp_path).hazards[0].targets]


@pytest.mark.parametrize(
    ("rate", "per", "texts"),
    [
        (1e-4, "episode", ["0.01%", "0,01 %", "1e-4", "1.0E-04", "1 in 10,000 episodes", "1/10000", "100 ppm"]),
        (1e-4, "episode", ["≤ 0.01% of episodes", "Collision rate below 10^-4", "1 collision per 10 000 runs"]),
        (1e-6, "km", ["1 per 1,000,000 km", "once per million km", "1 per 1.000.000 km", "1e-6/km", "1 in 1e6 km"]),
        (1e-3, "km", ["1 per 1.000 km", "at most once every 1,000 kilometres"]),
        (1e-7, "hour", ["1e-7/h", "< 1e-7 per hour", "100 FIT", "10⁻⁷ h⁻¹", "1 \u00d7 10^-7 /h", "1e-7\nper hour"]),
        (1e-7, "hour", ["once in 10 million hours", "10-7/h", "1 per 10^7 operating hours"]),
    ],
)
def test_target_rates_as_people_write_them(tmp_path, rate, per, texts):
    assert [targets(tmp_path, "Validation target", text) for text in texts] == [[(rate, per)]] * len(texts)


@pytest.mark.parametrize(
    ("heading", "cell", "expected"),
    [
        ("Target rate [1/h]", "1e-7", (1e-7, "hour")),
        ("Target rate per million km", "2", (2e-6, "km")),
        ("Target rate (per km)", "1 in 1,000", (1e-3, "km")),
        ("Target (FIT)", "10", (1e-8, "hour")),
        ("Acceptance criteria (%)", "0.1", (1e-3, "episode")),
        ("Acceptance criteria (%)", "0.1%", (1e-3, "episode")),
    ],
)
def test_a_heading_may_give_the_unit(tmp_path, heading, cell, expected):
    assert targets(tmp_path, heading, cell) == [expected]


def test_the_strictest_target_wins_for_each_unit(tmp_path):
    cells = ["1%", "0.1%; 1e-5/h", "", "2%\n1 per 100 km", "1e-4/h"]
    assert targets(tmp_path, "target_rate", *cells) == [(1e-3, "episode"), (1e-5, "hour"), (0.01, "km")]


@pytest.mark.parametrize(
    "cell",
    [
        *["zero", "none allowed", "No collisions"],
        *["0", "0%", "5", "99.9%", "> 1e-4", "1e-3 per year", "1e-3\nper year", "1 per 0 km", "1-2%", "-1e-4"],
        *["no collision in 10,000 km", "1 in 500 lane changes", "about 1e-7/h at night", "twice per day"],
        *["No collision with 2 s of delay", "Below 130 km/h", "TBD", "See ISO 21448:2022"],
    ],
)
def test_a_target_that_cannot_be_read_is_left_unsettled(tmp_path, cell):
    assert targets(tmp_path, "Target rate", cell) == []
    assert "table.csv:2), which cannot be read" in read_analysis(tmp_path).hazards[0].unsettled[0]


def test_a_column_of_other_targets_is_named_as_skipped(tmp_path):
    assert targets(tmp_path, "Target (km/h)", "130") == []
    assert skipped(tmp_path) == ['table.csv: skipped the words under "Target (km/h)" in row 2, which give no rate.']


@pytest.mark.parametrize("seed", range(10))
def test_a_damaged_table_is_refused_or_loses_no_hazard(tmp_path, seed):
    chance = random.Random(seed)
    for _ in range(30):
        classes = [[chance.randint(1, top) for top in (3, 4, 3)] for _ in range(chance.randint(2, 5))]
        rows = [[f"H-{n}", f"Event {n}", *rated, f"SC-{n}", "Stay safe"] for n, rated in enumerate(classes)]
        order = chance.sample(range(7), 7)
        cells = [[str(row[place]) for place in order] for row in [HEADINGS, *rows]]
        damage = chance.choice(["none", "quotes", "headings", "note"])
        if damage == "quotes":
            first, second = sorted(chance.sample(range(1, len(cells)), 2))
            opening, closing = chance.randrange(7), chance.randrange(7)
            cells[first][opening] = '"' + cells[first][opening]
            cells[second][closing] += chance.choice(['"', ""])
        elif damage == "headings":
            cells.insert(chance.randint(2, len(cells) - 1), chance.sample([*cells[0][1:], "other"], 7))
        elif damage == "note":
            cells.insert(chance.randint(0, len(cells)), [chance.choice(["Legend", "Note: draft", "Night"])])
        try:
            found = read(tmp_path, "\n".join(map(chance.choice(",;\t").join, cells)))
        except RoadworthyError:
            assert damage != "none"
            continue
        # Alone in the column of ids, "Night" is a further tag.
        assert [(name, label.removeprefix("ASIL "), set(tags) - {"Night"}) for name, _, label, tags in found] == [
            (f"H-{n}", asil(*rated), {f"SC-{n}"}) for n, rated in enumerate(classes)
        ]


def test_time_grows_no_faster_than_the_table(tmp_path):
    def seconds(count):
        rows = ([f"H-{n // 2}", "Spin", 3, 4, 3, f"SC-{n}", f"Rule {n}", "1e-4", "a note"] for n in range(count))
        text = as_csv([*HEADINGS, "target rate", "notes"], *rows)
        start = time.process_time()
        assert len(read(tmp_path, text)) == count // 2
        return time.process_time() - start

    assert seconds(4000) < 25 * seconds(400)
