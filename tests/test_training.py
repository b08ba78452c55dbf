import re
import subprocess
import sys
import time
from itertools import chain
from pathlib import Path
from random import Random

import ctranslate2
import pytest
import torch
from conftest import run, write_csv
from invented import TINY_RECIPE, invented_tablets
from sentencepiece import SentencePieceProcessor

import karum
from karum.datasets.dataset import Name
from karum.datasets.sampling import Sampler
from karum.datasets.swapping import Swapper
from karum.pipeline.recipe import load_recipe
from karum.training.batches import Batches
from karum.training.conversion import write_ctranslate2
from karum.training.muon import orthogonalize
from karum.training.objectives import training_loss
from karum.training.tokenizer import END, PAD, START, learn_tokenizer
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


def test_r_drop_adds_nothing_without_dropout_and_something_with_it():
    recipe = load_recipe("smoke")
    batch = torch.tensor([[4, 5, END], [6, END, PAD]]), torch.tensor([[START, 7, 8, END], [START, 9, END, PAD]])

    def loss(dropout, r_drop):
        torch.manual_seed(0)
        model = Transformer(recipe.model, 10, dropout)
        return training_loss(model, *batch, recipe.training.model_copy(update={"r_drop": r_drop})).item()

    assert loss(0, 5) == pytest.approx(loss(0, 0))
    assert loss(0.3, 5) > loss(0.3, 1) + 0.01


@pytest.mark.parametrize("ahead", [False, True])
@pytest.mark.filterwarnings("ignore:This DataLoader")
def test_stages_follow_each_other_and_resume_at_any_step(ahead):
    for name, source, english in (
        ("noisy", "a-na a-na a-na a-dí-in", "I gave it to, to, to."),
        ("clean", "a-dí-in", "I gave."),
    ):
        karum.import_files(write_csv(f"{name}.csv", ["transliteration", "translation"], [source, english]))
    text = (
        '[dataset]\norigins = ["clean.csv"]\nmin_confidence = 0\nstages = [{ origins = ["noisy.csv"], share = 0.4 }]\n'
    )
    recipe = load_recipe(recipe_file(text + "[training]\nsteps = 5\nsubword_dropout = 0"))
    sampler = Sampler(karum.build("recipe.toml", "dataset"), recipe.sampling.model_copy(update={"run_weights": (1,)}))
    tokenizer = SentencePieceProcessor(model_proto=learn_tokenizer(chain(*sampler.pairs), 100))
    batches = Batches(sampler, tokenizer, recipe.training)

    def drawn(*position):
        return [
            (each.epoch, tokenizer.decode(each.source[0].tolist())) for each in batches.starting_at(*position, ahead)
        ]

    whole = drawn(0, 0, 0)
    assert [source for _, source in whole] == ["a-na a-na a-na a-dí-in"] * 2 + ["a-dí-in"] * 3
    assert all(drawn(step, whole[step - 1][0], 1) == whole[step:] for step in range(1, 5))
