"""From the page to the tablet."""

from pathlib import Path

import pytest
import typesetting
from conftest import exported
from drawing import drawn, heading, in_a_row, mined, put, whole, words_right
from hypothesis import given
from hypothesis import strategies as st
from invented import invented_tablets

import karum
from karum.mining.fonts import FontProfile
from karum.mining.headings import label_in
from karum.mining.hyphens import BREAK, Hyphens
from karum.mining.pages import Line, Page, Word
from karum.mining.publications import text_page
from karum.mining.sections import sections
from karum.mining.tablets import tablets_in

EXTRA = "⅓ ma-na 2 ½ GÍN ṣa-ru-pá-am a-mur-{d}UTU a-na a-lim{ki} <gap> ṭup-pì iš-qúl"
OPENINGS = {
    "en": "Amur-Šamaš paid ⅓ mina 2 ½ shekels of refined silver for the City ... my tablet.",
    "tr": "Amur-Šamaš ⅓ mina 2 ½ šeqel tasfiye edilmiş gümüşü şehir için ... ödedi.",
    "fr": "Amur-Šamaš a payé ⅓ de mine et 2 ½ sicles d'argent affiné pour la Ville ... ma tablette.",
}
WORDS = {
    "tr": "Seal of=Mührü:,son of=oğlu,If=Eğer,does not come=gelmezse,send me the=bana gönder,of=ağırlığında,"
    "minas=mina,shekels=šeqel,received=teslim aldı,gave=verdi,paid=ödedi,"
    "silver=gümüş,tin=kalay,copper=bakır,gold=altın",
    "fr": "Seal of=Sceau de,son of=fils de,If=Si,does not come=ne vient pas,send me the=envoie-moi le,"
    "of=de,minas=mines,shekels=sicles,received=a reçu,gave=a donné,paid=a payé,"
    "silver=métal,tin=plomb,copper=cuivre,gold=or",
}


def tablets_in_language(language, label):
    def rendered(text):
        for pair in filter(None, WORDS.get(language, "").split(",")):
            text = text.replace(*(f" {word}" for word in pair.split("=")))
        return text.strip()

    return {
        label % number: [
            (EXTRA, OPENINGS[language]),
            *((source, rendered(f" {target}")) for source, target in sentences * 2),
        ]
        for number, sentences in enumerate(invented_tablets(14), 1)
    }


@pytest.mark.parametrize(
    ("layout", "options", "language", "label"),
    [
        ("running", "twocolumn", "en", "Kt 94/k %d"),
        ("table", "10pt", "en", "CCT IV, %da"),
        ("interlinear", "11pt,twoside", "en", "BIN 4 %d"),
        ("turkish", "11pt", "tr", "Kt. n/k %d"),
        ("french", "12pt", "fr", "TC 3 %d"),
    ],
)
def test_awkward_editions_from_latex(latex, layout, options, language, label):
    tablets = tablets_in_language(language, label)
    found = mined(typesetting.typeset("edition", getattr(typesetting, layout), tablets, options))
    assert min(words_right(found, whole(tablets))) >= 0.99
    assert {row["language"] for row in exported()} == {language}
    with karum.Corpus() as corpus:
        assert any(len({box.page for box in each.edition.boxes}) > 1 for (each,) in corpus.tablets())


def test_line_ranges_become_the_aligners_anchors(latex):
    tablets = tablets_in_language("tr", "Kt. n/k %d")  # In Turkish, the aligner has little else to go by.
    karum.mine(typesetting.typeset("edition", typesetting.turkish, tablets))
    karum.align()
    found = {(row["transliteration"], row["translation"]) for row in exported(level="sentence")}
    printed = {
        (karum.normalize(source), karum.normalize(target, "target"))
        for each in tablets.values()
        for source, target in each
    }
    assert len(found & printed) >= 0.95 * len(printed)


def test_an_ordinary_paper_yields_no_tablet(latex):
    paragraph = (
        r"The word \textit{na-ru-qú-um} means a bag. It occurs in\\Kt 94/k 12\\and in many other letters, where it is a"
        r" fund.\footnote{See CCT 4 12a.} A typical passage is: \begin{quote}\textit{a-na na-ru-qí-im i-dí-in}\\"
        r"\textit{šu-ma lá iš-qúl}\end{quote} Such funds ran for ten years, and the investors took a third."
    )
    sections = (rf"\section{{Finance {number}}}{paragraph}\par {paragraph}" for number in range(12))
    assert karum.mine(typesetting.compiled("paper", "".join(sections), "twocolumn")).tablets == 0


@pytest.mark.parametrize("overlapping", [False, True])
def test_accents_that_are_drawn_apart(overlapping):
    rows = [(60, 130, "q´ı-bi-ma ˇsa")]
    if overlapping:
        rows = [(60, 130, "qı-bi-ma sa"), (65.5, 130, "´"), (110, 130, "ˇ")]
    assert mined(drawn("a.pdf", [heading("Kt 94/k 1"), *rows])) == [("Kt 94/k 1", "qí-bi-ma ša", "")]


@pytest.mark.parametrize("drop", [2, 5.5])
def test_raised_and_lowered_signs_stay_in_their_line(drop):
    line = in_a_row(
        60, 130, ("a-mur-", 11, 0), ("d", 7, 4), ("UTU il", 11, 0), ("5", 7, -drop), ("-qé", 11, 0), ("12", 7, 4)
    )
    karum.mine(drawn("a.pdf", [heading("Kt 94/k 1"), *line, (60, 143, "a-na e-lá-ma ù ku-li-a a-dí-in")]))
    assert [row["transliteration"] for row in exported(as_written=True)] == [
        "a-mur-{d}UTU il5-qé\na-na e-lá-ma ù ku-li-a a-dí-in"
    ]


COLUMNS = [(60, 130, "5 ma-na AN.NA"), (60, 144, "a-dí-in"), (300, 130, "I gave 5 minas"), (300, 144, "of tin.")]
PAIR = "5 ma-na AN.NA a-dí-in", "I gave 5 minas of tin."


@pytest.mark.parametrize("label", ["Kt 94/k 1", ""])
def test_columns_make_one_pair_and_a_leading_number_is_a_quantity(label):
    assert mined(drawn("a.pdf", [heading(label), *COLUMNS])) == [(label, *PAIR)]


def test_a_number_in_the_margin_is_no_quantity_even_on_the_fifth_line():
    rows = [(60, 74 + 14 * row, "IGI ku-li-a") for row in range(4)]
    ((_, source, _),) = mined(drawn("a.pdf", [heading("Kt 94/k 1", 50), *rows, (30, 130, "5"), *COLUMNS]))
    assert source == "IGI ku-li-a " * 4 + PAIR[0]


def test_a_page_that_is_printed_sideways():
    def page(canvas):
        canvas.translate(800, 0)
        canvas.rotate(90)
        put(canvas, *((left, depth + 300, *rest) for left, depth, *rest in [heading("Kt 94/k 1"), *COLUMNS]))

    assert mined(drawn("a.pdf", page)) == [("Kt 94/k 1", *PAIR)]


def test_notes_on_an_untranslated_tablet_are_not_its_translation():
    rows = [
        (60, 130, "1. KIŠIB ku-li-a"),
        (60, 144, "(rest broken)"),
        (60, 170, "1. The same seal is on Kt 94/k 9.", 9),
    ]
    assert mined(drawn("a.pdf", [heading("Kt 94/k 1"), *rows])) == [("Kt 94/k 1", "KIŠIB ku-li-a <gap>", "")]


SOURCE = [heading("Kt 94/k 1"), (60, 130, "5 ma-na AN.NA a-na ku-li-a"), (60, 144, "a-dí-in IGI e-lá-ma")]
ENGLISH = "I gave 5 minas of tin to Kuliya."


@pytest.mark.parametrize(
    ("paragraphs", "translation"),
    [
        ([ENGLISH, "Witness: Elamma."], f"{ENGLISH} Witness: Elamma."),
        ([ENGLISH, "Kuliya never paid."], ENGLISH),
        (["This letter is about 5 minas of tin for Kuliya."], "This letter is about 5 minas of tin for Kuliya."),
        (["This letter is of little interest."], ""),
        (["Too fragmentary for translation."], ""),
    ],
)
def test_translation_and_comment_in_one_type(paragraphs, translation):
    rows = [(60, 170 + 24 * place, text) for place, text in enumerate(paragraphs)]
    assert mined(drawn("a.pdf", SOURCE + rows))[0][2] == translation


def test_a_footnote_with_no_mark_does_not_end_a_tablet_that_goes_on_overleaf():
    first = [heading("Kt 94/k 1"), *COLUMNS[::2], (60, 700, "3The same man is known from another house.", 8)]
    assert mined(drawn("a.pdf", first, COLUMNS[1::2])) == [("Kt 94/k 1", *PAIR)]


def test_a_cell_that_is_too_full_loses_nothing():
    long = "KIŠIB ku-li-a DUMU e-lá-ma KIŠIB bu-za-zu DUMU a-lá-hu-um"
    rows = [*COLUMNS[::2], (60, 144, long), (420, 144, "sealed by both"), (60, 158, "a-dí-in"), (300, 158, "of tin.")]
    assert mined(drawn("a.pdf", [heading("Kt 94/k 1"), *rows])) == [
        ("Kt 94/k 1", f"5 ma-na AN.NA {long} a-dí-in", "I gave 5 minas sealed by both of tin.")
    ]


@pytest.mark.parametrize("label", ["Akkadica 42 2-3", "FS Reiner 109 envelope", "Ac.i. 889"])
def test_a_bold_heading_of_an_unknown_series(label):
    assert mined(drawn("a.pdf", [heading(f"11. {label}"), *COLUMNS])) == [(label, *PAIR)]


def test_an_envelope_under_the_same_heading_is_a_text_of_its_own():
    lines = (
        "1. 5 ma-na AN.NA",
        "2. a-dí-in",
        "I gave 5 minas of tin.",
        "Envelope",
        "1. KIŠIB ku-li-a",
        "Seal of Kuliya.",
    )
    assert mined(
        drawn("a.pdf", [heading("Kt 94/k 1"), *((60, 130 + 16 * row, text) for row, text in enumerate(lines))])
    ) == [
        ("Kt 94/k 1", *PAIR),
        ("Kt 94/k 1 envelope", "KIŠIB ku-li-a", "Seal of Kuliya."),
    ]


@pytest.mark.parametrize(
    ("text", "stands_out", "label"),
    [
        ("12. Kt 94/k 1370B", False, "Kt 94/k 1370B"),
        ("No. 3: ATHE 21 Case envelope", False, "ATHE 21 Case envelope"),
        ("Nr. 7 – Kt. c/k 12a (Taf. 3)", False, "Kt. c/k 12a"),
        ("Text 4: A loan (CCT 1 6c)", False, "CCT 1 6c"),
        ("17 Kt 88/k 71 (AKT 3 12): Letter to Kuliya", True, "Kt 88/k 71 (AKT 3 12)"),
        ("No. 12", False, "No. 12"),
        ("Kt 88/k 19, where he is said to owe silver", False, None),
        ("CCT 4 12a), and is left out.", False, None),
        ("12. DUMU 5", False, None),
        ("Chapter 3", True, None),
    ],
)
def test_headings(text, stands_out, label):
    assert label_in(Line(1, 0, [Word(word, 0, 0, 10) for word in text.split()]), stands_out) == label


def test_a_hyphen_at_a_lines_end_is_kept_only_if_it_is_the_words():
    hyphens = Hyphens(["the donkey driver took kutānu-textiles and textiles"])
    split = "mer|chant Wit|nessed Ali|ahum Puzur|Aššur Aš|šur-malik kutānu|textiles donkey|driver".replace("|", BREAK)
    assert hyphens.decide(split) == "merchant Witnessed Ali-ahum Puzur-Aššur Aššur-malik kutānu-textiles donkey-driver"


def test_marker_vowels_are_detected_and_other_maps_can_be_given():
    rows = [
        (60, 130, "KI@IB pu-ßu-ke-en6 ßa a-ßùr-ma-lik a-ßa-qal"),
        (60, 160, "Seal of P™ušu-k£en, of Aššur-m£alik: I will pay."),
    ]
    pdf = drawn("a.pdf", [heading("Kt 94/k 1"), *rows])
    (verdict,) = karum.triage(pdf)
    assert verdict.kind == "broken text" and "pu-ßu-ke-en6" not in str(mined(pdf)) and "Vera" in verdict.evidence
    Path("fonts.toml").write_text(
        '[letters]\n"I@I" = "IŠI"\n[fonts."*vera*"]\n"ß" = "š"\n[fonts.Other]\n"a" = "b"', "utf-8"
    )
    assert mined(pdf, fonts="fonts.toml") == [
        ("Kt 94/k 1", "KIŠIB pu-šu-ke-en6 ša a-šùr-ma-lik a-ša-qal", "Seal of Pūšu-kēn, of Aššur-mālik: I will pay.")
    ]


def test_angle_brackets_are_no_marker_vowels():
    page = text_page(1, "a-na ‹a›-bi-a ‹i›-dí-in", FontProfile())
    assert page.lines[0].text == "a-na ‹a›-bi-a ‹i›-dí-in"


PIECES = "Kt 94/k 1|No. 2|Translation|Notes|Envelope|rev.|1.|5|(1-3)|²|¹|"
PIECES += "a-na|KÙ.BABBAR|a-|-ma|[x x]|He paid.|(broken)|\t|\n|\n\n|\n"


@given(st.lists(st.lists(st.sampled_from(PIECES.split("|")), max_size=40), max_size=3), st.booleans())
def test_any_jumble_of_lines_is_read_and_each_page_comes_out_once(texts, plain):
    pages = [text_page(number, " ".join(words), FontProfile()) for number, words in enumerate(texts, 1)]
    for page in pages:
        page.plain = plain
    given_back = []
    for item in sections(pages):
        if isinstance(item, Page):
            given_back.append(item.number)
        else:
            assert all(0 <= each.confidence <= 1 and each.boxes for each in tablets_in(item))
    assert given_back == list(range(1, len(texts) + 1))
