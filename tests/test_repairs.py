import pytest
from conftest import exported, write_csv
from invented import LETTER, LETTER_ENGLISH

import karum
from karum.corpus.repairs import mends
from karum.notation.lost_words import restore_lost_words

HEADER = ["id", "transliteration", "translation"]


def rows_after(poor, better, **options):
    karum.import_files(write_csv("poor.csv", HEADER, ["p", *poor]), write_csv("better.csv", HEADER, ["b", *better]))
    return [(row["transliteration"], row["translation"]) for row in exported(**options)]


@pytest.mark.parametrize(
    ("source", "repair"),
    [
        (" ".join(LETTER.split()[:14]), "cut-short source restored"),
        (LETTER.replace("a-ma-kam", "[x x]").replace("12 TÚG", "..."), "damaged source restored"),
    ],
)
def test_a_poor_source_under_another_id_is_restored_and_kept(source, repair):
    assert rows_after([source, LETTER_ENGLISH], [LETTER, ""]) == [(LETTER, LETTER_ENGLISH)]
    (note,) = karum.audit().findings.repairs
    assert (note.what, note.before) == (f"{repair}, from better.csv:2", source)


@pytest.mark.parametrize(
    "translation",
    [LETTER_ENGLISH[:83], LETTER_ENGLISH.replace("12 kutānu-textiles", "[...]"), LETTER_ENGLISH.replace("kutānu", "")],
)
def test_a_poor_translation_gives_way_to_the_whole_one_and_is_kept(translation):
    assert rows_after([LETTER, translation], [LETTER, LETTER_ENGLISH]) == [(LETTER, LETTER_ENGLISH)]
    assert [row["translation"] for row in exported(as_written=True)] == [translation.strip(), LETTER_ENGLISH]
    assert " ".join(each.translation for each in karum.build("smoke", "dataset").train) == LETTER_ENGLISH


@pytest.mark.parametrize(("old", "new"), [("12", "13"), ("do not", "do")])
def test_a_damaged_translation_that_says_something_else_is_a_conflict_not_a_repair(old, new):
    other = LETTER_ENGLISH.replace("Kuliya", "[...]").replace(old, new)
    assert len(rows_after([LETTER, other], [LETTER, LETTER_ENGLISH])) == 2
    findings = karum.audit().findings
    assert len(findings.conflicts) == 1 and not findings.repairs


@pytest.mark.parametrize(
    ("ours", "theirs", "is_conflict"),
    [
        ("2 me-at 45 TÚG", "245 TÚG", False),
        ("12 LÁ ¼ GÍN", "12 LÁ ¼ GÍN", False),
        ("⅓ ma-na", "20 GÍN", False),
        ("2 me-at 45 TÚG", "254 TÚG", True),
        ("2 ma-na", "2 GÍN", True),
    ],
)
def test_the_numbers_of_two_sources_are_compared_by_value(ours, theirs, is_conflict):
    opening = "a-na ku-li-a qí-bi-ma um-ma e-lá-ma-ma"
    for name, amount, verb in ("a.csv", ours, "a-dí-na-kum"), ("b.csv", theirs, "šé-bi-lam iš-tí"):
        row = ["P000001", f"{opening} {amount} {verb} bu-za-zu", "To Kuliya."]
        report = karum.import_files(write_csv(name, HEADER, row))
    assert report.conflicts == is_conflict


@pytest.mark.parametrize(("word", "is_mended"), [("ma", True), ("lá", False), ("ul", False)])
def test_a_copy_with_one_more_negation_does_not_mend_a_source(word, is_mended):
    assert mends(f"KIŠIB sà-li-a DUMU i-dí-nim {LETTER} {word} a-dí-in", f"<gap> {LETTER} a-dí-in") == is_mended


def test_an_envelope_does_not_complete_a_whole_tablet():
    assert rows_after([LETTER, LETTER_ENGLISH], [f"{LETTER} KIŠIB e-lá-ma DUMU ku-li-a", ""])[0] == (
        LETTER,
        LETTER_ENGLISH,
    )


def test_a_gap_that_the_translator_had_too_is_not_filled():
    damaged = LETTER.replace("a-ma-kam", "<gap>"), LETTER_ENGLISH.replace("There", "<gap>")
    assert rows_after(damaged, [LETTER, ""]) == [damaged]


@pytest.mark.parametrize(
    ("source", "translation", "expected"),
    [
        ("2 ku-ta-ni a-dí-in", "I gave 2 -textiles.", "I gave 2 kutānu-textiles."),
        ("2 TÚG a-dí-in", "I gave 2 -textiles.", "I gave 2 -textiles."),
        ("2 TÚG 5 ku-ta-nu", "2 -textiles, 5 -textiles", "2 -textiles, 5 kutānu-textiles"),
        (
            "2 {TÚG}pí-ri-kà-ni 0.5 TÚG ku-ta-num",
            "2 -textiles, 1/2 -textile",
            "2 pirikannu-textiles, 1/2 kutānu-textile",
        ),
        ("2 ku-ta-ni ù 2 lu-bu-šé", "2 -textiles and 2 -textiles", "2 -textiles and 2 -textiles"),
        ("2 TÚG ša a-ki-dí-e ku-ta-ni lá ta-ša-am", "2 -textiles. Buy no kutānu.", "2 -textiles. Buy no kutānu."),
        ("ku-ta-ni ù pí-ri-kà-ni", "the -textiles", "the -textiles"),
        ("1 me-at 2 ku-ta-ni", "102 -textiles", "102 kutānu-textiles"),
        ("3 GÍN KÙ.GI pá-ša-lam", "3 shekels of -gold", "3 shekels of pašallum-gold"),
        ("ša-du-a-sú ša-bu", "its -tax is paid", "its šadduātum-tax is paid"),
        ("ku-ta-ni", "fine kutānu-textiles", "fine kutānu-textiles"),
    ],
)
def test_a_lost_word_comes_back_only_where_the_source_shows_it(source, translation, expected):
    assert restore_lost_words(source, translation) == expected


def test_lost_words_reach_exports_and_datasets_but_not_the_editors_text():
    karum.import_files(write_csv("a.csv", HEADER, ["1", "2 ku-ta-ni a-dí-in", "I gave 2 -textiles."]))
    (example,) = karum.build("smoke", "dataset").train
    assert example.translation == exported()[0]["translation"] == "I gave 2 kutānu-textiles."
    assert exported(level="sentence", as_written=True)[0]["translation"] == "I gave 2 -textiles."
