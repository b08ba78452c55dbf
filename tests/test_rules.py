from pathlib import Path

import pytest
from conftest import exported, run, write_csv

import karum

RULES = """
[source.characters]
"$" = "š"
[source.signs]
GIN = "GÍN"
[source.words]
KB = "KÙ.BABBAR"
"a-di2-en" = "a-dí-in"
[target.characters]
"£a" = "ā"
[target.words]
"sh." = "shekels"
'(a+)+\\1' = 'y\\1'
"""


@pytest.fixture
def rules():
    Path("rules.toml").write_text(RULES, encoding="utf-8")
    return karum.load_rules("rules.toml")


@pytest.mark.parametrize(
    ("side", "text", "expected"),
    [
        ("source", "$a 2 [GIN].TA KB? a-dí-en GINA", "ša 2 GÍN.TA KÙ.BABBAR a-dí-in GINA"),
        ("source", "2(disz) _KB sag10_ a-di2-en _an-na KB_ ma", "2 KÙ.BABBAR SIG5 a-dí-in AN.NA KÙ.BABBAR ma"),
        ("source", "1(u) 5(disz)-GIN a-na <<ku KB>> (ca. 3 KB)", "15-GÍN a-na"),
        ("target", "Buz£azu paid 2 sh. in cash.", "Buzāzu paid 2 shekels in cash."),
        ("target", r"aaa (a+)+\1", r"aaa y\1"),
    ],
)
def test_rules_come_before_karums_own_and_are_plain_text(rules, side, text, expected):
    assert karum.normalize(text, side, rules=rules) == expected
    assert run("normalize", "--side", side, "--rules", "rules.toml", stdin=text).stdout == f"{expected}\n"


def test_translate_follows_the_rules_and_shows_the_users_own_text(rules):
    (sentence,) = karum.Translator(rules=rules).draft("2 GIN KB i$-qúl").sentences
    assert (sentence.source, sentence.translation) == ("2 GIN KB i$-qúl", karum.translate("2 GÍN KÙ.BABBAR iš-qúl"))


def test_rules_stay_with_the_editions_that_were_imported_with_them(rules):
    header, row = ["id", "transliteration", "translation"], ["2 GIN KB i$-qúl", "He paid 2 sh. of silver."]
    karum.import_files(write_csv("a.csv", header, ["1", *row]), write_csv("b.csv", header, ["2", "KB", ""]))
    run("import", "a.csv", "--rules", "rules.toml")
    karum.align()
    for level in ("tablet", "sentence"):
        assert [(each["transliteration"], each["translation"]) for each in exported(level=level)] == [
            ("2 GÍN KÙ.BABBAR iš-qúl", "He paid 2 shekels of silver."),
            ("KB", ""),
        ]
        assert exported(level=level, as_written=True)[0]["transliteration"] == row[0]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("[source.word]\na = 'b'", r"unknown section \[source.word\]"),
        ("[source.words]\nKU.B = 'b'", "quotation marks"),
        ("[source.signs]\n'a-na' = 'b'", "not one sign"),
        ("[target.words]\na = 1", "some text with some text"),
        ("source = 1", "unknown section"),
        ("[source", "not valid TOML"),
    ],
)
def test_a_bad_rules_file_names_the_fault(text, message):
    Path("rules.toml").write_text(text)
    with pytest.raises(karum.InputError, match=f"rules.toml.*{message}"):
        karum.load_rules("rules.toml")
