from pathlib import Path

import pytest
from conftest import write_csv
from hypothesis import given
from hypothesis import strategies as st

import karum
from karum.mining.pages import Word
from karum.mining.spelling import Review, Speller

ATTESTED = [
    "ṭup-pì-šu KÙ.BABBAR il₅-qé a-hi-šu" + " ṣa-ru-pá-am" * 5,
    "a-dí-in a-di-in ša-qá-lim ša-qa-lìm 12 šu-ma su-ma",
]


def reviewed(text, sureness=1.0, is_foreign=True):
    review = Review()
    word = Speller(lambda: ATTESTED).reviewed(Word(text, 0, 1, 10, 0, sureness), is_foreign, review)
    return word.text, bool(review.flagged)


def test_another_programs_ocr_is_restored_or_flagged_and_its_english_is_untouched():
    karum.import_files(write_csv("known.csv", ["id", "transliteration"], *enumerate(ATTESTED)))
    english = "Pay 12 shekels of refined silver, sa-ru-pa-am, for his tablet."
    text = f"Kt 94/k 7\n1. tup-pi-su sa-ru-pa-am\n2. 12 KU.BABBAR sa-qa-lim\n\n{english}"
    write_csv("publications.csv", ["pdf_name", "page", "page_text"], ["a.pdf", 1, text])
    karum.mine("publications.csv")
    with karum.Corpus() as corpus:
        edition = corpus.find("Kt 94/k 7")[0].edition
    assert edition.transliteration == "1. ṭup-pì-šu ṣa-ru-pá-am\n2. 12 KÙ.BABBAR sa-qa-lim"
    assert edition.translation == english and edition.confidence < 0.9
    report = Path("karum-mined.html").read_text(encoding="utf-8")
    assert "may have misread sa-qa-lim" in report and "tup-pi-su → ṭup-pì-šu" in report
    assert karum.mine("publications.csv").new_editions == 0


@pytest.mark.parametrize(
    ("text", "result"),
    [
        ("[tu]p-pi-⸢su⸣!", ("[ṭu]p-pì-⸢šu⸣!", False)),
        ("şa-ru-pä-am", ("ṣa-ru-pá-am", False)),
        ("a-ḫi-su", ("a-ḫi-šu", False)),
        ("il₅-qe", ("il₅-qé", False)),
        ("il4-qe", ("il4-qe", True)),
        ("ša-ru-pa-am", ("ša-ru-pa-am", True)),
        ("a-di-in", ("a-di-in", True)),
        ("a-dí-in", ("a-dí-in", False)),
        ("ṣa-ru-pa-am", ("ṣa-ru-pá-am", False)),
        ("ṭup-pi-šu", ("ṭup-pi-šu", True)),
        ("zu-zu-ú", ("zu-zu-ú", False)),
    ],
)
def test_what_was_seen_on_the_page_is_kept(text, result):
    assert reviewed(text) == result


def test_only_a_doubtful_word_of_karums_own_is_looked_up():
    assert reviewed("ša-ru-pá-am", 0.99, is_foreign=False) == ("ša-ru-pá-am", False)
    assert reviewed("ša-ru-pá-am", 0.5, is_foreign=False) == ("ṣa-ru-pá-am", False)
    assert reviewed("su-ma", 0.5, is_foreign=False) == ("su-ma", True)
    assert reviewed("13", 0.5, is_foreign=False) == ("13", True)


@given(st.text("tṭupiìsš-[]5₅12½lqeé.", min_size=1, max_size=12), st.booleans())
def test_no_number_or_bracket_is_ever_changed(text, is_foreign):
    result, _ = reviewed(text, 0.1, is_foreign)
    assert [each for each in result if not each.isalpha()] == [each for each in text if not each.isalpha()]
