import json
from pathlib import Path
from random import Random

import ctranslate2
import pytest
import torch
import transformers
from conftest import run
from invented import TINY_RECIPE, invented_tablets
from pretrained import random_bart, tiny_byt5, tiny_marian
from runs import flags, in_training, may_be_a_pickle, recipe_file, tiny_job

import karum
from karum.pipeline.models import locate_pretrained
from karum.pipeline.recipe import SHIPPED
from karum.training.batches import Position
from karum.training.finetuning import Unpacked
from karum.translation.tokenizers import load_tokenizer

HARD_TEXT = "qí-bi-ma {d}UTU <gap> ⅓ ṭup-pì"
FAMILIES = {
    "byt5": lambda folder: tiny_byt5(folder, steps=1),
    "mt5": lambda folder: tiny_byt5(folder, steps=1, family="MT5"),
    "umt5": lambda folder: random_bart(folder, "UMT5", num_layers=2, num_heads=4, d_kv=8, d_ff=32),
    "marian": tiny_marian,
    "t5-small": lambda _: locate_pretrained("google-t5/t5-small"),
    **{name: lambda folder, name=name: random_bart(folder, name) for name in ("Bart", "MBart", "M2M100", "Pegasus")},
}


def test_a_tiny_byt5_learns_with_every_method_on_exports_and_translates(toy_corpus, tmp_path):
    overrides = {
        "model.pretrained": tiny_byt5(tmp_path / "byt5", steps=0),
        "model.prefix": "en: ",
        "dataset.stages": [{"origins": ["papers"], "epochs": 0.2, "filtered": False}],
        "sampling.chunk_share": 0,
        "sampling.context_sentences": 2,
        "sampling.context_geometric_share": 0.5,
        "sampling.context_bytes": 80,
        "sampling.name_capital_rate": 0.1,
        "sampling.reverse_share": 0.02,
        **in_training(steps=450, batch_size=6, accumulation=2, optimizer="muon", r_drop=0.1, pgd_steps=1, ema=0.9),
        **in_training(dropout=0.02, gradient_checkpointing=True, keep="best"),
    }
    card = karum.train(recipe_file(TINY_RECIPE), "model", corpus=toy_corpus, overrides=overrides)
    sources, references = zip(*(pair for tablet in invented_tablets(10, seed=1) for pair in tablet), strict=True)
    drafts = run("translate", "--lines", "--model", "model", stdin="\n".join(sources)).stdout.splitlines()
    assert karum.score(drafts, references).score > 80 and card["tokenizer"] == "bytes"
    files = [path for path in Path("model").rglob("*") if path.is_file() and path.suffix != ".safetensors"]
    assert not any(map(may_be_a_pickle, files))


@pytest.mark.parametrize("family", FAMILIES)
def test_the_exported_model_is_the_one_that_was_trained(family, toy_data, tmp_path):
    job = tiny_job(toy_data, FAMILIES[family](tmp_path / "original"), batch_size=3, accumulation=1)
    (folder := tmp_path / "model").mkdir()
    network = job.build().eval()
    facts = job.write(network.weights(), folder, final=True)
    tokenizer = load_tokenizer(folder, facts)
    assert tokenizer.decode(tokenizer.encode([HARD_TEXT])[0]).strip() == HARD_TEXT

    ((source, target),) = job.architecture.encode([(HARD_TEXT, "Say to Šamaš: ⅓.")], Random(0))
    pieces = job.architecture.tokenizer.convert_ids_to_tokens
    assert tokenizer.encode([HARD_TEXT]) == [pieces(source)]
    saved = transformers.AutoTokenizer.from_pretrained(folder / "huggingface")
    assert saved(HARD_TEXT).input_ids == source
    karum.convert(folder, "exact", precision="float32")
    (result,) = ctranslate2.Translator("exact").score_batch([pieces(source)], [pieces(target[1:-1])])
    logits = network(torch.tensor([source]), torch.tensor([target]))
    if family == "marian":
        logits[:, saved.pad_token_id] = -1e4
    assert result.log_probs == pytest.approx(logits.log_softmax(1)[range(len(logits)), target[1:]].tolist(), abs=0.02)


@pytest.mark.parametrize("family", ["byt5", "mt5", "t5-small"])
def test_packed_t5_has_the_logits_and_gradients_of_transformers(family, toy_data, tmp_path):
    job = tiny_job(toy_data, FAMILIES[family](tmp_path), batch_size=4, dropout=0)
    packed, batch = job.build(), next(job.batches.steps(job.schedule, Position()))[0][0]
    batch.source[0, 5:], batch.target[1, 4:] = -1, -1
    results = []
    for network in (packed, Unpacked(packed.model)):
        logits = network(batch.source, batch.target)
        results.append([logits, *torch.autograd.grad(logits.logsumexp(1).mean(), list(packed.parameters()))])
    assert all((ours - theirs).norm() <= 1e-3 * theirs.norm() for ours, theirs in zip(*results, strict=True))


def test_other_families_train_and_what_is_too_long_is_left_out_and_said(toy_data, tmp_path):
    overrides = in_training(steps=3, evaluations=1, gradient_checkpointing=True, pgd_steps=1, optimizer="muon")
    overrides["model.pretrained"] = random_bart(tmp_path / "bart", "Bart", max_position_embeddings=150)
    result = run("train", recipe_file(TINY_RECIPE), "--data", toy_data, "--out", "model", *flags(overrides))
    assert "left out: this model takes 150 tokens" in result.stderr and Path("model/model.bin").exists()


def test_float16_is_replaced_and_said(toy_data, byt5):
    overrides = in_training(steps=1, precision="fp16", evaluations=0, keep="last") | {"model.pretrained": byt5}
    messages = run("train", "byt5", "--data", toy_data, "--dry-run", *flags(overrides))
    assert "using float32 instead of float16" in messages.stderr and "in float32" in messages.stdout


def test_a_model_that_emits_only_padding_is_reported(toy_data, byt5, caplog):
    model = transformers.AutoModelForSeq2SeqLM.from_pretrained(byt5)
    model.lm_head.weight.data[:] = 0
    model.decoder.final_layer_norm.weight.data[:] = 0
    model.save_pretrained("mute")
    transformers.ByT5Tokenizer().save_pretrained("mute")
    overrides = in_training(steps=1, batch_size=2, learning_rate=1e-30) | {"model.pretrained": "mute"}
    karum.train(recipe_file(TINY_RECIPE), "model", data=toy_data, overrides=overrides)
    assert "empty output" in caplog.text and json.loads(Path("model/log.jsonl").read_text())["empty"] == 1


@pytest.mark.parametrize("name", [name for name in SHIPPED if name.startswith(("second", "sixth-v", "byt5"))])
def test_the_winners_recipes_run_with_a_tiny_model(name, byt5, tmp_path):
    rows = [f'{number},{source},"{target}"' for number, [(source, target), *_] in enumerate(invented_tablets(12))]
    Path("train.csv").write_text("\n".join(["id,transliteration,translation", *rows]), encoding="utf-8")
    karum.import_files("train.csv")
    card = karum.train(name, "model", overrides={"model.pretrained": byt5} | in_training(epochs=1, accumulation=1))
    assert card["fine_tuned_from"] == str(byt5) and karum.translate("KIŠIB ku-li-a", "model")


def test_a_model_that_is_not_there_is_named(toy_data, toy_model):
    for name, message in ("./nowhere", "no such folder"), (toy_model, "not a Hugging Face model"):
        with pytest.raises(karum.InputError, match=message):
            karum.train("byt5", "model", data=toy_data, overrides={"model.pretrained": name})
    assert not list(Path().iterdir())
