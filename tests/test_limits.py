"""No input is a crash or a runaway, and each limit holds. Worst cases run under a cap on memory and CPU."""

import csv
import io
import os
import resource
import subprocess
import sys
from contextlib import suppress
from pathlib import Path
from zipfile import ZIP_DEFLATED, ZipFile

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from openpyxl import Workbook

import karum
from karum.formats import workbooks
from karum.formats.atf import is_atf
from karum.formats.atf_editions import MAX_LANGUAGES, atf_records
from karum.formats.records import Edition, Skipped
from karum.formats.tables import read_table
from karum.formats.texts import plain_texts
from karum.mining.fonts import FontProfile
from karum.mining.pages import Kind
from karum.mining.publications import text_page
from karum.notation.labels import citations, volume_named
from karum.notation.limits import MAX_CHARACTERS, MAX_WORDS
from karum.notation.lost_words import restore_lost_words
from karum.notation.numbers import quantities

SHEET = "xl/worksheets/sheet1.xml"


def runs_of_each_mark():
    for unit in [*"[](){}<>⸢⟦_-.,/'\" \n1xA½²", "1(u) ", "obv. ", "a-"]:
        text = "a" + unit * (20_000 // len(unit)) + "b"
        for side in ("source", "target"):
            assert len(karum.normalize(text, side)) < 3 * len(text)
        assert citations(f"CCT 4 12a ({text}")[0].number == "12a"


def runs_that_backtrack():
    size = MAX_CHARACTERS - 10
    assert karum.normalize("1" + "'" * size + "x ma") == "1 <gap> ma"
    assert karum.normalize("_" + "a" * size + "_ _b").endswith("a b")
    assert len(karum.normalize("a" + "\u0301\u0323" * (size // 2), "target")) == 30
    assert not is_atf("a", "\n" * 10**6, or_nothing=True)
    assert text_page(1, "-" * size + "a", FontProfile()).kind != Kind.BLANK
    assert restore_lost_words("2 ku-ta-ni " * 5000, "2 -textiles " * 5000) == "2 kutānu-textiles " * 5000


def the_largest_atf_entries():
    lines = "".join(f"{number}. a-na\n" for number in range(MAX_WORDS // 2))
    block = "@translation labeled en\n" + "".join(f"@({number}) to\n" for number in range(MAX_WORDS // 2))
    (edition,) = atf_records("a", lines + block)
    assert len(edition.passages) == MAX_WORDS // 2
    for rows in (" a-na\n", "$ blank\n#tr.en: to\n", "#tr.en: to\n"):
        (refused,) = atf_records("a", "1. a-na\n" + rows * 100_000)
        assert "the limit for one tablet" in refused.reason


def a_table_whose_quotes_never_close():
    Path("a.csv").write_text("id,transliteration\n" + 'a","b\n' * 50_000 + "7,a-na\n")
    *bad, last = read_table("a.csv", ["transliteration"]).rows
    assert len(bad) == 50_000 and all(row.fault for row in bad) and last.get("id") == "7"


def workbooks_that_unpack_to_too_much():
    for filling, message in [
        (b" " * workbooks.MAX_UNPACKED, "limit of 100 MB"),
        (b"<c/>" * workbooks.MAX_TAGS, "XML tags"),
        (b'<c r="XFD1048576"><v>1</v></c></row><row r="1048576">', "reaches to XFD1048576"),
    ]:
        with pytest.raises(karum.InputError, match=rf"a\.xlsx.*{message}"):
            read_table(workbook_with(b'<row r="2">', filling), ["transliteration"])


WORST_CASES = [
    runs_of_each_mark,
    runs_that_backtrack,
    the_largest_atf_entries,
    a_table_whose_quotes_never_close,
    workbooks_that_unpack_to_too_much,
]


def workbook_with(place, filling):
    workbook = Workbook()
    for row in (["id", "transliteration"], [7, "a-na"]):
        workbook.active.append(row)
    workbook.save(clean := io.BytesIO())
    with ZipFile(clean) as old, ZipFile("a.xlsx", "w", ZIP_DEFLATED, compresslevel=1) as new:
        assert place in old.read(SHEET)
        for name in old.namelist():
            new.writestr(name, old.read(name).replace(place, place + filling) if name == SHEET else old.read(name))
    return "a.xlsx"


def test_worst_cases_end_within_a_cap_on_memory_and_cpu_time():
    """The cap is many times what they need. In quadratic time, they would need minutes each."""
    environment = os.environ | {"OPENBLAS_NUM_THREADS": "1"}  # Each thread would reserve memory.
    result = subprocess.run([sys.executable, __file__], capture_output=True, text=True, env=environment)
    assert (result.stdout.split(), result.returncode) == ([each.__name__ for each in WORST_CASES], 0), result.stderr


@pytest.mark.parametrize(("unit", "limit"), [("a ", MAX_WORDS), ("a", MAX_CHARACTERS)])
def test_a_text_at_the_limit_is_read_and_one_beyond_it_is_refused(unit, limit):
    assert plain_texts("a", unit * limit, False).texts[0].content == unit * limit
    with pytest.raises(karum.InputError, match=f"line 1.*the limit for one tablet is {limit:,}"):
        plain_texts("a", unit * (limit + 1), False)


def test_an_atf_entry_has_a_limit_of_languages():
    def read(count):
        return list(atf_records("a", "1. a-na\n" + "".join(f"#tr.en-{each}: to\n" for each in range(count))))

    assert list(map(type, read(MAX_LANGUAGES))) == [Edition] * MAX_LANGUAGES
    assert [each.reason for each in read(MAX_LANGUAGES + 1)] == [
        "the entry has translations in 21 languages; the limit is 20"
    ]


def test_a_label_names_nothing_after_its_limit():
    assert [len(citations("CCT 4 1".rjust(size, "|"))) for size in (1000, 1007)] == [1, 0]


def test_cdli_numerals_in_turkish_capitals():
    assert karum.normalize("1(U) 2(DİŠ) GÍN") == "12 GÍN"


def text_of(*pieces, between=""):
    return st.lists(st.sampled_from(pieces), max_size=15).map(between.join)


@given(text_of(*"12İıſK٣①²½/.,() \x1c\x85\u0301", "(DİSZ)", "(diſz)", "(u)", "1/0", " me-at ", " LÁ ", "/12 shekel"))
def test_odd_letters_and_digits_give_one_line_whose_numbers_can_be_read(text):
    for side in ("source", "target"):
        normal = karum.normalize(text, side)
        assert len(normal.splitlines()) <= 1 and quantities(karum.normalize(normal, side)) == quantities(normal)


@given(text_of(*"ktIVXab019/ .,-+()|_²٣ß", "Kt ", "AKT ", "env", "P000001", "appendix ", "no. ", "88/k "))
def test_each_name_in_any_label_has_a_series_and_a_number(label):
    assert all(each.series and each.number for each in citations(label))
    assert (volume := volume_named(label)) is None or volume.series


@given(
    text_of(
        *("@(o 1) a", "@(r 2 - r 3) b", "@(i 2) c", "@( ) d", "@(-) e", "@(col 1) f", "@label 3", "@reverse", "@"),
        *("@column ii", "1. g", " h", "$ broken", "@note i", ""),
        between="\n",
    )
)
def test_no_block_of_translation_changes_an_entrys_lines(block):
    lines = "@obverse\n1. a-na\n2. ku-li-a\n@reverse\n3. qí-bi-ma"
    (edition,) = (each for each in atf_records("a", f"{lines}\n@translation\n{block}") if not isinstance(each, Skipped))
    assert "\n".join(each.transliteration for each in edition.passages) == lines


@settings(max_examples=100)
@given(text_of('"', '"', ",", "\n", "a", '","'))
def test_a_table_is_read_as_if_from_the_line_after_each_bad_one(tmp_path_factory, body):
    lines, expected, done = body.splitlines(keepends=True), [], 0
    while done < len(lines):
        reader = csv.reader(lines[done:], strict=True)
        try:
            next(reader)
            done += reader.line_num
        except csv.Error:
            expected.append(done + 2)
            done += 1
    (path := tmp_path_factory.getbasetemp() / "quotes.csv").write_text(f"id,transliteration\n{body}")
    assert [row.line for row in read_table(path, ["transliteration"]).rows if "opens with" in row.fault] == expected


@pytest.mark.parametrize(
    "filling",
    [b"<", b'<c r="?"/>', b'<c t="s"><v>9</v></c>', b"<c><v>a</v></c>"],
)
def test_a_damaged_workbook_is_named(filling):
    with pytest.raises(karum.InputError, match=r"a\.xlsx.*damaged"):
        read_table(workbook_with(b'<row r="2">', filling), ["transliteration"])


if __name__ == "__main__":
    with suppress(ValueError):  # macOS has no cap on memory.
        resource.setrlimit(resource.RLIMIT_AS, (2**31, 2**31))
    resource.setrlimit(resource.RLIMIT_CPU, (60, 60))
    for case in WORST_CASES:
        case()
        print(case.__name__, flush=True)
