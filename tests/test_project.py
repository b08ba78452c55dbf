"""The promises that the project makes about itself."""

import ast
import re
import shutil
import sqlite3
import subprocess
import sys
from contextlib import closing
from pathlib import Path

import pytest
from conftest import exported

import karum

CHECKOUT = Path(__file__).parent.parent
PACKAGE = Path(karum.__file__).parent
FORMAT_1 = Path(__file__).parent / "data/format-1"


def page(name):
    return (CHECKOUT / name).read_text(encoding="utf-8")


def schema(path):
    with closing(sqlite3.connect(path)) as db:
        return db.execute("SELECT sql FROM sqlite_master").fetchall()


def test_imports_run_one_way_and_only_training_has_torch():
    order = re.findall(r"^\| `(\w+)` \|", page("docs/architecture.md"), re.MULTILINE)
    for path in PACKAGE.glob("*/**/*.py"):
        package = path.relative_to(PACKAGE).parts[0]
        allowed = {"cores", "errors", "extras", "progress", "settings", "terminal", *order[: order.index(package) + 1]}
        for node in ast.walk(ast.parse(path.read_bytes())):
            if isinstance(node, ast.Import | ast.ImportFrom):
                top, *inner = (getattr(node, "module", None) or node.names[0].name).split(".")
                assert top != "torch" or package == "training", path
                assert top != "karum" or set(inner[:1]) <= allowed, path


def test_translating_loads_nothing_heavy():
    script = "import sys, karum; karum.translate('a-dí-in'); print(*sys.modules)"
    loaded = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True, check=True).stdout.split()
    assert "ctranslate2" in loaded and not {"torch", "scipy", "pydantic", "sacrebleu", "rich"} & set(loaded)


def test_help_loads_no_library():
    script = "import atexit, sys; atexit.register(lambda: print(*sys.modules)); from karum.cli import main; main()"
    loaded = subprocess.run([sys.executable, "-c", script, "--help"], capture_output=True, text=True).stdout.split()
    assert "karum.cli.parser" in loaded and not {"numpy", "ctranslate2", "pydantic", "jinja2", "rich"} & set(loaded)


def test_every_public_name_loads():
    assert all(callable(getattr(karum, name)) for name in karum.__all__)


def test_a_corpus_of_format_1_opens_whole():
    rows = exported(corpus=shutil.copy(FORMAT_1 / "karum.db", "."), level="sentence", as_written=True)
    assert [(row["label"], row["transliteration"], row["translation"]) for row in rows] == [
        ("Example 1", "1. KIŠIB ku-li-a DUMU e-lá-ma", "Seal of Kuliya son of Elamma."),
        ("Example 1", "2. 2.5 ma-na [AN].NA bu-za-zu il₅-qé", "Buzāzu received 2.5 minas of tin."),
        ("Example 2", "a-dí-in", ""),
    ]


def test_a_corpus_of_format_2_opens_whole():
    path = shutil.copy(FORMAT_1.with_name("format-2") / "karum.db", ".")
    assert [list(row.values())[2:] for row in exported(corpus=path, level="sentence")] == [
        ["2 ma-na KÙ.BABBAR a-dí-in", "I gave 2 minas of silver.", "en", "stdin:3 (obverse 1)"],
        ["2 ma-na KÙ.BABBAR a-dí-in", "I paid 2 minas of silver.", "en", "stdin:2 [author machine]"],
        ["a-na LUGAL", "To the king", "en", "stdin:3 [period Neo-Assyrian]"],
    ]
    with karum.Corpus(path) as corpus:
        assert corpus.find("CCT IV 12a")[0].text_id == "P000001"
        assert [each.definition for each in corpus.dictionary()] == ["silver"]


def test_a_corpus_of_format_3_opens_whole():
    with karum.Corpus(shutil.copy(FORMAT_1.with_name("format-3") / "karum.db", ".")) as corpus:
        (reading,) = corpus.find("Kt 94/k 1")
        assert [pair.target for pair in corpus.pairs(reading)] == ["I gave 5 minas of tin.", "Seal of Kuliya."]
    assert [(each.anchor_word, each.anchor_number) for each in reading.edition.passages] == [("5", 1), ("KIŠIB", 5)]
    assert [box.page for box in reading.edition.boxes] == [1, 2] and reading.edition.confidence == 1


def test_a_corpus_of_format_4_opens_whole():
    path = shutil.copy(FORMAT_1.with_name("format-4") / "karum.db", ".")
    assert karum.align(path).llm_pairs == 2
    assert [list(row.values())[2:] for row in exported(corpus=path, level="sentence")] == [
        ["KIŠIB ku-li-a DUMU", "Seal of Kuliya.", "en", "stdin:2"],
        ["5 ma-na AN.NA a-dí-in", "I gave 5 minas of tin.", "en", "stdin:2"],
        ["2 GÍN KÙ.GI al-qé", "Ich nahm 2 Seqel Gold.", "de", "stdin:3"],
        ["2 GÍN KÙ.GI al-qé", "I took 2 shekels of gold.", "en", "version-1:3 [author machine] [version by m]"],
        ["IGI e-lá-ma", "", "", "stdin:4"],
        ["IGI e-lá-ma", "Witness: Elamma.", "en", "pseudo-labels:4 [author machine] [label by m]"],
    ]
    with karum.Corpus(path) as corpus:
        assert [(each.spelling, each.line, each.lemma) for each in corpus.parses("c")] == [("IGI", "1", "maḫar")]


def test_a_corpus_of_format_5_opens_whole():
    path = shutil.copy(FORMAT_1.with_name("format-5") / "karum.db", ".")
    assert karum.align(path).rejections == {"rejected in review": 1}
    assert [row["translation"] for row in exported(corpus=path)][1:] == ["I gave 5 minas of tin.", "Before Kuliya."]
    workbench = karum.Workbench(path)
    history = workbench.translate("IGI ku-li-a")[0].sentences[0].history
    assert [(each.translation, each.undone) for each in history] == [
        ("Witness: Kuliya.", True),
        ("Before Kuliya.", False),
    ]
    workbench.undo_decision(2)
    assert workbench.mined_tablets().cases[0].rows[0].translation == "I gave 6 minas of tin."


def test_a_model_of_format_3_still_translates():
    assert karum.translate("kišib Ku-li-a", FORMAT_1.with_name("format-3") / "model") == "Seal of Kuliya."


def test_a_migrated_corpus_is_like_a_new_one():
    old = shutil.copy(FORMAT_1 / "karum.db", "old.db")
    assert exported(corpus=old, level="sentence")[1]["transliteration"] == "2 ½ ma-na AN.NA bu-za-zu il5-qé"
    assert [each.quality.fit > 0 for each in karum.build("smoke", "dataset", corpus=old).train] == [True, True]
    karum.Corpus("new.db", create=True).close()
    assert schema(old) == schema("new.db")


def test_an_old_corpus_that_cannot_be_written_is_read_from_a_copy(monkeypatch):
    old = Path(shutil.copy(FORMAT_1 / "karum.db", ".")).resolve()
    # Permissions would not stop root, so the file is opened as SQLite opens one that it may not write.
    connect = sqlite3.connect
    monkeypatch.setattr(
        sqlite3, "connect", lambda path, **options: connect(path and f"{old.as_uri()}?mode=ro", uri=True, **options)
    )
    assert len(exported(corpus=old, level="sentence")) == 3
    assert old.read_bytes() == (FORMAT_1 / "karum.db").read_bytes()


def test_a_model_of_format_1_still_translates():
    english = karum.translate("KIŠIB ku-li-a DUMU e-lá-ma 5 ma-na AN.NA bu-za-zu il5-qé", FORMAT_1 / "model")
    assert english == "Seal of Kuliya son of Elamma. Buzāzu received 5 minas of tin."


def test_a_model_of_format_2_still_translates():
    assert karum.translate("KIŠIB pu-šu-ke-en6", FORMAT_1.with_name("format-2") / "model") == "Seal of Pūšu-kēn."


@pytest.mark.parametrize("side", ["source", "target"])
def test_the_notation_page_is_true(side):
    section = page("docs/notation.md").split("## Translations")[side == "target"]
    examples = re.findall(r"\| `(.+)` \| `(.+)` \|", section)
    assert examples and [karum.normalize(text, side) for text, _ in examples] == [result for _, result in examples]


def test_the_readme_shows_what_its_example_prints():
    (text,) = re.findall(r'translate --text "(.+)"', page("README.md"))
    assert f"`{karum.translate(text)}`" in page("README.md")
