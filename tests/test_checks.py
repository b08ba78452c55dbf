import json
from pathlib import Path

import pytest
from conftest import parse_csv, run, write_csv
from hypothesis import given
from hypothesis import strategies as st
from invented import LETTER, LETTER_ENGLISH, NAMES

import karum
from karum.notation.amounts import number_warnings
from karum.translation.confidence import Confidence, Signs
from karum.translation.phrases import Phrases


@pytest.mark.parametrize(
    ("source", "draft"),
    [
        ("2 ½ ma-na AN.NA 3 TÚG", "3 textiles and 2 ½ minas of tin"),
        ("⅓ ma-na 2 GÍN KÙ.BABBAR", "22 shekels of silver"),
        ("1 GÚ 10 ma-na", "70 minas"),
        ("12 LÁ ¼ GÍN", "11 ¾ shekels"),
        ("1 ma-na LÁ 2 GÍN", "58 shekels"),
        ("1 ma-na LÁ 2 GÍN", "1 mina less 2 shekels"),
        ("10 GÍN 22 ½ ŠE", "10 1/8 shekels"),
        ("1 ½ GÍN.TA a-na 1 ma-na-im", "1 ½ shekels per mina"),
        ("a-na ITU.3.KAM 2 ANŠE", "two donkeys within 3 months"),
        ("⅓ ma-na 1 GÍN", "a third of a mina and one shekel"),
        ("ITU.KAM ku-zal-li", "Month 11"),
        ("ITU.1.KAM ku-zal-li", "Month: Kuzallī"),
        ("KÙ.BABBAR 1 GÍN šé-bi4-lam", "Send me any silver."),
        ("a-dí eš15-ri-šu aq-bi", "I said it 10 times."),
    ],
)
def test_equal_values_pass(source, draft):
    assert number_warnings(source, draft) == []


@pytest.mark.parametrize(
    ("source", "draft", "named"),
    [
        ("245 TÚG", "24 textiles", ["source has 245", "draft has 24"]),
        ("5 GÍN KÙ.BABBAR", "5 minas of silver", ["source has 5 GÍN", "draft has 5 minas"]),
        ("2 ½ GÍN", "2 shekels", ["source has 2 ½ GÍN", "draft has 2 shekels"]),
        ("2 ma-na", "two shekels", ["source has 2 ma-na", "draft has 2 shekels"]),
        ("1 ma-na", "a talent", ["source has 1 ma-na", "draft has 1 talent"]),
        ("1 GÚ URUDU", "copper for a man", ["source has 1 GÚ"]),
        ("3 TÚG 3 ANŠE", "3 textiles", ["source has 3"]),
        ("1 GÍN KÙ.BABBAR 1 GÍN KÙ.BABBAR", "1 shekel of silver", ["source has 1 GÍN"]),
        ("1 ma-na LÁ 2 GÍN", "1 mina 2 shekels", ["source has less 2 GÍN", "draft has 2 shekels"]),
        ("KÙ.BABBAR a-dí-in", "I gave 10 shekels of silver.", ["draft has 10 shekels"]),
        ("KÙ.BABBAR a-dí-in", "I gave 1 shekel of silver.", ["draft has 1 shekel"]),
    ],
)
def test_changed_values_are_named(source, draft, named):
    warnings = number_warnings(source, draft)
    assert len(warnings) == len(named)
    assert all(part in warning for part, warning in zip(named, warnings, strict=True))


def warnings(source, english):
    return [each.message for each in karum.check(source, english)]


@pytest.mark.parametrize(
    ("source", "english"),
    [
        (LETTER, LETTER_ENGLISH),
        ("ITU.KAM ku-zal-li", "Month XI"),
        ("IGI a-szur-ma-lik dumu {d}utu-ba-ni", "Witnessed by Assur-malik son of Šamaš-bāni."),
        ("a-na en-um-a-šur", "To Ennam Aššur"),
        ("a-na a-lim{ki} i-li-ik", "He went to the City."),
        ("ku-li-a ṭur4-da-am", "Despatch Kuliya!"),
        ("lá ni-il5-e", "We were unable."),
        ("KÙ.BABBAR ú-lá AN.NA", "silver or tin"),
        ("IGI ku-li-a DUMU ú-lá-a", "Witnessed by Kuliya son of Ulaya."),
        ("KÙ.BABBAR [...] a-dí-in", "I gave ... silver."),
        ("2 ma-na [KÙ.BABBAR] a-[dí-in] a-na ⸢ku⸣-li-a", "I gave 2 minas of silver to Kuliya."),
    ],
)
def test_a_sound_translation_has_no_warning(source, english):
    assert warnings(source, english) == []


@pytest.mark.parametrize(
    ("source", "english", "kinds"),
    [
        ("IGI a-šur-ma-lik", "Witnessed by Aššur-nādā.", ["name", "name"]),
        ("IGI ku-li-a IGI e-lá-ma", "Witnessed by Kuliya.", ["name"]),
        ("ITU.KAM ku-zal-li", "Month 10", ["number"]),
        ("KÙ.BABBAR il5-qé", "Kuliya took the silver.", ["name"]),
        ("KÙ.BABBAR lá i-dí-in", "He gave the silver.", ["negation"]),
        ("šu-ma lá iš-qú-ul", "If he pays", ["negation"]),
        ("lá i-li-ik lá iš-qú-ul", "He did not go, and he paid.", ["negation"]),
        ("KÙ.BABBAR i-dí-in", "He didn't give the silver.", ["negation"]),
        ("KÙ.BABBAR [x x] i-dí-in", "He gave the silver.", ["gap"]),
        ("KÙ.BABBAR i-dí-in", "He gave <gap> silver.", ["gap"]),
        ("KÙ.BABAR i-dí-in", "He gave silver.", ["spelling"]),
        ("KÙ.BABBAR i-gú-ṣa-gú-ṣu", "He gave silver.", ["spelling"]),
    ],
)
def test_each_kind_of_difference_is_found(source, english, kinds):
    assert [each.kind for each in karum.check(source, english)] == kinds


@pytest.mark.parametrize(
    ("source", "warning"),
    [
        ("[5] ma-na ku-li-a lá il5-qé", "the number 5 rests on signs that the editor restored"),
        ("5(disz)# ma-na ku-li-a la2 il5-qe2", "the number 5 rests on damaged signs"),
        ("5!(4) ma-na ku-li-a lá il5-qé", "the number 5 rests on signs that the editor corrected"),
        ("5 m[a-na] ku-li-a lá il5-qé", "the weight ma-na rests on signs that the editor restored"),
        ("5 ma-na ku-li?-a lá il5-qé", "the name ku-li-a rests on signs that the editor doubted"),
        ("1. 5 ma-na ku-[li-a\n2. lá il5-qé", "the name ku-li-a rests on signs that the editor restored"),
        ("5 ma-na ku-li-a <lá> il5-qé", "the negation lá rests on signs that the editor restored"),
    ],
)
def test_what_rests_on_the_editor_is_said(source, warning):
    assert warnings(source, "Kuliya did not take 5 minas.") == [warning]


def test_a_bracket_reaches_into_the_next_sentence():
    draft = karum.Translator().draft("KÙ.BABBAR [a-dí-in 5 ma]-na AN.NA al-qé", breaks=[0, 2])
    assert "the number 5 rests on signs that the editor restored" in draft.sentences[1].warnings


def test_a_name_in_the_translators_spelling_passes_and_another_does_not():
    assert warnings("KIŠIB bu-za-zi", "Seal of Buzāzu") == []
    assert "the draft has the name Ennānum, and the source does not" in warnings("KIŠIB bu-za-zi", "Seal of Ennānum")
    assert karum.Translator().draft("KIŠIB bu-za-zi").sentences[0].warnings == ()


@given(st.permutations(list(NAMES)))
def test_any_changed_name_is_caught(names):
    source = f"KIŠIB {names[0]} DUMU {names[1]}"
    assert not warnings(source, f"Seal of {NAMES[names[0]]} son of {NAMES[names[1]]}")
    assert warnings(source, f"Seal of {NAMES[names[0]]} son of {NAMES[names[2]]}")


@given(
    *[st.lists(st.sampled_from([*"[]⸢⸣<>?!#(){}-. \n5½x", "lá", "ku-li-a", "Kuliya", "not", "<gap>"])).map("".join)] * 2
)
def test_any_text_can_be_checked(source, english):
    assert all(each.message for each in karum.check(source, english))


def test_the_command_lists_a_tables_findings_and_learns_a_vocabulary(toy_corpus):
    rows = [("a", "KIŠIB ku-li-a", "Seal of Kuliya."), ("b", "3 TÚG", "4 textiles"), ("c", "2 GÍN", "")]
    table = write_csv("mine.csv", ["ID", "Transliteration", "Translation"], *rows)
    assert [(row["id"], row["kind"]) for row in parse_csv(run("check", table).stdout)] == [("b", "number")] * 2
    run("check", "--learn", "words.npz", "--corpus", toy_corpus)
    lines = run("check", table, "--vocabulary", "words.npz", "--format", "jsonl").stdout.splitlines()
    assert json.loads(lines[-1])["warning"] == "the spelling TÚG is unknown" and len(lines) == 3
    assert "--learn" in run("check", table, "--vocabulary", table, code=2).stderr
    assert "'translation'" in run("check", write_csv("bare.csv", ["transliteration"], ["a-na"]), code=2).stderr


def test_jsonl_and_html_carry_the_warnings():
    text = "1. [5] ma-na KÙ.BABBAR <b>a-dí-in</b>"
    warning = "the number 5 rests on signs that the editor restored"
    (sentence,) = json.loads(run("translate", "--text", text, "--format", "jsonl").stdout)["sentences"]
    assert warning in sentence["warnings"] and list(sentence) == ["source", "translation", "confidence", "warnings"]
    run("translate", "--text", text, "--out", "draft.html")
    page = Path("draft.html").read_text(encoding="utf-8")
    assert warning in page and "Machine draft" in page and '<i class="syllable">ma</i>' in page and "<b>" not in page


def test_the_confidence_is_fitted_to_what_tells():
    phrases = Phrases.learn([("KIŠIB ku-li-a", "Seal of Kuliya."), ("KIŠIB e-lá-ma", "Seal of Elamma.")] * 3)
    assert (
        phrases.support("KIŠIB bu-za-zu", "Seal of Buzāzu.") > 0.7 > phrases.support("KIŠIB bu-za-zu", "He came.") == 0
    )
    signs = [Signs(likelihood / 10, support / 10, 0) for likelihood in range(10) for support in range(10)]
    _, likelihood, support, faults = Confidence.fit(phrases, signs, [each.support for each in signs]).weights
    assert support > 4 and likelihood < 0.5 and faults < 0


def test_a_formula_is_surer_than_a_jumble():
    sure, unsure = karum.Translator().drafts(["KIŠIB ku-li-a DUMU e-lá-ma", "ú-ša-ah-da-ar ki-il5 nu-ta-e-ra-ší"])
    assert sure.confidence > 0.5 > 0.35 > unsure.confidence > 0


@pytest.mark.parametrize(
    ("text", "what"),
    [
        ("[1(u)] 2(disz) ma-na", "number 12"),
        ("1. IGI [bu]-za-\n2. zi", "name bu-za-zi"),
        ("1 a-na\n2 [2] ma-na", "number 2"),
    ],
)
def test_a_restoration_is_found_in_any_part_of_a_word(text, what):
    found = [each.message for each in karum.check(text, "Buzāzu") if each.kind == "restored"]
    assert found == [f"the {what} rests on signs that the editor restored"]


def test_a_check_of_very_much_is_done_or_refused():
    signs = ["na", "ku", "li", "ba", "šu", "ta", "ri", "hu", "za", "pí"]
    words = [f"[{first}]-{second}-{third}" for first in signs for second in signs for third in signs]
    names = [f"X{first}x{second}" for first in signs for second in signs]
    english = f"{' '.join(names)} {'a' * 50_000} month {'1' * 5000}"
    found = karum.check(f"{' '.join(words)} ITU.KAM hu-bu-ur lá", english)
    assert {"name", "negation"} <= {each.kind for each in found}
    with pytest.raises(karum.InputError, match="3,000"):
        karum.check("a-na " * 3001, "To")
