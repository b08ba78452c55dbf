"""Word data: from the lexicon and the dictionary, and from a stand-in for OARE's service."""

import json
import time
from pathlib import Path

import pytest
from conftest import parse_csv, read_csv, run, write_csv
from servers import Raw, serving

import karum

IDS = [f"0000000{number}-aaaa-bbbb-cccc-dddddddddddd" for number in range(5)]
VERB = [
    {"variableName": "Primary Classification", "valueName": "Verb"},
    {"variableName": "Tense", "valueName": "Preterite"},
]
REPLY = {
    "text": {"name": "Kt 94/k 1", "excavationPrefix": None},
    "cdliNum": None,
    "units": [
        {"side": "obv.", "line": 1, "reading": "5", "type": "number", "discourseUuid": "a", "parseInfo": None},
        *(
            {"side": "obv.", "line": 1, "reading": sign, "discourseUuid": "b", "word": "manā'um"}
            for sign in ("ma", "na")
        ),
        {"side": "obv.", "line": 2, "reading": None, "discourseUuid": None},
        *(
            {"side": "rev.", "line": 3, "reading": sign, "discourseUuid": "c", "word": "tadānum", "form": "addin"}
            | {"translation": "to give", "parseInfo": VERB}
            for sign in ("a", "dí", "in")
        ),
    ],
    "discourseUnits": [
        {
            "uuid": "s",
            "type": "sentence",
            "units": [
                {"uuid": "c", "type": "word", "explicitSpelling": "a-dí-in", "wordOnTablet": 4, "units": []},
                {"uuid": "r", "type": "region"},
                {
                    "uuid": "p",
                    "type": "phrase",
                    "units": [
                        {"uuid": "a", "type": "number", "spelling": "5", "wordOnTablet": 1},
                        {"uuid": "b", "type": "word", "spelling": None, "wordOnTablet": 2},
                    ],
                },
            ],
        }
    ],
}


@pytest.fixture(autouse=True)
def _corpus(_own_folder):
    rows = [[each, f"Kt 94/k {number}", "5 ma-na AN.NA a-dí-in"] for number, each in enumerate(IDS, 1)]
    karum.import_files(
        write_csv("texts.csv", ["oare_id", "label", "transliteration"], *rows, ["own", "", "a-na ku-li-a-ma e-ru-ub"])
    )


def words(text_id, *columns):
    karum.export_words("words.csv")
    return [tuple(row[column] for column in columns) for row in read_csv("words.csv") if row["text_id"] == text_id]


def test_each_word_gets_its_lemma_part_of_speech_and_senses():
    entries = [
        ["word", "a-na", "ana", "ana"],
        ["PN", "ku-li-a", "Kuliya", "Kuliya"],
        ["word", "e-ru-ub", "ērub", "erābu"],
    ]
    senses = [["ana I", '"to, for" (prep.) 1. "towards"'], ["ana II", '"I"'], ["erēbu I", '"to enter" G']]
    karum.import_files(
        write_csv("l.csv", ["type", "form", "norm", "lexeme"], *entries),
        write_csv("d.csv", ["word", "definition"], *senses),
    )
    rows = parse_csv(run("enrich", "words").stdout)[-3:]
    assert [(row["lemma"], row["part_of_speech"], row["senses"]) for row in rows] == [
        ("ana I | ana II", "preposition | ", "to, for; towards | I"),
        ("Kuliya", "personal name", ""),
        ("erēbu I", "verb", "to enter"),
    ]


def test_fetching_is_polite_cached_and_resumable(monkeypatch, llm):
    asked, waits = [], []
    answers = {IDS[1]: [Raw(403)], IDS[2]: [Raw(429, "", {"Retry-After": "17"})], IDS[3]: [Raw(200, "<html>")]}

    def respond(method, path, headers, content):
        assert headers["User-Agent"].startswith("karum/") and "Authorization" not in headers and not content
        asked.append(name := path.removeprefix("/api/v2/text_epigraphies/text/"))
        return answers[name].pop() if answers.get(name) else Raw(200, REPLY)

    monkeypatch.setattr(time, "sleep", waits.append)
    with serving(respond) as url:
        assert karum.fetch_oare(url=f"{url}/api/v2", limit=2).missed == {"restricted": 1}
        assert karum.fetch_oare(url=f"{url}/api/v2").missed == {"restricted": 1, "not a reply of OARE's": 1}
        assert list(filter(None, waits)) == [1, 17, 1, 1]
        assert "1 tablets; 1 calls" in run("enrich", "oare", "--url", f"{url}/api/v2").stdout
        karum.import_files("texts.csv", corpus="new.db")
        again = karum.fetch_oare("new.db", url=f"{url}/api/v2")
    assert (again.tablets, again.calls) == (4, 0) and asked == [IDS[each] for each in (0, 1, 2, 2, 3, 4, 3)]
    assert words(IDS[0], "spelling", "line", "lemma", "part_of_speech", "parse") == [
        ("5", "obv. 1", "", "", ""),
        ("ma-na", "obv. 1", "manā'um", "", ""),
        ("AN.NA", "", "", "", ""),
        ("a-dí-in", "rev. 3", "tadānum", "Verb", "Tense Preterite"),
    ]
    llm.script = lambda _: {"translations": ["I gave 5 minas of tin."]}
    karum.make_labels(llm="m", limit=1)
    assert "a-dí-in: addin, tadānum (Verb): to give, Tense Preterite" in llm.calls[0].facts["parses"]


def test_a_service_that_is_down_is_left_alone_and_what_came_is_kept(monkeypatch):
    monkeypatch.setattr(time, "sleep", lambda _: None)
    with (
        serving(lambda _, path, *__: Raw(200, REPLY) if IDS[0] in path else Raw(500)) as url,
        pytest.raises(karum.KarumError, match="HTTP 500"),
    ):
        karum.fetch_oare(url=url)
    assert ("OARE",) in words(IDS[0], "origin")
    with pytest.raises(karum.InputError, match="not an address"):
        karum.fetch_oare(url="nothing")


def test_saved_replies_are_imported_all_or_none():
    Path("saved").mkdir()
    Path(f"saved/{IDS[2]}.json").write_text("\ufeff" + json.dumps(REPLY, indent=1), "utf-8", newline="\r\n")
    Path("saved/by name.json").write_text(json.dumps(REPLY | {"discourseUnits": None}))
    Path("saved/other.json").write_text(json.dumps(REPLY | {"text": None}))
    Path("saved/wrong.json").write_text('{"message": "Forbidden"}')
    assert "wrong.json is not a reply of OARE's: units" in run("enrich", "oare", "saved", code=2).stderr
    assert ("OARE",) not in words(IDS[2], "origin")
    Path("saved/wrong.json").unlink()
    assert karum.import_oare("saved").missed == {"not in the corpus": 1}
    assert [("tadānum",) in words(each, "lemma") for each in IDS[:3]] == [True, False, True]


def test_a_blanket_refusal_stops_the_run_and_is_not_remembered():
    ids = [f"{number:08}-aaaa-bbbb-cccc-dddddddddddd" for number in range(100, 140)]
    rows = ([each, f"{number} ma-na"] for number, each in enumerate(ids))
    karum.import_files(write_csv("many.csv", ["oare_id", "transliteration"], *rows), corpus="many.db")
    answers = [Raw(403)] * 30
    with serving(lambda *_: answers.pop() if answers else Raw(200, REPLY)) as url:
        with pytest.raises(karum.KarumError, match="30 texts in a row are restricted"):
            karum.fetch_oare("many.db", url=url, delay=0)
        assert karum.fetch_oare("many.db", url=url, delay=0).tablets == 40
