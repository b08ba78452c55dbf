import csv
import json
import unicodedata
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st
from openpyxl import Workbook
from openpyxl.cell.rich_text import CellRichText, TextBlock
from openpyxl.cell.text import InlineFont

from karum import InputError, normalize
from karum.formats.files import open_output
from karum.formats.tables import read_table
from karum.formats.texts import read_texts
from karum.formats.writers import write_records

CLEAN = "id,transliteration\n7,2 GÍN KÙ.BABBAR\n8,\n9,a-dí-in\n"
EXPECTED = [("7", "2 GÍN KÙ.BABBAR"), ("8", ""), ("9", "a-dí-in")]


def texts_in(name, content=None, lines=False, encoding="utf-8-sig"):
    if content is not None:
        Path(name).write_bytes(content.encode() if isinstance(content, str) else content)
    return [(text.id, text.content) for text in read_texts(name, lines, encoding).texts]


@pytest.mark.parametrize(
    "content",
    [
        CLEAN,
        "\ufeff" + CLEAN.replace("\n", "\r\n"),
        CLEAN.replace("\n", "\r"),
        CLEAN.replace(",", ";"),
        CLEAN.replace(",", "\t"),
        CLEAN.replace(",", ", "),
        "sep=;\n" + CLEAN.replace(",", ";"),
        'Tablets, "box 3\n\n' + CLEAN,
        "Transliteration\n" + CLEAN,
        "Transliteration,\n" + CLEAN,
        CLEAN.replace("\n", "\n\n,\n"),
        CLEAN.replace("\n", ",,\n"),
        CLEAN.replace("id,transliteration", '"ID"," Transliteration "'),
        CLEAN.replace("9,", "id,transliteration\n9,"),
        unicodedata.normalize("NFD", CLEAN),
        "transliteration,text_id,id\n2 GÍN KÙ.BABBAR,t,7\n,t,8\na-dí-in,t,9",
    ],
)
@pytest.mark.parametrize("name", ["Kültepe tablets.CSV", "tablets.txt"])
def test_tables_as_people_save_them(name, content):
    assert texts_in(name, content) == EXPECTED


def test_workbooks_and_json_lines():
    workbook = Workbook()
    workbook.active.append(["Notes"])
    sheet = workbook.create_sheet()
    for row in [
        ["Transliteration"],
        [],
        ["ID", "Transliteration"],
        *([float(key), text or None] for key, text in EXPECTED),
    ]:
        sheet.append(row)
    workbook.save("a.xlsx")
    assert texts_in("a.xlsx") == EXPECTED
    records = "\n".join(json.dumps({"id": int(key), "transliteration": text or None}) for key, text in EXPECTED)
    assert texts_in("a.jsonl", records) == EXPECTED


def test_an_empty_cell_keeps_its_row_in_a_table_of_one_column():
    assert texts_in("a.csv", 'transliteration\na-na\n""\ni-na\n') == [("1", "a-na"), ("2", ""), ("3", "i-na")]


def test_blank_lines_separate_tablets():
    assert texts_in("a.txt", "\na-na\ni-na\n \n\num-ma\n") == [("1", "a-na\ni-na"), ("2", "um-ma")]
    assert texts_in("a.txt", "a-na\n\ni-na\n", lines=True) == [("1", "a-na"), ("2", ""), ("3", "i-na")]


def test_other_encodings_need_the_flag():
    with pytest.raises(InputError, match=r"a\.csv.*--encoding"):
        texts_in("a.csv", CLEAN.encode("utf-16"))
    assert texts_in("a.csv", encoding="utf-16") == EXPECTED
    with pytest.raises(InputError, match="no such encoding"):
        texts_in("a.csv", encoding="cuneiform")


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("a.csv", "id,text\n1,a-na\n", "no column is named 'transliteration'"),
        ("a.csv", "", "no column"),
        ("a.csv", 'id,transliteration\n1,a-na\n2,"i-na\n3,um-ma\n', "line 3: a cell opens with a quotation mark"),
        ("a.csv", "id,transliteration\n1,s,a-ru-pu\n", "line 2: 3 cells under 2 headings"),
        ("a.csv", "id,transliteration\n1;a-na\n", "line 2: one cell under 2 headings"),
        ("a.csv", "transliteration,Transliteration\na,b\n", "two columns"),
        ("a.jsonl", '{"transliteration": "a-na"}\n[1]\n', "line 2: not a JSON object"),
        ("a.jsonl", '{"transliteration": ["a-na"]}\n', "must be a string"),
        ("a.xlsx", "id,transliteration\n", "not an xlsx workbook"),
        ("a.txt", "a-na\n\n" + "a-na " * 10_001, "line 3: the text has 10,001 words"),
        ("missing.txt", None, "No such file"),
    ],
    ids=lambda value: str(value)[:20],
)
def test_bad_files_name_the_cause(name, content, message):
    with pytest.raises(InputError, match=message):
        texts_in(name, content)


@given(
    st.lists(st.text("=+-@'\",; \n1aš", min_size=1).map(str.strip).filter(bool), max_size=5),
    st.sampled_from(["csv", "tsv"]),
)
def test_cells_are_never_formulas_and_come_back_unchanged(tmp_path_factory, cells, format):
    path = tmp_path_factory.getbasetemp() / f"cells.{format}"
    write_records([{"id": "x", "translation": cell} for cell in cells], ["id", "translation"], format, path)
    with path.open(encoding="utf-8", newline="") as stream:
        saved = [row[1] for row in csv.reader(stream, delimiter="," if format == "csv" else "\t")]
    assert all(cell[0] not in "=+-@" or cell[1:].isdigit() for cell in saved)
    assert [row.get("translation") for row in read_table(path, ["translation"]).rows] == cells


def test_workbook_cells_are_text():
    write_records([{"translation": "=1+1"}], ["translation"], "xlsx", "a.xlsx")
    assert [row.get("translation") for row in read_table("a.xlsx", ["translation"]).rows] == ["=1+1"]


def test_interrupted_output_leaves_the_earlier_file():
    Path("out.txt").write_text("earlier")
    with pytest.raises(KeyboardInterrupt), open_output("out.txt") as stream:
        stream.write("half")
        raise KeyboardInterrupt
    assert {path.name: path.read_text() for path in Path().iterdir()} == {"out.txt": "earlier"}


def test_raised_text_in_a_workbook_stays_raised():
    raised = InlineFont(vertAlign="superscript")
    workbook = Workbook()
    workbook.active.append(["transliteration"])
    workbook.active.append([CellRichText(TextBlock(raised, "5"), "10 ma-na a-lim", TextBlock(raised, "ki"))])
    workbook.save("a.xlsx")
    assert normalize(texts_in("a.xlsx")[0][1]) == "10 ma-na a-lim{ki}"


def test_missing_values_are_empty_and_missing_ids_are_marked():
    assert texts_in("a.jsonl", '{"transliteration": NaN}\n{"id": 1, "transliteration": "ša"}') == [
        ("row-1", ""),
        ("1", "ša"),
    ]


def test_atf_headings_separate_tablets():
    assert texts_in("a.atf", "&P1\n1. a-na\n\n2. ša\n&P2\n1. lá") == [("P1", "1. a-na\n2. ša"), ("P2", "1. lá")]
