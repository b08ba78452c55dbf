"""English versions and pseudo-labels."""

from dataclasses import replace
from pathlib import Path

import pytest
from conftest import exported, read_csv, run, write_csv
from hypothesis import given, settings
from hypothesis import strategies as st
from invented import DEBT, DEBT_ENGLISH, LETTER, LETTER_ENGLISH, varied_tablets

import karum
from karum.corpus.parallels import Parallels
from karum.enrichment.numerals import lost_numbers

HEADER = ["id", "transliteration", "translation", "language"]
TIN, SEAL = "12 ma-na AN.NA a-na ku-li-a a-dí-in", "KIŠIB e-lá-ma DUMU bu-za-zu"
GERMAN = [
    [TIN, "Zwölf Minen Zinn habe ich dem Kuliya gegeben.", "de"],
    [SEAL, "Siegel des Elamma, Sohn des Buzāzu.", "de"],
]
ENGLISH = ["I gave 12 minas of tin to Kuliya.", "Seal of Elamma son of Buzāzu."]
WITH_MACHINE = {"dataset.origins": ["papers", "versions", "machine"]}


def corpus_of(*rows, name="a.csv"):
    karum.import_files(write_csv(name, HEADER, *rows))


def trained(out, **overrides):
    return karum.build("smoke", out, overrides={"dataset.heldout_share": 0, **overrides}).train


def kinds(examples):
    return {each.kind for each in examples}


def versions(call):
    return {"translations": [ENGLISH[0].replace("gave", ["gave", "handed", "paid"][call.body["seed"] - 1]), ENGLISH[1]]}


@pytest.fixture
def german():
    corpus_of(*(["t", *row] for row in GERMAN), ["letter", LETTER, LETTER_ENGLISH, "en"])


def test_versions_are_independent_marked_and_made_once(llm, german):
    llm.script = versions
    assert "Added 3 of 3 English versions" in run("enrich", "english", "--llm", "org/m").stdout
    assert all(len(call.messages) == 2 and call.facts["sentences"][0]["transliteration"] == TIN for call in llm.calls)
    rows = [row for row in exported() if row["text_id"] == "t"]
    assert [row["origin"] for row in rows] == [
        "a.csv:2",
        *(f"version-{number}:2 [author machine] [version by org/m]" for number in (1, 2, 3)),
    ]
    made = [each.translation for each in trained("dataset") if each.kind == "versions"]
    assert [text.split()[1] for text in made] == ["gave", "of", "handed", "paid"]
    before = Path("karum.db").read_bytes()
    assert karum.make_versions("org/m").wanted == 0 and karum.make_versions("org/m", redo=True).editions == 0
    assert len(llm.calls) == 3 and Path("karum.db").read_bytes() == before
    assert karum.make_versions("better", versions=1).editions == 1
    assert sorted(row["origin"][-7:-1] for row in exported() if "machine" in row["origin"]) == [
        " org/m",
        " org/m",
        "better",
    ]


def test_the_german_of_the_sentences_file_is_sent_and_is_no_english(llm, data):
    sentences = read_csv(data / "deep-past/Sentences_Oare_FirstWord_LinNum.csv")
    ids = {row["text_uuid"] for row in sentences if " Seqel " in row["translation"]}
    for name, table in ("s.csv", sentences), ("t.csv", read_csv(data / "deep-past/published_texts.csv")):
        write_csv(name, table[0], *(row.values() for row in table if ids & set(row.values())))
    karum.import_files("s.csv", "t.csv")
    llm.script = lambda call: {"translations": [each["text"] for each in call.facts["sentences"]]}
    report = karum.make_versions(karum.LLM("m", attempts=1), versions=1)
    assert report.wanted > 10 and report.llm.faults == {"not English": report.wanted} and not report.editions
    assert {each["language"] for call in llm.calls for each in call.facts["sentences"]} == {"de"}


def test_a_persons_english_takes_the_place_of_versions(llm, german):
    llm.script = versions
    karum.make_versions("m")
    corpus_of(["t", f"{TIN} {SEAL}", " ".join(ENGLISH), "en"], name="b.csv")
    assert kinds(trained("dataset")) == {"papers"} and karum.make_versions("other").wanted == 0


def test_only_the_foreign_sentences_of_a_mixed_edition_are_sent(llm):
    corpus_of(["t", *GERMAN[0]], ["t", SEAL, ENGLISH[1], "en"], ["t", "IGI sà-li-a", "Witnessed by Saliya.", "en"])
    llm.script = lambda _: {"translations": ENGLISH[:1]}
    karum.make_versions("m", versions=1)
    assert [each.translation for each in trained("dataset") if each.kind == "versions"] == ENGLISH[:1]


@pytest.mark.parametrize(
    ("first", "fault"),
    [
        ("I gave 13 minas of tin to Kuliya.", "the numbers differ"),
        ("I gave twelve shekels of tin to Kuliya.", "the numbers differ"),
        ("I gave the minas of tin to Kuliya.", "the numbers differ"),
        (GERMAN[0][1], "not English"),
        (TIN, "not English"),
        ("I'm sorry, I can't do 12 minas of that.", "refused"),
        (ENGLISH[0] + " That is to say" * 9, "the lengths differ too much"),
        ("I gave 12 minas of tin\0 to Kuliya.", "not text"),
        (None, "the sentences differ in number"),
    ],
)
@pytest.mark.parametrize("step", ["version", "label"])
def test_bad_english_changes_nothing(llm, step, first, fault):
    corpus_of(["t", *GERMAN[0]] if step == "version" else ["t", TIN, "", ""])
    karum.align()
    before, llm.script = Path("karum.db").read_bytes(), lambda _: {"translations": [first] if first else ENGLISH}
    report = karum.make_versions("m", versions=1) if step == "version" else karum.make_labels(llm="m")
    assert report.llm.faults == {fault: 1} and Path("karum.db").read_bytes() == before


@pytest.mark.parametrize(
    ("language", "foreign", "right", "wrong"),
    [
        ("de", "Zwei Talent elf Minen Zinn", "2 talents 11 minas of tin", "2 talents 12 minas of tin"),
        ("de", "eine Mine fünfundzwanzig Seqel", "one mina twenty-five shekels", "1 mina 52 shekels"),
        ("de", "eine halbe Mine, ein Esel", "half a mina, a donkey", "1 mina, a donkey"),
        ("de", "1.200 Minen im Monat 3", "1,200 minas in month 3", "1,200 minas in month 4"),
        ("de", "gib acht auf die beiden Esel", "take care of both donkeys", "take care of the 8 donkeys"),
        ("de", "zwölf Minen Zinn und 3 Minen Kupfer", "12 minas of tin and 3 of copper", "12 of tin and 3 of copper"),
        ("de", "eine halbe Mine; 2 Seqel Gold", "30 shekels; 2 shekels of gold", "½ mina; 2 of gold"),
        ("de", "für acht Monate", "for eight months", "for nine months"),
        ("de", "zweihundertdrei Stoffe", "two hundred and three textiles", "230 textiles"),
        ("fr", "quatre-vingt-douze sicles et une étoffe", "92 shekels and one textile", "92 minas and one textile"),
        ("fr", "vingt et une mines, une demi-mine", "21 minas; ½ mina", "20 minas; ½ mina"),
        ("de", "zweieinhalb Minen", "two and a half minas", "some minas"),
        ("de", "eineinhalb Minen, anderthalb Seqel", "1 ½ minas; one and a half shekels", "1 mina; 1 ½ shekels"),
        ("de", "ein Drittel Mine", "⅓ mina", "one mina"),
        ("de", "eine Drittelmine", "a third of a mina", "one mina"),
        ("de", "zwei Drittel Mine", "two-thirds of a mina", "two minas"),
        ("de", "drei und ein Viertel Seqel, der dritte Esel", "3 ¼ shekels, the third donkey", "3 shekels"),
        ("fr", "deux mines et demie", "2 ½ minas", "two minas"),
        ("fr", "cinq sixièmes de mine", "⅚ mina", "5 minas"),
        ("tr", "iki buçuk mina", "two minas and a half", "2 minas"),
        ("tr", "üçte iki mina", "⅔ mina", "2 minas"),
        ("tr", "İki yüz on beş mina kalayı", "215 minas of tin", "250 minas of tin"),
        ("tr", "7 ½ šeqel gümüşün 3 GÍN'ini", "3 of the 7 ½ shekels of silver", "3 of the 7 shekels of silver"),
    ],
)
def test_numbers_survive_in_figures_or_in_words(language, foreign, right, wrong):
    assert not lost_numbers(foreign, language, right) and lost_numbers(foreign, language, wrong)


@settings(max_examples=100)
@given(st.integers(2, 999), st.integers(2, 999), st.sampled_from(["de", "fr", "tr", "nl"]))
def test_any_changed_figure_is_caught(ours, theirs, language):
    assert bool(lost_numbers(f"{ours} mina", language, f"{theirs} minas")) == (ours != theirs)


def test_labels_get_parallels_and_enter_a_dataset_only_on_request(llm):
    corpus_of(
        ["bare", TIN, "", ""],
        ["debt", DEBT, DEBT_ENGLISH, "en"],
        ["like", TIN.replace("12", "5"), "I gave Kuliya 5 minas of tin.", "en"],
    )
    before = karum.build("smoke", "before")
    llm.script = lambda _: {"translations": ENGLISH[:1]}
    assert karum.make_labels(llm="m").editions == 1
    (call,) = llm.calls
    assert call.facts["parallels"][0]["translation"] == "I gave Kuliya 5 minas of tin." and "60 shekels" in call.prompt
    after = karum.build("smoke", "after")
    assert after.summary() == before.summary() and len(after.untranslated) == len(before.untranslated) == 1
    assert [replace(each, run=0) for each in after.train] == [replace(each, run=0) for each in before.train]
    (label,) = (each for each in trained("asked", **WITH_MACHINE) if each.kind == "machine")
    assert (label.translation, label.origin) == (ENGLISH[0], "pseudo-labels:2 [author machine] [label by m]")


@pytest.mark.parametrize(
    ("wrong", "reason"),
    [
        (ENGLISH[0].replace("Kuliya", "Elamma"), "a name differs"),
        (ENGLISH[0].replace("gave", "never gave"), "a negation differs"),
    ],
)
def test_a_label_loses_the_sentence_in_which_a_name_or_a_negation_differs(llm, wrong, reason):
    corpus_of(["t", TIN, "", ""], ["t", SEAL, "", ""])
    llm.script = lambda _: {"translations": [wrong, ENGLISH[1]]}
    assert karum.make_labels(llm="m").left_out == {reason: 1}
    assert [row["translation"] for row in exported() if row["translation"]] == ENGLISH[1:]


def test_a_label_never_turns_into_a_version_and_goes_with_the_text_that_it_translated(llm):
    corpus_of(["t", TIN, "", ""], ["letter", LETTER, LETTER_ENGLISH, "en"])
    llm.script = lambda _: {"translations": ENGLISH[:1]}
    karum.make_labels(llm="m")
    corpus_of(["t", *GERMAN[0]], name="b.csv")
    assert kinds(trained("dataset")) == {"papers"}
    karum.export("all.csv")
    karum.import_files("all.csv", corpus="copy.db")
    assert kinds(karum.build("smoke", "copy", corpus="copy.db").train) == {"papers"}
    corpus_of(["t", TIN.replace("12", "13"), "", ""], ["letter", LETTER, LETTER_ENGLISH, "en"])
    assert not any("machine" in row["origin"] for row in exported())


def test_labels_stay_with_their_own_tablets_when_files_share_ids(llm):
    corpus_of(["1", TIN, "", ""])
    corpus_of(["1", SEAL, "", ""], name="b.csv")
    llm.script = lambda call: {"translations": [ENGLISH[call.facts["sentences"][0]["transliteration"] == SEAL]]}
    karum.make_labels(llm="m")
    assert [(row["text_id"], row["translation"]) for row in exported() if row["translation"]] == [
        ("1", ENGLISH[0]),
        ("1#2", ENGLISH[1]),
    ]


def test_no_held_out_sentence_is_shown_as_a_parallel(llm):
    tablets = varied_tablets(20)
    bare = [
        [f"bare{number}", f"IGI sà-li-a {' '.join(source.split()[3:6])}", "", ""]
        for number, (source, _) in enumerate(tablets)
    ]
    corpus_of(*([number, *tablet, "en"] for number, tablet in enumerate(tablets)), *bare)
    Path("half.toml").write_text("[dataset]\nheldout_share = 0.5")
    llm.script = lambda _: "no"
    karum.make_labels(llm=karum.LLM("m", attempts=1), recipe="half.toml")
    shown = {each["translation"] for call in llm.calls for each in call.facts.get("parallels", ())}
    heldout = {each.translation for each in karum.build("half.toml", "dataset").heldout}
    assert shown and heldout and not shown & heldout
    tested = next(each for each in karum.build("half.toml", "other").train if each.translation in shown)
    test = write_csv("test.csv", ["transliteration"], [tested.transliteration])
    llm.calls.clear()
    karum.make_labels(llm=karum.LLM("m", cache=False), recipe="half.toml", holdout=[test], redo=True)
    assert llm.calls and all(tested.translation not in str(call.facts.get("parallels")) for call in llm.calls)


def test_a_karum_model_makes_labels_with_no_server():
    corpus_of(
        ["tin", TIN, "", ""],
        ["prose", "This is not a tablet at all", "", ""],
        ["debt", DEBT, DEBT_ENGLISH, "en"],
        ["seal", SEAL, "", ""],
    )
    assert "Added 1 of 1 pseudo-labels" in run("enrich", "labels", "--limit", "1").stdout
    assert karum.make_labels(model=Path(__file__).parent / "data/format-1/model").editions >= 1
    assert karum.make_labels().wanted >= 1 and karum.make_labels().wanted == 0
    labels = {row["text_id"]: row for row in exported() if "[label by bundled]" in row["origin"]}
    assert labels.keys() == {"tin", "seal"} and "12 minas of tin" in labels["tin"]["translation"]


def test_parallels_are_ranked_by_their_rarer_words():
    index = Parallels(["a-na ku-li-a qí-bi-ma", "a-na e-lá-ma qí-bi-ma", "a-na bu-za-zu qí-bi-ma", "", "IGI"])
    assert index.nearest("a-na e-la-ma", 2)[0] == 1 and index.nearest("URUDU", 2) == []
    assert Parallels([]).nearest("a-na", 2) == []
