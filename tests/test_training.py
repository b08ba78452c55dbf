import json
import re
import subprocess
import sys
import time
from pathlib import Path
from random import Random

import ctranslate2
import pytest
import torch
from conftest import run
from invented import TINY_RECIPE, invented_tablets

import karum
from karum.datasets.dataset import Name
from karum.datasets.swapping import Swapper
from karum.pipeline.recipe import load_recipe
from karum.training.conversion import write_ctranslate2
from karum.training.muon import orthogonalize
from karum.training.tokenizer import END, PAD, START
from karum.training.transformer import Transformer


def recipe_file(text):
    Path("recipe.toml").write_text(text)
    return "recipe.toml"


def test_a_tiny_model_learns_to_translate_unseen_tablets(toy_model):
    tablets = [list(map(" ".join, zip(*tablet, strict=True))) for tablet in invented_tablets(20, seed=1)]
    sources, references = zip(*tablets, strict=True)
    assert karum.score(karum.translate(sources, toy_model), references).score > 90
    card = karum.Translator(toy_model).card
    assert card["scores"]["heldout_sentences"]["score"] > 90
    assert card["recipe"]["training"]["steps"] == 400 and card["data"]["files"] == ["tablets.csv"]


def test_a_model_folder_holds_no_pickle(toy_model):
    names = {"card.json", "config.json", "shared_vocabulary.json", "model.bin", "tokenizer.model", "segmenter.npy"}
    assert {path.name for path in toy_model.iterdir()} == names
    assert not any(path.read_bytes().startswith((b"\x80", b"PK")) for path in toy_model.iterdir())


def test_a_killed_run_resumes_to_the_same_weights(toy_corpus, toy_model):
    arguments = ["train", recipe_file(TINY_RECIPE), "--out", "model", "--corpus", str(toy_corpus)]
    with subprocess.Popen([sys.executable, "-m", "karum", *arguments]) as process:
        while process.poll() is None and not Path("model.partial/checkpoint.safetensors").exists():
            time.sleep(0.02)
        process.kill()
    assert not Path("model").exists()
    assert "another recipe" in run("train", "smoke", *arguments[2:], code=2).stderr
    assert "Resuming" in run(*arguments).stderr
    assert Path("model/model.bin").read_bytes() == (toy_model / "model.bin").read_bytes()
    assert not Path("model.partial").exists()
    assert "already exists" in run(*arguments, code=2).stderr


def test_conversion_keeps_the_models_probabilities(tmp_path):
    torch.manual_seed(0)
    pieces = ["<pad>", "<unk>", "<s>", "</s>", *"abcdefgh"]
    model = Transformer(load_recipe("smoke").model, len(pieces), dropout=0.1).eval()
    write_ctranslate2(model, pieces, tmp_path, "float32")
    results = ctranslate2.Translator(str(tmp_path)).score_batch([list("abc"), list("d")], [list("e"), list("fgh")])
    source = torch.tensor([[4, 5, 6, END], [7, END, PAD, PAD]])
    target = torch.tensor([[START, 8, END, PAD, PAD], [START, 9, 10, 11, END]])
    expected = model(source, target).log_softmax(1)[range(6), [8, END, 9, 10, 11, END]]
    assert [*results[0].log_probs, *results[1].log_probs] == pytest.approx(expected.tolist(), abs=1e-3)


def test_muon_makes_updates_nearly_orthogonal():
    torch.manual_seed(0)
    values = torch.linalg.svdvals(orthogonalize(torch.randn(3, 32, 96) * 1e-3))
    assert values.min() > 0.6 and values.max() < 1.25


def test_a_diverging_run_stops_and_leaves_no_model(toy_corpus):
    with pytest.raises(karum.KarumError, match="not a number"):
        karum.train(recipe_file(TINY_RECIPE.replace("1e-2", "1e30")), "model", corpus=toy_corpus)
    assert not Path("model").exists()


def test_datasets_are_reproducible_and_split_by_tablet(toy_corpus):
    dataset = karum.build(recipe_file(TINY_RECIPE), "first", corpus=toy_corpus)
    run("build", "recipe.toml", "--out", "second", "--corpus", toy_corpus)
    assert all(path.read_bytes() == Path("second", path.name).read_bytes() for path in Path("first").iterdir())
    assert dataset.heldout and not {each.text_id for each in dataset.heldout} & {each.text_id for each in dataset.train}
    assert json.loads(Path("first/dataset.json").read_text())["pairs"] == len(dataset.train)


def test_swaps_change_both_sides_alike():
    pair = "um-ma ku-li-a-ma 12 ½ GÍN il5-qé ⅓ ma-na 5 GÍN", "Kuliya's word: he took 12 ½ shekels and 25 shekels."
    swapper = Swapper([pair], [Name("e-lá-ma", "Elamma")])
    swapped = [swapper.swap(*pair, 1, 1, Random(seed)) for seed in range(20)]
    for source, target in swapped:
        spelling, number = re.fullmatch(r"um-ma (\S+)-ma (\d+) ½ GÍN il5-qé ⅓ ma-na 5 GÍN", source).groups()
        name = {"ku-li-a": "Kuliya", "e-lá-ma": "Elamma"}[spelling]
        assert target == f"{name}'s word: he took {number} ½ shekels and 25 shekels."
    assert any("Elamma" in target for _, target in swapped) and len(set(swapped)) > 10


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("[training]\nstep = 5", r"did you mean training\.steps"),
        ("[training]\nsteps = 0", r"training\.steps"),
        ("[model]\nwidth = 50", "multiple"),
        ("training = 5", "training"),
        ("[training", "not valid TOML"),
    ],
)
def test_bad_recipes_name_the_fault(text, message):
    with pytest.raises(karum.InputError, match=message):
        load_recipe(recipe_file(text))
