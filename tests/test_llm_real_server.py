"""Every step against a real server. So small a model is mostly wrong, and what is wrong must change nothing."""

import os
import shutil
from pathlib import Path

import pytest
from conftest import exported, read_csv, write_csv
from drawing import drawn, heading
from smollm import llama_server, write_gguf

import karum
from karum.notation.amounts import number_warnings

SOURCE, ENGLISH = "5 ma-na AN.NA a-dí-in", "I gave 5 minas of tin."
HEADER = ["id", "transliteration", "translation", "language"]


@pytest.fixture(scope="module")
def server(tmp_path_factory):
    if not (program := os.environ.get("KARUM_LLAMA_SERVER") or shutil.which("llama-server")):
        (pytest.fail if os.environ.get("CI") else pytest.skip)("install llama.cpp, or set KARUM_LLAMA_SERVER")
    with llama_server(program, write_gguf(tmp_path_factory.mktemp("smollm") / "model.gguf")) as url:
        yield url


def smol(url, **options):
    settings = {"concurrency": 1, "max_tokens": 70, "attempts": 1, "retries": 0, "options": {"temperature": 0}}
    return karum.LLM("SmolLM2-135M-Instruct", base_url=url, **settings | options)


def checked(step, record_property):
    """Run a step twice. Returns how many replies passed; if none did, the corpus must be as it was."""
    karum.align()
    before, usage = exported(level="sentence", as_written=True), step().llm
    record_property("usage", str(usage))
    print(usage)
    assert usage.questions == 1 and usage.replies == usage.calls > 0 and usage.tokens > 100
    assert usage.passed + usage.faults.total() == 1
    karum.align()
    assert usage.passed or exported(level="sentence", as_written=True) == before
    assert step().llm.calls == 0
    return usage.passed


@pytest.mark.parametrize("anchored", [False, True], ids=["breaker", "fixer"])
def test_breaking_and_fixing(server, record_property, anchored):
    source, seal = f"KIŠIB ku-li-a {SOURCE}", "Seal of Kuliya."
    karum.import_files(write_csv("a.csv", HEADER, ["t", source, f"{seal} {ENGLISH}" * (not anchored), "en"]))
    if anchored:
        columns = ["text_uuid", "translation", "first_word_spelling", "first_word_number"]
        karum.import_files(write_csv("s.csv", columns, ["t", seal, "KIŠIB", 1], ["t", ENGLISH, "ma-na", 4]))
    checked(lambda: karum.align(llm=smol(server, attempts=1 + anchored)), record_property)
    rows = exported(level="sentence")
    assert [" ".join(row[side] for row in rows).split() for side in HEADER[1:3]] == [
        source.split(),
        f"{seal} {ENGLISH}".split(),
    ]


@pytest.mark.parametrize("german", [False, True], ids=["labels", "versions"])
def test_translating(server, record_property, german):
    karum.import_files(write_csv("a.csv", HEADER, ["t", SOURCE, "Ich gab 5 Minen Zinn." * german, "de" * german]))
    llm = smol(server)
    passed = checked(
        lambda: karum.make_versions(llm, versions=1) if german else karum.make_labels(llm=llm), record_property
    )
    made = [row["translation"] for row in exported() if "[author machine]" in row["origin"]]
    assert len(made) == passed and not any(number_warnings(SOURCE, each) for each in made)


@pytest.mark.parametrize("windows", [False, True], ids=["blocks", "windows"])
def test_extracting(server, record_property, windows):
    karum.mine(drawn("a.pdf", [heading("Kt 94/k 1"), (60, 130, SOURCE), (60, 160, ENGLISH)]), workers=1)
    checked(lambda: karum.mine("a.pdf", llm=smol(server), windows=windows, workers=1), record_property)
    assert [(row["transliteration"], row["translation"]) for row in exported()] == [(SOURCE, ENGLISH)]


def test_a_server_with_no_batches_and_a_model_with_no_eyes_are_named(server):
    import pypdfium2

    page = drawn("a.pdf", [heading("Kt 94/k 1"), (60, 130, SOURCE), (60, 160, ENGLISH)])
    with pytest.raises(karum.InputError, match="leave out --batch"):
        karum.mine(page, llm=smol(server, batch=True), workers=1)
    pypdfium2.PdfDocument(page)[0].render(4, grayscale=True).to_pil().save("scan.png")
    with pytest.raises(karum.KarumError, match="image input is not supported"):
        karum.mine("scan.png", llm=smol(server), workers=1)
    assert not Path("karum.db").exists()


@pytest.mark.parametrize("name", ["second", "sixth"])
def test_the_winners_whole_systems_run_with_a_tiny_model(server, byt5, monkeypatch, name):
    """Of the sixth team's 15 models, the two that differ most are trained."""
    monkeypatch.setenv("OPENAI_BASE_URL", server)
    for folder in ("deep-past", "editions"):
        Path(folder).mkdir()
    rows = [["a", f"KIŠIB ku-li-a {SOURCE}", f"Seal of Kuliya. {ENGLISH}", "en"], ["b", "IGI e-lá-ma", "", ""]]
    write_csv("deep-past/train.csv", HEADER, *rows, ["c", "2 GÍN KÙ.GI al-qé", "Ich nahm 2 Seqel Gold.", "de"])
    write_csv("deep-past/test.csv", HEADER[:2], [1, SOURCE])
    drawn(
        "editions/a.pdf", [heading("Kt 94/k 1"), (60, 130, "3 ma-na AN.NA al-qé"), (60, 160, "I took 3 minas of tin.")]
    )
    members = "[[members]]\nname = 'v5'\nextends = 'sixth-v5'\n[[members]]\nname = 'v6'" * (name == "sixth")
    Path("recipe.toml").write_text(f"extends = '{name}'\n{members}")
    small = {"model.pretrained": byt5, "training.epochs": 1, "training.accumulation": 1, "mine.workers": 1}
    result = karum.run("recipe.toml", llm="SmolLM2", overrides=small | {"llm.max_tokens": 12, "llm.attempts": 1})
    asked = [each.name for each in result.steps if "questions got a reply" in each.note]
    assert asked == ["mine", "align", "enrich english", "enrich labels"][: 3 + (name == "sixth")]
    assert [row["id"] for row in read_csv("runs/recipe/submission.csv") if row["translation"]] == ["1"]
