import unicodedata
from fractions import Fraction
from itertools import pairwise
from pathlib import Path

import pytest
from conftest import run
from hypothesis import given
from hypothesis import strategies as st

from karum import normalize
from karum.notation.model_input import model_input
from karum.notation.numbers import FRACTIONS, quantities
from karum.notation.words import source_words, written_spans

CASES = [line.split("\t") for line in (Path(__file__).parent / "data/notation.tsv").read_text("utf-8").splitlines()[1:]]
FRAGMENTS = [
    *"adxXnšSzZḫʾ'0125½⅓₂₄ₓ²ᵈ[]⸢⸣()<>{}|!?#*_-–.,:/+\"\n\u0301\u200b",
    *[" "] * 8,
    *[
        "<gap>",
        "...",
        "KÙ.B",
        "TÚG",
        "ki",
        "la2",
        "(disz)",
        "(u)",
        "0.333",
        "/12",
        " shekel",
        "Month ",
        "I",
        "PN",
        "obv.",
    ],
]
messy_text = st.lists(st.sampled_from(FRAGMENTS), max_size=25).map("".join) | st.text(max_size=40)


@pytest.mark.parametrize(("side", "text", "expected"), CASES)
def test_cases(side, text, expected):
    assert normalize(text, side) == expected
    assert normalize(unicodedata.normalize("NFD", text), side) == expected
    assert normalize(expected, side) == expected


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("obv.\n1. a-na bu-za-\n2. zi qí-bi-ma\nrev. 3'. 5 GÍN", "a-na bu-za-zi qí-bi-ma 5 GÍN"),
        ("@obverse\n1. 2(disz) _tug2_\n$ rest broken\n@reverse\n#tr.en: two textiles", "2 TÚG <gap>"),
        ("1 a-na ku-li-a\n2 qí-bi-ma\n3 5 GÍN KÙ.BABBAR", "a-na ku-li-a qí-bi-ma 5 GÍN KÙ.BABBAR"),
        ("1 GÍN ku-li-a\n2 GÍN e-lá-ma\n3 GÍN bu-za-zu", "1 GÍN ku-li-a 2 GÍN e-lá-ma 3 GÍN bu-za-zu"),
        ("2 ku-ta-ni\n3 e-ma-ri", "2 ku-ta-ni 3 e-ma-ri"),
        ("1. a-na ku-li-a 2. qí-bi-ma ³um-ma (4) e-lá-ma", "a-na ku-li-a qí-bi-ma um-ma e-lá-ma"),
        ("2¹/₂ GÍN 2,5 ma-na", "2 ½ GÍN 2 ½ ma-na"),
        ("0.3 GÍN 1,000 NINDA 5/12 GÍN", "0.3 GÍN 1,000 NINDA 5/12 GÍN"),
        ("1(gesz2) 2(u)# [3(disz)] 1(u) _tug2_", "83 10 TÚG"),
        ("1[0] GÍN ša!(TA) i-dí-(in)", "10 GÍN ša i-dí-in"),
        ("1<<0>> GÍN 1[x] GÍN", "1 GÍN 1 <gap> GÍN"),
        ("10\n[0.5] GÍN", "10 ½ GÍN"),
        ("_1(u) <5(disz)>? gin2-ta_ _2(disz) me-at_", "15 GÍN.TA 2 me-at"),
        ("5!(4) GÍN 1(u) 5(disz)!(6) _gin2_ 5(sic) GÍN (Rasur)", "5 GÍN 15 GÍN 5 GÍN"),
        ("1 GÚ URUDU\n2 ma-na AN.NA\n3 ku-ta-nu\n4 a-na ku-li-a", "1 GÚ URUDU 2 ma-na AN.NA 3 ku-ta-nu 4 a-na ku-li-a"),
        ("1 a-na ku-li-a\n(broken)\n2 um-ma 7\n3 ma-na a-dí-in", "a-na ku-li-a <gap> um-ma 7 ma-na a-dí-in"),
        ("a-na\nku-li-a\nqí-bi-ma\num-ma\n5 e-lá-ma-ma", "a-na ku-li-a qí-bi-ma um-ma e-lá-ma-ma"),
        ("a-na\nku-li-a\nqí-bi-ma\num-ma\n5 ma-na", "a-na ku-li-a qí-bi-ma um-ma 5 ma-na"),
        ("²⁄³ ma-na ¹/3 GÍN 2⅜ GÍN KU³.BABBAR il⁵-qé¹²", "⅔ ma-na ⅓ GÍN 2 3/8 GÍN KÙ.BABBAR il5-qé"),
        ("(10) ma-na (5) GÍN", "10 ma-na 5 GÍN"),
        ("#note: 5 ma-na\n>>A 1\na-dí-in", "a-dí-in"),
        ("1. [...] a-na\n2. ... ku-li-a", "<gap> a-na <gap> ku-li-a"),
        ("1. 2(disz) _tug2\n2. a-na _dumu_ ku-li-a", "2 TÚG a-na DUMU ku-li-a"),
        ("_ku3-sig17 sag10_ _iti 2(disz)-kam_ _tug2 hi_-ti2-a", "KÙ.GI SIG5 ITU.2.KAM TÚG.HI-tí-a"),
        ("puzur4-esz18-dar a-mur-dingir a-szur-gal a-da-gal", "PUZUR4.IŠTAR a-mur-DINGIR a-šur-GAL a-da-gal"),
        ("i-li-bi4-a a-qa2-ti2 i-li-kam a-qa2-bi4", "i li-bi4-a a qá-tí i-li-kam a-qá-bi4"),
        ("a-ma-la2 a-sza i-ha-hi-im a-ma-la2-ku a-sza-qal i-sza", "a ma-lá a ša i ha-hi-im a-ma-lá-ku a-ša-qal i-ša"),
        ("_ku3-babbar la2_ isz-qu2-ul 10 LÁ ku-ta-ni GÚ LÁ ma-na", "KÙ.BABBAR lá iš-qú-ul 10 LÁ ku-ta-ni GÚ LÁ ma-na"),
        ("1 ma-na la2 2 1/2 GÍN 1 ma-na la2 10 u4-me", "1 ma-na LÁ 2 ½ GÍN 1 ma-na lá 10 u4-me"),
        ("[_n ma-na_] mi3-szu-um _la2 ku3-babbar_", "<gap> ma-na mì-šu-um lá KÙ.BABBAR"),
        ("{disz}a+szur _ku3-babbar_{pi3-im} a-lim{ki}-ma", "{m}a-šur KÙ.BABBAR-pì-im a-lim{ki}-ma"),
        ("a+1'. [o] %sux {GIŠ}-TUKUL ($___$) KAL@g {(he-pi₂)}", "{GIŠ}TUKUL KAL"),
        ("n(u) 5(disz) _iti-1(u)-2(disz)-kam_ _4(u) 5(asz)gu2_ °ku\\ra°", "<gap> 5 ITU.12.KAM 45 GÚ ra"),
        ("1. a-šùr-na\n2. -da il₅#\n3. [-qé] 5\n4. -ma\n- a-na", "a-šùr-na-da il5-qé 5 ma a-na"),
        ("DINGIR-da-d iṣ-ba-at", "DINGIR-da-d iṣ-ba-at"),
    ],
)
def test_sources_as_editors_write_them(text, expected):
    assert normalize(text) == expected


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ('@Kura sold @"tin"@.@bib{RN1@12}', 'Kura sold "tin".'),
        ("This month I paid.", "This month I paid."),
        ('He paid 4 shekels ofדtin.""', "He paid 4 shekels of tin."),
        ('He said: "Pay!" "', 'He said: "Pay!"'),
        ("3 shekels/month", "3 shekels per month"),
        ("He paid (lit. weighed) 2/3 mina / 40 shekels.", "He paid ⅔ mina / 40 shekels."),
    ],
)
def test_targets(text, expected):
    assert normalize(text, "target") == expected


def test_plain_profile_drops_parentheses_and_quotes():
    assert normalize("He said: “Pay (the silver) now.”", "target", "plain") == "He said: Pay now."


@given(messy_text, st.sampled_from([("source",), ("target",), ("target", "plain")]))
def test_idempotent_and_one_line(text, options):
    once = normalize(text, *options)
    assert normalize(once, *options) == once
    assert len(once.splitlines()) <= 1


@st.composite
def amounts(draw):
    """A value, and one of the ways to write it."""
    whole = draw(st.integers(0, 9999))
    glyph, part = draw(st.sampled_from([*FRACTIONS.items(), ("1/8", Fraction(1, 8)), ("", Fraction(0))]))
    if not part:
        return Fraction(whole), str(whole)
    spellings = [
        f"{whole or ''} {glyph}",
        f"{whole or ''} {part}",
        f"{float(whole + part):.5f}",
        str(float(whole + part)),
    ]
    if glyph in FRACTIONS:
        spellings.append(f"{whole or ''}{glyph}")
    return whole + part, draw(st.sampled_from(spellings)).strip()


@given(st.lists(st.tuples(amounts(), st.sampled_from(["{}", "[{}]", "⸢{}⸣", "{}?"])), min_size=1, max_size=4))
def test_quantities_never_change(items):
    values = [value for (value, _), _ in items]
    written = [marks.format(spelling) for (_, spelling), marks in items]
    assert quantities(normalize(" ".join(f"{each} GIN2" for each in written))) == values
    assert quantities(normalize(", ".join(f"{each} minas" for each in written), "target")) == values


@given(st.integers(0, 99), st.integers(1, 99999))
def test_other_decimals_keep_their_value(whole, digits):
    (value,) = quantities(normalize(f"{whole}.{digits} GÍN"))
    assert abs(value - Fraction(f"{whole}.{digits}")) < Fraction(1, 1000)


def test_numbers_compare_by_value():
    assert quantities("6 me-at 3 TÚG 12 LÁ ¼ GÍN 1 li-im 2 me-at") == [603, Fraction(47, 4), 1200]
    assert model_input("2 me-at 45 ½ GÍN 1 me-at 2 me-at") == "245 ½ GÍN 100 200"


def test_model_input_ignores_an_editors_capitals():
    assert (
        model_input("Puzur4-A-šur dumu Šu-Ištar 1 gín kù.babbar É-tí")
        == "PUZUR4-a-šur DUMU šu-IŠTAR 1 GÍN KÙ.BABBAR É-tí"
    )


def test_spans_go_back_to_the_editors_text():
    written = "1. 0.5 ma-na [KÙ].B. [x x]\n2. a-dí-in 3. IGI ᵈUTU-ba-ni"
    words = source_words(normalize(written))
    assert written_spans(written, words, [0, 5, 7]) == ["1. 0.5 ma-na [KÙ].B. [x x]\n2. a-dí-in", "3. IGI ᵈUTU-ba-ni"]


@given(messy_text, st.data())
def test_spans_lose_nothing(written, data):
    words = source_words(normalize(written))
    cuts = sorted({0, len(words), *data.draw(st.sets(st.integers(0, len(words))))})
    spans = written_spans(written, words, cuts)
    assert len(spans) == len(list(pairwise(cuts)))
    assert not words or "".join("".join(spans).split()) == "".join(written.split())


def test_command_gives_a_line_for_each_line():
    assert run("normalize", stdin="\ufeffsza\r\n\r\n1.\r\n0.5\x0cGIN2").stdout == "ša\n\n\n½ GÍN\n"
    assert run("normalize", "-", "--side", "target", stdin="Month XII\n").stdout == "Month 12\n"


def test_the_first_line_of_a_side_may_be_numbered_beside_every_fifth():
    text = "Obv. 1 KÙ.GI\nša ku-li-a\n3 TÚG\ne-lá-ma\n5 ub-lam\nRev. 6 a-na É"
    assert normalize(text) == "KÙ.GI ša ku-li-a 3 TÚG e-lá-ma ub-lam a-na É"
