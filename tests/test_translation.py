"""The bundled model, through each interface."""

import json
import re
import shutil
from pathlib import Path

import pytest
from conftest import parse_csv, read_csv, run, write_csv
from hypothesis import given, settings
from hypothesis import strategies as st
from test_notation import messy_text

import karum
from karum.translation.card import BUNDLED_MODEL

SENTENCE = "2 ma-na KÙ.BABBAR a-dí-in"
LETTER = """obv.
1. um-ma e-la2-ma-ma a-na
2. ku-li-a qi2-bi-ma 17 ma-na
3. [AN].NA bu-za-zu na-asz2-a-kum
rev.
4. a-pu-tum KU3.BABBAR sze2-bi4-lam"""


@pytest.fixture(scope="module")
def translator():
    return karum.Translator()


def test_every_interface_gives_the_same_draft():
    english = karum.translate(SENTENCE)
    assert re.search("2 minas (of )?silver", english)
    Path("a.txt").write_text(SENTENCE, encoding="utf-8")
    for result in (run("translate", "--text", SENTENCE), run("translate", stdin=SENTENCE), run("translate", "a.txt")):
        assert (result.stdout, result.stderr) == (english + "\n", "")


def test_a_tablet_is_cut_into_sentences_as_written(translator):
    draft = translator.draft(LETTER)
    assert len(draft.sentences) > 1
    assert " ".join(each.source for each in draft.sentences).split() == LETTER.split()
    assert all(part in draft.translation for part in ("Elamma", "Kuliya", "17 minas", "tin", "silver"))
    assert draft.translation == translator.translate(karum.normalize(LETTER))
    assert 0 < draft.confidence == min(each.confidence for each in draft.sentences) <= 1


def test_nothing_is_cut_from_a_long_text(translator):
    assert "77" in translator.translate("1 GÍN KÙ.BABBAR " * 80 + "77 TÚG")
    draft = translator.draft(" ".join(f"{number} GÍN KÙ.BABBAR a-na ku-li-a a-dí-in" for number in range(101, 500)))
    assert [number for number in range(101, 500) if str(number) not in draft.translation] == []


def test_compound_numerals_are_carried_over_by_value(translator):
    assert "245" in translator.translate("2 me-at 45 TÚG a-dí-in")


@pytest.mark.parametrize(
    "text",
    [
        "Please send the silver.",
        "I am a man",
        "HE PAID ME TEN MINAS",
        "a well-made tin-pan",
        "𒀀𒈾 𒆬𒌓",
        "Привет",
        "=SUM(A1)",
        "???",
        "obv.",
    ],
)
def test_other_text_gets_a_gap_and_a_warning(translator, text):
    (sentence,) = translator.draft(text).sentences
    assert (sentence.translation, sentence.confidence) == ("<gap>", 0)
    assert sentence.warnings


@pytest.mark.parametrize(
    "text", ["⅛ GÍN", "2 mana KÙ.BABBAR", "IGI PN IGI PN", "5 URUDU", "A-šur-ma-lik", "1 gín kù.babbar"]
)
def test_unusual_transliteration_is_still_translated(translator, text):
    assert translator.draft(text).confidence > 0


@pytest.mark.parametrize("title", ["Letter from box 12", "BIN 4 12", "Kt n/k 123"])
def test_headings_and_signs_within_a_tablet_are_set_aside(translator, title):
    heading, body = translator.draft(f"{title}\n{SENTENCE}").sentences
    assert heading.translation == "<gap>" and heading.warnings
    assert body.translation == translator.translate(SENTENCE)
    assert "𒀀" in translator.draft(f"{SENTENCE} 𒀀").sentences[-1].warnings[0]


def test_damage_and_bare_numbers_need_no_model(translator):
    assert translator.translate(["[...]", "12.5", "", " \n"]) == ["<gap>", "12 ½", "", ""]


@settings(max_examples=60)
@given(st.tuples(messy_text, st.sampled_from(["", " a-na ku-li-a ", "\num-ma šu-ut-ma\n"]), messy_text).map("".join))
def test_only_empty_text_gives_an_empty_draft(translator, text):
    english = translator.translate(text)
    assert bool(english) == bool(text.strip())
    assert "\n" not in english and not english.startswith(tuple("=+-@"))


def test_a_table_gives_a_submission_in_its_own_order(translator):
    rows = [("9", "t", SENTENCE), ("2", "t", ""), ("5", "u", LETTER), ("1", "u", "Dear sir")]
    result = run("translate", write_csv("test.csv", ["id", "text_id", "transliteration"], *rows), "--out", "out.csv")
    assert read_csv("out.csv") == [{"id": key, "translation": translator.translate(text)} for key, _, text in rows]
    assert result.stdout == "" and "not a transliteration" in result.stderr


def test_output_follows_format_then_extension_then_input(translator):
    english = translator.translate(SENTENCE)
    twice = f"{SENTENCE}\n\n{SENTENCE}\n"
    assert run("translate", stdin=twice).stdout == f"{english}\n\n{english}\n"
    assert len(parse_csv(run("translate", "--lines", "--format", "csv", stdin=twice).stdout)) == 3
    run("translate", "--text", SENTENCE, "--out", "out.jsonl")
    record = json.loads(Path("out.jsonl").read_text(encoding="utf-8"))
    assert record["id"] == "1" and record["translation"] == english
    assert record["sentences"] == [
        {"source": SENTENCE, "translation": english, "confidence": record["confidence"], "warnings": []}
    ]


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["a.csv", "--text", "a-na"], "not both"),
        (["a.csv", "--out", "a.csv"], "would overwrite"),
        (["a.csv", "--out", "missing/out.csv"], "cannot write"),
        (["a.csv", "--format", "pdf"], "choose one of"),
        (["a.csv", "--model", "missing"], "no such folder"),
        (["--text", "a-na \udcff"], "not valid"),
    ],
)
def test_bad_usage_exits_with_2_and_loses_nothing(arguments, message):
    before = write_csv("a.csv", ["transliteration"], [SENTENCE]).read_bytes()
    assert message in run("translate", *arguments, code=2).stderr
    assert Path("a.csv").read_bytes() == before


@pytest.mark.parametrize("name", sorted(path.name for path in BUNDLED_MODEL.iterdir() if path.suffix != ".md"))
def test_a_damaged_model_is_named(name):
    damaged = shutil.copytree(BUNDLED_MODEL, Path("model")) / name
    damaged.write_bytes(damaged.read_bytes()[:-20])
    with pytest.raises(karum.InputError, match="model is damaged"):
        karum.Translator("model")


def test_a_newer_model_is_refused():
    card = shutil.copytree(BUNDLED_MODEL, Path("model")) / "card.json"
    card.write_text(json.dumps({"format": 5}))
    with pytest.raises(karum.InputError, match="format 5"):
        karum.Translator("model")


def test_a_numeral_that_is_partly_restored_is_one_number(translator):
    (sentence,) = translator.draft("10+[5] ma-na AN.NA a-dí-in").sentences
    assert "15 minas" in sentence.translation
    assert [each.kind for each in sentence.findings] == ["restored"]
