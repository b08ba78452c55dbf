import math
import re
import shutil
from pathlib import Path
from xml.etree import ElementTree

import ctranslate2
import pytest
import torch
from conftest import run
from invented import TINY_RECIPE, invented_tablets
from runs import copied, fitted, in_training, may_be_a_pickle, read_log, recipe_file, same, tiny_job
from safetensors.torch import load_file

import karum
from karum.datasets.dataset import Dataset
from karum.pipeline.recipe import load_recipe
from karum.training.conversion import read_ctranslate2, write_ctranslate2
from karum.training.network import NO_TOKEN
from karum.training.tokenizer import END, START
from karum.training.transformer import Transformer
from karum.translation.members import Member


def test_a_tiny_model_learns_to_translate_unseen_tablets(toy_model):
    tablets = [list(map(" ".join, zip(*tablet, strict=True))) for tablet in invented_tablets(20, seed=1)]
    sources, references = zip(*tablets, strict=True)
    assert karum.score(karum.translate(sources, toy_model), references).score > 90
    card = karum.Translator(toy_model).card
    scores = card["scores"]["heldout_sentences"]
    assert 85 < scores["interval"][0] <= scores["score"] <= scores["interval"][1] and "confidence.npz" in card["sha256"]
    assert all(scores[key]["right"] > 0.9 * scores[key]["total"] > 0 for key in ("numerals", "names"))
    assert card["recipe"]["training"]["steps"] == 400 and card["data"]["files"] == ["tablets.csv"]


def test_a_model_folder_holds_no_pickle(toy_model):
    names = {"card.json", "config.json", "shared_vocabulary.json", "model.bin", "tokenizer.model", "segmenter.npy"}
    assert {path.name for path in toy_model.iterdir()} == names | {"confidence.npz", "log.jsonl", "curves.svg"}
    assert not any(map(may_be_a_pickle, toy_model.iterdir()))


def test_conversion_keeps_the_models_probabilities(tmp_path):
    torch.manual_seed(0)
    pieces = ["<pad>", "<unk>", "<s>", "</s>", *"abcdefgh"]
    model = Transformer(load_recipe("smoke").model, len(pieces), dropout=0.1).eval()
    write_ctranslate2(model, pieces, tmp_path, "float32")
    results = ctranslate2.Translator(str(tmp_path)).score_batch([list("abc"), list("d")], [list("e"), list("fgh")])
    source = torch.tensor([[4, 5, 6, END], [7, END, NO_TOKEN, NO_TOKEN]])
    target = torch.tensor([[START, 8, END, NO_TOKEN, NO_TOKEN], [START, 9, 10, 11, END]])
    expected = model(source, target).log_softmax(1)[range(6), [8, END, 9, 10, 11, END]]
    assert [*results[0].log_probs, *results[1].log_probs] == pytest.approx(expected.tolist(), abs=1e-3)


def test_the_weights_come_back_from_8_bits(tmp_path):
    saved, read = (Transformer(load_recipe("smoke").model, 12, dropout=0) for _ in range(2))
    expected = copied(saved.weights())
    write_ctranslate2(saved, ["<pad>", "<unk>", "<s>", "</s>", *"abcdefgh"], tmp_path)
    read_ctranslate2(read, tmp_path)
    assert same(expected, read.weights(), 3e-3)


def test_the_log_has_a_line_for_each_step_and_the_plot_shows_its_curves(toy_model):
    records = read_log(toy_model)
    assert [each["step"] for each in records] == list(range(1, 401))
    assert [each["step"] for each in records if "score" in each] == [200, 400]
    assert records[-1]["loss"] < records[0]["loss"] / 3
    lines = ElementTree.parse(toy_model / "curves.svg").findall(".//{*}polyline")
    assert [len(each.get("points").split()) for each in lines] == [200, 2, 200, 200]


def test_a_dry_run_gives_the_steps_that_the_run_takes_and_writes_nothing(toy_data):
    settings = ["--set", "training.epochs=2", "--set", "training.batch_size=16", "--set", "training.accumulation=2"]
    arguments = ["train", recipe_file(TINY_RECIPE), "--data", toy_data, "--out", "model", *settings]
    plan = run(*arguments, "--dry-run").stdout
    assert [path.name for path in Path().iterdir()] == ["recipe.toml"]
    assert re.search(r"Memory: about \d", plan) and re.search(r"Time: +about \d", plan)
    run(*arguments)
    steps = math.ceil(len(Dataset.load(toy_data).train) / 16)
    assert len(read_log("model")) == steps and f"Steps:  {steps}," in plan


def test_the_best_weights_are_kept_and_empty_output_cannot_win(toy_data):
    job = tiny_job(toy_data, steps=4, evaluations=4, keep="best")
    results, seen = iter([(10, 0), (30, 0), (99, 1), (20, 0)]), []

    def judge(weights):
        seen.append(copied(weights))
        return dict(zip(["score", "empty"], next(results), strict=True))

    outcome = fitted(job, judge)
    assert outcome.steps == [2] and same(outcome.weights, seen[1]) and not same(seen[1], seen[3])


def test_checkpoint_averaging_takes_the_mean_of_the_last_ones(toy_data):
    seen = []
    job = tiny_job(toy_data, steps=8, checkpoints=4, evaluations=4, keep="average", average_last=3)
    outcome = fitted(job, lambda weights: seen.append(copied(weights)) or {"score": 0, "empty": 0})
    assert outcome.steps == [4, 6, 8]
    assert same(outcome.weights, {name: sum(each[name] for each in seen[1:]) / 3 for name in seen[0]}, 1e-6)


def test_the_moving_average_is_what_is_exported(toy_data, byt5):
    keys = {"steps": 5, "evaluations": 5, "keep": "last", "batch_tokens": 300, "accumulation": 1, "learning_rate": 0.01}
    job, seen = tiny_job(toy_data, byt5, **keys), []
    expected = copied(job.build().weights())
    fitted(job, lambda weights: seen.append(copied(weights)) or {"score": 0, "empty": 0})
    for step, weights in enumerate(seen, 1):
        decay = min(0.3, (1 + step) / (10 + step))
        expected = {name: decay * each + (1 - decay) * weights[name] for name, each in expected.items()}
    overrides = {"model.pretrained": byt5, **in_training(**keys | {"ema": 0.3, "evaluations": 0})}
    karum.train(recipe_file(TINY_RECIPE), "model", data=toy_data, overrides=overrides)
    saved = {f"model.{name}": each for name, each in load_file("model/huggingface/model.safetensors").items()}
    assert "model.lm_head.weight" in saved and same(expected, saved, 1e-6) and not same(seen[-1], saved, 1e-4)
    karum.convert("model/huggingface", "again")
    assert Path("again/model.bin").read_bytes() == Path("model/model.bin").read_bytes()


def test_chosen_epochs_are_saved_as_models(toy_data):
    overrides = in_training(epochs=3, save_epochs=[1, -1], evaluations=0)
    karum.train(recipe_file(TINY_RECIPE), "model", data=toy_data, overrides=overrides)
    first, last, final = (Path("model", name, "model.bin").read_bytes() for name in ("epoch-1", "epoch-3", ""))
    assert first != last == final and karum.translate("KIŠIB ku-li-a", "model/epoch-1")


def test_folds_hold_out_each_pair_once_and_make_an_ensemble(toy_corpus):
    karum.build("default", toy_data := Path("dataset"), corpus=toy_corpus, overrides=["dataset.heldout_fold=1"])
    options = {"data": toy_data, "folds": 3, "overrides": in_training(steps=5, evaluations=0)}
    cards = karum.train(recipe_file(TINY_RECIPE), "folds", **options)
    dataset = Dataset.load(toy_data)
    pairs = len(dataset.train) + len(dataset.heldout)
    assert list(cards) == ["fold-1", "fold-2", "fold-3"]
    assert sum(each["data"]["heldout_pairs"] for each in cards.values()) == pairs
    assert {each["data"]["heldout_pairs"] + each["data"]["pairs"] for each in cards.values()} == {pairs}
    assert run("translate", "--text", "KIŠIB ku-li-a", "--model", "folds").stderr.count("decoded") == 3

    # As if it had been stopped before the last.
    Path("folds/ensemble.toml").unlink()
    shutil.rmtree("folds/fold-3")
    first = Path("folds/fold-1/model.bin").stat().st_mtime_ns
    with pytest.raises(karum.InputError, match="already exists"):
        karum.train("recipe.toml", "folds", **options | {"overrides": in_training(steps=6)})
    assert karum.train("recipe.toml", "folds", **options)["fold-3"]["sha256"] == cards["fold-3"]["sha256"]
    assert Path("folds/fold-1/model.bin").stat().st_mtime_ns == first


def test_a_model_that_learned_context_in_the_prompt_is_given_it(toy_data, monkeypatch):
    overrides = {"sampling.prompt_context_share": 1, "training.steps": 700, "training.evaluations": 0}
    karum.train(recipe_file(TINY_RECIPE), "model", data=toy_data, overrides=overrides)
    asked, encode = [], Member.encode
    monkeypatch.setattr(Member, "encode", lambda self, sources: asked.extend(sources) or encode(self, sources))
    seal, loan = "KIŠIB ku-li-a DUMU e-lá-ma", "5 ma-na AN.NA bu-za-zu il5-qé"
    draft = karum.Translator("model").draft(f"{seal} {loan}")
    assert asked[:2] == [f"[ {seal} ] {loan}", f"{seal} [ {loan} ]"]
    assert draft.sentences[0].translation.startswith("Seal of") and "5 minas" in draft.sentences[1].translation
    assert not draft.sentences[0].warnings


def test_a_built_dataset_is_not_silently_taken_for_another(toy_data):
    with pytest.raises(karum.InputError, match=r"dataset\.min_fit can't change"):
        karum.train("smoke", "model", data=toy_data, overrides=["dataset.min_fit=2"])
    with pytest.raises(karum.InputError, match="Leave out --data"):
        karum.train("sixth-ensemble", "model", data=toy_data)


def test_translating_leaves_pytorch_its_threads():
    before = torch.get_num_threads()
    torch.set_num_threads(2)
    try:
        karum.Translator().translate("2 ma-na AN.NA")
        assert torch.get_num_threads() == 2
    finally:
        torch.set_num_threads(before)
