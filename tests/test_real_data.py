import json
from pathlib import Path

import pytest
from conftest import exported, read_csv, run

import karum


def score_on(table, *options):
    run("translate", table, "--out", "drafts.csv", *options)
    return json.loads(run("score", "drafts.csv", table, "--json").stdout)["score"]


@pytest.mark.parametrize(("name", "least"), [("dev_sentences.csv", 36), ("dev_tablets.csv", 40)])
def test_the_bundled_models_scores(data, name, least):
    score = score_on(data / "eval" / name)
    assert score >= least
    # 8-bit arithmetic differs a little between processors.
    assert score == pytest.approx(karum.Translator().card["scores"][name]["score"], abs=1)


def test_kaggles_test_file_gives_a_submission(data):
    run("translate", data / "deep-past/test.csv", "--out", "submission.csv")
    ours, sample = read_csv("submission.csv"), read_csv(data / "deep-past/sample_submission.csv")
    assert [(list(row), row["id"]) for row in ours] == [(list(row), row["id"]) for row in sample]
    assert all(len(row["translation"].split()) > 5 for row in ours)


def test_both_releases_of_the_training_file_normalise_alike(data):
    first, cleaned = (read_csv(data / folder / "train.csv") for folder in ("deep-past-first-release", "deep-past"))
    sources = {row["oare_id"]: karum.normalize(row["transliteration"]) for row in cleaned}
    assert sum(karum.normalize(row["transliteration"]) == sources[row["oare_id"]] for row in first) > 0.99 * len(first)


def test_from_the_kaggle_folder_to_a_model(data):
    assert karum.import_files(data / "deep-past").restored_sources > 100
    assert karum.align().pairs > 12_000
    published = read_csv(data / "deep-past/published_texts.csv")
    texts = {row["text_id"]: row["transliteration"] for row in exported() if row["translation"]}
    assert sorted(row["text_id"] for row in exported()) == sorted(row["oare_id"] for row in published)
    whole = {row["oare_id"]: karum.normalize(row["transliteration"]) for row in published}
    assert [key for key, text in texts.items() if len(text) < 0.8 * len(whole[key])] == []
    run("build", "smoke", "--out", "dataset")
    run("train", "smoke", "--data", "dataset", "--out", "model")
    assert json.loads(Path("model/card.json").read_text(encoding="utf-8"))["licence"] == "CC-BY-SA-4.0"
    assert score_on(data / "eval/dev_sentences.csv", "--model", "model") > 12
