import json
from collections import Counter
from pathlib import Path
from random import Random

import pytest
from conftest import run, write_csv
from invented import DEBT, DEBT_ENGLISH, LETTER, LETTER_ENGLISH, TINY_RECIPE, varied_tablets

import karum
from karum.datasets.dataset import Dataset
from karum.datasets.sampling import Sampler
from karum.pipeline.recipe import load_recipe

HEADER = ["id", "label", "transliteration", "translation"]
TABLETS = varied_tablets(40)


@pytest.fixture(scope="module")
def corpus(tmp_path_factory):
    """Forty tablets in two volumes, an envelope or a copy of each of ten, a paper, and a later period."""
    folder = tmp_path_factory.mktemp("datasets")
    rows = [[f"t{n}", f"Kt 88/k {n} (AKT {'6a' if n < 15 else 8} {n})", *texts] for n, texts in enumerate(TABLETS)]
    envelopes = [
        [f"e{n}", f"Kt 88/k {n} envelope", f"KIŠIB {'ku' + '-li' * n}", f"Seal of Ku{'li' * n}."] for n in range(1, 6)
    ]
    copies = [
        [f"c{n}", f"Kt 90/k {n}", f"KIŠIB a-ni-na {TABLETS[n][0]}", f"Seal of Anina. {TABLETS[n][1]}"]
        for n in range(6, 11)
    ]
    write_csv(folder / "train.csv", HEADER, *rows, *envelopes, *copies)
    write_csv(folder / "paper.csv", HEADER, ["p", "CCT 4 1", LETTER, LETTER_ENGLISH], ["u", "CCT 4 2", DEBT, ""])
    (folder / "late.tr").write_text("a-na LUGAL be-li₂-ia\n\nina {URU}-ni-nu-a at-ta-lak\n", encoding="utf-8")
    (folder / "late.en").write_text("To the king, my lord\n\nI went to Nineveh.\n", encoding="utf-8")
    karum.import_files(folder, corpus=folder / "karum.db")
    karum.align(folder / "karum.db")
    return folder / "karum.db"


def built(corpus, settings="", out="dataset", **options):
    Path("recipe.toml").write_text(f"[dataset]\n{settings}", encoding="utf-8")
    return karum.build("recipe.toml", out, corpus=corpus, **options)


def ids(examples):
    return {each.text_id for each in examples}


def test_the_same_corpus_and_recipe_give_the_same_bytes(corpus):
    dataset = built(corpus, "heldout_share = 0.2")
    run("build", "recipe.toml", "--out", "again", "--corpus", corpus, env={"PYTHONHASHSEED": "7"})
    assert all(path.read_bytes() == Path("again", path.name).read_bytes() for path in Path("dataset").iterdir())
    assert Dataset.load(Path("again")) == dataset
    signature = json.loads(Path("again/dataset.json").read_text())["signature"]
    assert signature == dataset.summary()["signature"]
    assert signature != built(corpus, "heldout_share = 0.2\nweights = {}", "other").summary()["signature"]


def test_every_fold_keeps_tablets_with_their_envelopes_copies_and_chunks(corpus):
    held = Counter()
    for fold in (1, 2, 3):
        dataset = built(corpus, f"folds = 3\nheldout_fold = {fold}", f"fold-{fold}")
        assert {each.fold for each in dataset.heldout} == {fold}
        assert not ids(dataset.heldout) & ids([*dataset.train, *dataset.chunks, *dataset.untranslated])
        assert all(
            (f"t{n}" in ids(dataset.heldout)) == (f"{'ec'[n > 5]}{n}" in ids(dataset.heldout)) for n in range(1, 11)
        )
        held.update(ids(dataset.heldout))
    assert len(held) == 51 and set(held.values()) == {1}


def test_a_family_keeps_its_fold_under_other_thresholds(corpus):
    whole, strict = (
        built(corpus, "heldout_fold = 1"),
        built(corpus, "heldout_fold = 1\nmax_length_ratio = 1.1", "strict"),
    )
    assert len(strict.train) < len(whole.train) and ids(strict.heldout) and ids(strict.heldout) <= ids(whole.heldout)


def test_sentences_under_one_label_are_one_family_however_many():
    karum.import_files(write_csv("a.csv", HEADER, *([n, "Kt 88/k 71", *texts] for n, texts in enumerate(TABLETS[:14]))))
    assert len({each.family for each in built(None).train}) == 1


def test_a_held_out_volume_takes_its_kin_along(corpus):
    dataset = built(corpus, 'heldout_volumes = ["AKT VI"]')
    assert ids(dataset.heldout) == {f"t{n}" for n in range(15)} | {f"{'ec'[n > 5]}{n}" for n in range(1, 11)}


def test_chunks_are_consecutive_sentences_within_the_limit(corpus):
    dataset = built(corpus, "chunk_bytes = 200\nheldout_share = 0")
    whole = {f"t{n}": source for n, (source, _) in enumerate(TABLETS)}
    assert len(dataset.chunks) > 40
    for chunk in dataset.chunks:
        assert max(len(chunk.transliteration.encode()), len(chunk.translation.encode())) <= 200
        assert chunk.transliteration in whole.get(chunk.text_id, chunk.transliteration)
    assert not built(corpus, "chunk_bytes = 0", "none").chunks


def test_origins_weights_and_stages_decide_what_an_epoch_holds(corpus):
    dataset = built(corpus, 'heldout_share = 0\nstages = [{ origins = ["other-periods", "pap*"], share = 0.3 }]')
    assert {(each.kind, each.weight, each.stages) for each in dataset.train} == {
        ("competition", 1, (2,)),
        ("papers", 2, (1, 2)),
        ("other-periods", 1, (1,)),
    }
    plain = {"run_weights": (1,), "name_swap_rate": 0, "number_swap_rate": 0, "name_drills": 0}
    sampler = Sampler(dataset, load_recipe("default").sampling.model_copy(update=plain))
    first, second = (Counter(target for _, target in sampler.epoch(stage, Random(0))) for stage in (1, 2))
    paper = next(each.translation for each in dataset.train if each.kind == "papers")
    assert (first[paper], first["I went to Nineveh."], second[paper], second["I went to Nineveh."]) == (2, 1, 2, 0)
    assert ids(built(corpus, 'exclude = ["competition"]', "paper").train) == {"p"}


def test_other_periods_and_untranslated_tablets_stay_out_of_the_pairs_by_default(corpus):
    dataset = built(corpus)
    assert {each.kind for each in dataset.train} == {"competition", "papers"}
    assert " ".join(each.transliteration for each in dataset.untranslated) == DEBT


def test_thresholds_judge_the_scores_and_rejects_keep_theirs(corpus):
    dataset = built(corpus, "max_length_ratio = 1.0")
    assert all(each.quality.length_ratio <= 1 for each in dataset.train)
    assert any(
        each.rejection == "the lengths differ too much" and each.quality.length_ratio > 1 for each in dataset.rejected
    )


def test_a_rows_numbers_gaps_and_language_are_scored():
    rows = [
        ["2 ma-na AN.NA a-dí-in", "I gave 5 minas of tin."],
        ["<gap> a-na <gap> a-dí-in", "I gave it to him (there)."],
        ["KÙ.BABBAR ú AN.NA lá i-dí-na-am", "Er hat mir das Silber und das Zinn nicht gegeben."],
    ]
    karum.import_files(
        write_csv(
            "a.csv",
            ["id", "language", *HEADER[2:]],
            *(["t", "en", *row] for row in rows),
            ["t", "en", DEBT, DEBT_ENGLISH],
        )
    )
    strict = built(None, "min_number_agreement = 0.5\nmax_gap_difference = 1")
    assert [each.rejection for each in strict.rejected] == ["the numbers differ", "the gaps differ", "not English"]
    assert "I gave it to him." in [each.translation for each in built(None, 'profile = "plain"', "plain").train]


@pytest.mark.parametrize("form", ["id", "label", "tablet", "sentence", "lines"])
def test_holdout_keeps_out_the_tablet_and_its_copy(corpus, form):
    source = TABLETS[7][0].replace("š", "sz")
    rows = {
        "id": [["text_id", "transliteration"], ["t7", "a-na"]],
        "label": [["label", "transliteration"], ["AKT VIa 7", "a-na"]],
        "tablet": [["id", "transliteration"], ["1", source]],
        "sentence": [
            ["id", "text_id", "line_start", "line_end", "transliteration"],
            [0, "x", 1, 2, " ".join(source.split()[3:13])],
        ],
        "lines": [[source]],
    }[form]
    dataset = built(
        corpus, "heldout_share = 0", holdout=write_csv("test.txt" if form == "lines" else "test.csv", *rows)
    )
    assert ids(built(corpus, "heldout_share = 0", "all").train) - ids(dataset.train) == {"t7", "c7"}
    assert not any(TABLETS[7][0][:30] in path.read_text(encoding="utf-8") for path in Path("dataset").iterdir())


def test_holdout_reaches_other_periods(corpus):
    Path("test.tr").write_text("ina {URU}-ni-nu-a at-ta-lak\n")
    Path("recipe.toml").write_text('[dataset]\norigins = ["other-periods"]')
    run("build", "recipe.toml", "--out", "dataset", "--corpus", corpus, "--holdout", "test.tr")
    assert [each.translation for each in Dataset.load(Path("dataset")).train] == ["To the king, my lord"]


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ('exclude = ["trian.csv"]', "Did you mean 'train.csv'"),
        ('heldout_volumes = ["AKT 9"]', "no tablet .* 'AKT 9'"),
        ('heldout_volumes = ["AKT 6a-e"]', "must name one volume"),
        ("heldout_fold = 6", "from 1 to 5"),
        ('stages = [{ origins = ["machine"], share = 0.5 }]', "stage 1"),
        ('origins = ["machine"]', "no English sentence pair"),
    ],
)
def test_a_recipe_that_does_not_fit_the_corpus_is_an_error(corpus, settings, message):
    with pytest.raises(karum.InputError, match=message):
        built(corpus, settings)
    assert not Path("dataset").exists()


def test_a_test_files_own_numbering_names_no_tablet(corpus):
    rows = [[f"t{n}", source] for n, (source, _) in enumerate(varied_tablets(60)[40:])]
    dataset = built(corpus, "heldout_share = 0", holdout=write_csv("test.csv", ["text_id", "transliteration"], *rows))
    assert len(ids(dataset.train)) == 51


def test_a_test_sentence_does_not_come_back_in_a_chunk():
    rows = [["um-ma ku-li-a-ma", "Thus Kuliya:"], ["ap-lúm la-šu", "There is no heir."], [DEBT, DEBT_ENGLISH]]
    karum.import_files(write_csv("a.csv", HEADER, *(["t", "", *row] for row in rows)))
    dataset = built(None, holdout=write_csv("test.csv", ["transliteration"], ["um-ma ku-li-a-ma ap-lúm la-šu"]))
    assert len(dataset.train) == 2 and not dataset.chunks


def test_the_plain_profile_leaves_no_empty_translation():
    rows = [["um-ma šu-ut-ma", "(He said this.)"], [DEBT, DEBT_ENGLISH]]
    karum.import_files(write_csv("a.csv", HEADER, *(["t", "", *row] for row in rows)))
    assert [each.rejection for each in built(None, 'profile = "plain"').rejected] == ["one side is empty"]


def test_training_leaves_out_its_tests_and_reports_how_the_data_was_made(corpus):
    dataset = built(corpus, "heldout_share = 0\nmin_confidence = 0.2")
    Path("tiny.toml").write_text(TINY_RECIPE.replace("steps = 400", "steps = 2"))
    test = write_csv("test.csv", HEADER[2:], TABLETS[20])
    card = karum.train("tiny.toml", "model", data="dataset", tests=[test])
    assert card["data"]["pairs"] == len(dataset.train) - 5 and card["recipe"]["dataset"]["min_confidence"] == 0.2
    Path("dataset/train.jsonl").write_text("")
    assert "no pair is left" in run("train", "tiny.toml", "--data", "dataset", "--out", "other", code=2).stderr
