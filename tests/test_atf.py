import json
import re
from pathlib import Path

import pytest
from conftest import exported, parse_csv, run
from hypothesis import given
from hypothesis import strategies as st

import karum
from karum.formats.atf_editions import atf_records

CDLI = """\
&P000001 = CCT 4, 12, BM 100001
#atf: lang akk
@tablet
@obverse
1. _kiszib3_ ku-li-a _dumu_ e-la2-ma
2. 1(u) 5(disz) _gin2 ku3-babbar_ s,a-ru-pa2-am
# a comment
@reverse
1. i-s,e2-er puzur4-a-szur
2. bu-za-zu i-szu
$ rest blank

&P000002 = Kt 88/k 71
@obverse
1. 2(disz) _ma-na an-na_ a-di2-in
#tr.en: I gave 2 minas of tin.
"""
ORACC = """\
&P000003 = Letter 3
#atf: lang nb
@obverse
1.\t[a-na] LUGAL# be-li2-ia
#lem: ana[to]PRP; šarri[king]N; bēlīya[lord]N
2.\tARAD-ka {1}{d}AG--SZESZ-MESZ
3.\t[o] szul-mu a-na URU
$ (rest broken away)
@reverse
1'.\tum-ma LUGAL
2'.\t[x x] i-ter-bu

@translation labeled en project
@(1) To the king, my lord: your
    servant @i{Nabû}-ahhe.

@label o 3 - o 3
The city is well.^1^

@note ^1^ A note, which is
    no translation.
$ (SPACER)
@(r 1) Thus the king: [...] entered.
"""
EBL = """\
@obverse
@column 1
1'. [($___$) a-na] e₂-ti-im
#tr.de.(o i 2'): Er ging in das Haus hinein und nahm nichts.
#tr.en.(o i 2'): He entered the house.
2'. i-ru-ub {(he-pi₂)}
a+3'. 2 ma-na
"""


def saved(text, name="a.atf"):
    Path(name).write_text(text, encoding="utf-8")
    return name


def sentences():
    karum.align()
    return [(row["transliteration"], row["translation"]) for row in exported(level="sentence")]


def test_cdli_entries_come_in_oares_notation():
    karum.import_files(saved(CDLI))
    assert [(row["text_id"], row["label"], row["transliteration"], row["translation"]) for row in exported()] == [
        (
            "P000001",
            "CCT 4, 12, BM 100001",
            "KIŠIB ku-li-a DUMU e-lá-ma 15 GÍN KÙ.BABBAR ṣa-ru-pá-am i-ṣé-er PUZUR4-a-šur bu-za-zu i-šu",
            "",
        ),
        ("P000002", "Kt 88/k 71", "2 ma-na AN.NA a-dí-in", "I gave 2 minas of tin."),
    ]
    assert "@reverse\n1. i-s,e2-er" in exported(as_written=True)[0]["transliteration"]


def test_an_empty_entry_and_a_misspelt_tag_are_reported_and_the_pair_is_kept():
    text = "&P1 = A\n\n&P2 = B\n@obverse?\n1'. 2 ma-na AN.NA\n#tr.en: 2 minas of tin\n@revrse\n"
    warnings = run("import", saved(text)).stderr
    assert "line 1: skipped: the entry P1 is empty" in warnings
    assert "line 7: skipped: unknown tag @revrse (taken as @reverse)" in warnings
    assert sentences() == [("2 ma-na AN.NA", "2 minas of tin")]
    assert exported(level="sentence")[0]["origin"] == "a.atf:5 (obverse 1')"


def test_oraccs_paragraphs_get_their_lines_and_their_period():
    assert karum.import_files(saved(ORACC)).skipped_rows == 0
    assert sentences() == [
        ("a-na LUGAL be-lí-ia ÌR-ka {m}{d}AG.ŠEŠ.MEŠ", "To the king, my lord: your servant Nabû-ahhe."),
        ("šul-mu a-na URU", "The city is well."),
        ("<gap>", ""),
        ("um-ma LUGAL <gap> i-ter-bu", "Thus the king: <gap> entered."),
    ]
    assert exported()[0]["origin"].endswith("[period Neo-Babylonian]")


def test_ebl_has_no_heading_and_gives_an_edition_for_each_language():
    karum.import_files(saved(EBL, "BM.1.atf"))
    assert [(row["label"], row["language"]) for row in exported()] == [("BM.1", "en"), ("BM.1", "de")]
    assert sentences()[:2] == [("a-na é-ti-im i-ru-ub", "He entered the house."), ("2 ma-na", "")]
    assert karum.import_files("BM.1.atf").new_editions == 0


def test_a_cdli_download_gives_periods_and_museum_numbers():
    block = "Primary publication: X {0}\nMuseum no.: YBC 0{0}\nPeriod: {1} (ca. 1900 BC)\nTransliteration:\n"
    text = block.format(1, "Ur III") + block.format(2, "Old Babylonian") + "&P000002 = X 2\n1. a-na a-bi-ia\n"
    report = karum.import_files(saved(text + block.format(3, "Old Assyrian") + "&P000003 = X 3\n1. a-na\n", "cdli.txt"))
    assert (report.new_editions, report.skipped_rows) == (2, 0)
    with karum.Corpus() as corpus:
        assert [corpus.find(name)[0].edition.period for name in ("YBC 2", "P000003")] == [
            "Old Babylonian",
            "Old Assyrian",
        ]


def test_a_sentence_under_its_last_line_and_a_split_word_keep_their_lines():
    text = "&P1\n1. 5 ma-na AN.NA\n2. a-na ku-li-a\n3. a-di2-in\n#tr.en: I gave 5 minas of tin to Kuliya.\n"
    karum.import_files(saved(text + "4. IGI bu-za-\n#tr.en: Witnessed by\n5. zi\n#tr.en: Buzāzu.\n"))
    assert sentences() == [
        ("5 ma-na AN.NA a-na ku-li-a a-dí-in", "I gave 5 minas of tin to Kuliya."),
        ("IGI bu-za-zi", "Witnessed by Buzāzu."),
    ]


@pytest.mark.parametrize("text", [CDLI, ORACC, EBL])
def test_translate_adds_marked_drafts_and_touches_nothing_else(text):
    output = run("translate", saved(text)).stdout
    added = [row for row in output.splitlines() if "[machine draft" in row]
    assert added and all(row.startswith(("#tr.en: [machine draft", "#note: [machine draft")) for row in added)
    assert [row for row in output.splitlines() if row not in added] == text.splitlines()
    assert run("translate", saved(output, "again.atf")).stdout == output
    karum.import_files("a.atf", corpus="plain.db")
    karum.import_files("again.atf")
    assert [row["translation"] for row in exported()] == [row["translation"] for row in exported(corpus="plain.db")]


def test_drafts_stand_under_their_lines_and_never_in_the_editors_place():
    rows = run("translate", stdin=CDLI).stdout.splitlines()
    assert re.match(
        r"#tr.en: \[machine draft, .*reverse.* .*2\] .*15 shekels", rows[rows.index("2. bu-za-zu i-szu") + 1]
    )
    assert rows[-2] == "#tr.en: I gave 2 minas of tin." and rows[-1].startswith("#note: [machine draft")


def test_a_cdli_tablet_translates_as_its_oare_twin():
    twin = "KIŠIB ku-li-a DUMU e-lá-ma 15 GÍN KÙ.BABBAR ṣa-ru-pá-am i-ṣé-er PUZUR₄-a-šur bu-za-zu i-šu"
    first = parse_csv(run("translate", saved(CDLI), "--format", "csv").stdout)[0]
    assert first == {"id": "P000001", "translation": karum.translate(twin)}


def test_other_input_can_be_written_as_atf():
    run("translate", "--text", "2 ma-na [x x] a-dí-in\n\nKIŠIB ku-li-a", "--out", "out.atf")
    lines = run("translate", "out.atf", "--format", "jsonl").stdout.splitlines()
    assert [json.loads(line)["sentences"][0]["source"] for line in lines] == [
        "1. 2 ma-na [...] a-dí-in",
        "1. KIŠIB ku-li-a",
    ]


def test_atf_made_from_other_input_keeps_the_editors_brackets_and_line_numbers():
    written = run("translate", "--text", "7' [2] ma-na\n8' a-d[í-in]", "--format", "atf").stdout
    assert "1. 2 ma-na a-dí-in\n#note: [as written] 7' [2] ma-na 8' a-d[í-in]\n" in written


@given(
    st.lists(
        st.sampled_from([*(CDLI + ORACC + EBL).splitlines(), "@", "&", "$", "1.", "  x", "@(9) y", "#tr:", "3. a-"])
    )
)
def test_any_order_of_rows_gives_records_that_hold_every_line(rows):
    records = list(atf_records("a.atf", "\n".join(rows)))
    editions = [record for record in records if hasattr(record, "passages")]
    assert all(edition.transliteration for edition in editions)
    if not any(row.startswith("@translation") for row in rows):
        kept = "\n".join(edition.transliteration for edition in editions)
        assert all(row in kept for row in rows if row[:1].isdigit())


def test_a_corrected_draft_is_never_overwritten():
    corrected = run("translate", saved("&P1\n1. 2(disz) _ma-na an-na_ a-di2-in\n")).stdout.replace(
        " 2 minas", " two minas"
    )
    again = run("translate", saved(corrected)).stdout
    assert again.startswith(corrected) and again.splitlines()[-1].startswith("#note: [machine draft")


def test_loose_headings_and_tags_and_parallel_columns():
    text = (
        "&Kt 94/k 1\n1. a-di2-in\n#TR-en I gave.\n&Kt 94/k 2\n@column 1\n1. a-na ku-li-a\n@column 2\n1. 2 ma-na AN.NA\n"
    )
    karum.import_files(saved(text + "@translation parallel en project\n@column 2\n1. 2 minas of tin\n"))
    assert sentences() == [("a-dí-in", "I gave."), ("a-na ku-li-a", ""), ("2 ma-na AN.NA", "2 minas of tin")]
    assert [row["text_id"] for row in exported()] == ["Kt 94/k 1", "Kt 94/k 2"]
