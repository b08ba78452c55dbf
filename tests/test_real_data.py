import json
import re
from pathlib import Path

import pytest
from conftest import exported, read_csv, run
from drawing import mined, words_right

import karum


def score_on(table, *options):
    run("translate", table, "--out", "drafts.csv", *options)
    return json.loads(run("score", "drafts.csv", table, "--json").stdout)["score"]


@pytest.mark.parametrize(("name", "least"), [("dev_sentences.csv", 43), ("dev_tablets.csv", 50)])
def test_the_bundled_models_scores(data, name, least):
    assert (score := score_on(data / "eval" / name)) >= least
    # 8-bit arithmetic differs a little between processors.
    assert score == pytest.approx(karum.Translator().card["scores"][name]["score"], abs=1)


def test_the_checks_and_the_confidence_on_scholars_sentences(data, monkeypatch):
    monkeypatch.syspath_prepend(Path(__file__).parent.parent / "benchmarks")
    import checks

    pairs = checks.read_pairs(data / "eval/dev_sentences.csv")
    assert min(checks.numbers_caught(pairs), checks.names_caught(pairs)) >= 0.95
    assert checks.flagged(pairs)["number or name"] <= 0.1
    surer, other = checks.halves(data / "eval/dev_sentences.csv")
    assert surer - other > 22


def test_kaggles_test_file_gives_a_submission(data):
    run("translate", data / "deep-past/test.csv", "--out", "submission.csv")
    ours, sample = read_csv("submission.csv"), read_csv(data / "deep-past/sample_submission.csv")
    assert [(list(row), row["id"]) for row in ours] == [(list(row), row["id"]) for row in sample]
    assert all(len(row["translation"].split()) > 5 for row in ours)


def test_both_releases_of_the_training_file_normalise_alike(data):
    first, cleaned = (read_csv(data / folder / "train.csv") for folder in ("deep-past-first-release", "deep-past"))
    for column, side, least in (("transliteration", "source", 0.995), ("translation", "target", 0.98)):
        texts = {row["oare_id"]: karum.normalize(row[column], side) for row in cleaned}
        assert sum(karum.normalize(row[column], side) == texts[row["oare_id"]] for row in first) > least * len(first)


def test_the_aligner_against_its_key(data):
    score = karum.score_alignment(data / "eval/dev_boundaries.csv")
    assert score.boundaries == 229 and score.exact >= 0.92 * 229


def test_cdlis_words_become_oares(data):
    published = read_csv(data / "deep-past/published_texts.csv")
    spellings = {word for row in published for word in karum.normalize(row["transliteration"]).split()}
    lines = (data / "atf/cdli-old-assyrian.atf").read_text(encoding="utf-8").splitlines()
    whole = [line for line in lines if line[:1].isdigit() and not re.search(r"[][#?!<>]|\bx\b|\.\.\.", line)]
    words = [word for line in whole for word in karum.normalize(line).split()]
    assert len(words) > 200_000 and sum(word in spellings for word in words) >= 0.94 * len(words)


def test_every_atf_file_imports_and_twice_changes_nothing(data):
    report = karum.import_files(data / "atf")
    assert report.new_editions == 4758 + 855 + 1 + 13
    with karum.Corpus() as corpus:
        assert all(row.reason.endswith("is empty") for _, row in corpus.skipped())
    before = Path("karum.db").read_bytes()
    karum.import_files(data / "atf")
    assert Path("karum.db").read_bytes() == before


def test_from_the_kaggle_folder_to_a_model(data):
    assert karum.import_files(data / "deep-past").restored_sources > 100
    assert karum.align().pairs > 12_000
    published = read_csv(data / "deep-past/published_texts.csv")
    texts = {row["text_id"]: row["transliteration"] for row in exported() if row["translation"]}
    assert sorted(row["text_id"] for row in exported()) == sorted(row["oare_id"] for row in published)
    whole = {row["oare_id"]: karum.normalize(row["transliteration"]) for row in published}
    assert [key for key, text in texts.items() if len(text) < 0.8 * len(whole[key])] == []
    size = karum.audit().findings.size
    assert size["paired_english_words"] > 0.96 * size["english_words"]
    run("build", "smoke", "--out", "dataset", "--holdout", data / "eval/dev_sentences.csv")
    run("train", "smoke", "--data", "dataset", "--out", "model")
    assert json.loads(Path("model/card.json").read_text(encoding="utf-8"))["licence"] == "CC-BY-SA-4.0"
    assert score_on(data / "eval/dev_sentences.csv", "--model", "model") > 12


@pytest.mark.parametrize("name", ["text-columns", "text-blocks", "text-running", "text-german", "legacy-font"])
def test_the_typeset_editions_are_mined(data, name):
    key = [tuple(row.values()) for row in read_csv(data / f"editions/{name}.key.csv")]
    assert min(words_right(mined(data / f"editions/{name}.pdf"), key)) >= 0.99


@pytest.mark.parametrize(
    ("name", "kind", "least"),
    [("broken-font", "broken text", 0.99), ("scan-columns", "image", 0.97), ("scan-blocks", "image", 0.97)],
)
def test_scans_and_broken_fonts_are_mined(data, name, kind, least):
    key = [tuple(row.values()) for row in read_csv(data / f"editions/{name}.key.csv")]
    assert {each.kind for each in karum.triage(data / f"editions/{name}.pdf")} == {kind}
    assert min(words_right(mined(data / f"editions/{name}.pdf"), key)) >= least


def test_glosses_yield_nothing(data):
    assert karum.mine(data / "print/saa13-glosses-only.pdf").tablets == 0
