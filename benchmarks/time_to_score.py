"""Seconds of training from scratch until dev_sentences.csv scores 25: karum's loop, and Seq2SeqTrainer with AdamW.

Usage: time_to_score.py DATASET [RECIPE [PEER_RATE]]. The peer has a model of the same shape, the same vocabulary,
examples, batch size and schedule, and `group_by_length`. Both are scored by greedy search on whole sentences, every 25
steps, with the clock stopped. The peer is given up at three times karum's time.
"""

import sys
import tempfile
import time
from contextlib import suppress
from itertools import chain
from pathlib import Path
from random import Random

import ctranslate2
import torch
import transformers
from common import column, data_folder
from peer_trainer import peer_trainer

import karum
from karum.datasets.dataset import Dataset
from karum.notation.model_input import model_input
from karum.pipeline.recipe import load_recipe
from karum.training.backends import Backend
from karum.training.job import Job
from karum.training.loop import Loop
from karum.training.tokenizer import END, PAD, START

TARGET, EVERY, PATIENCE, PEER_EPOCHS = 25, 25, 3, 20
DEV = data_folder() / "eval/dev_sentences.csv"
SOURCES = [model_input(karum.normalize(text)) for text in column(DEV, "transliteration")]
REFERENCES = column(DEV, "translation")


class Race(transformers.TrainerCallback):
    tokens = 0

    def __init__(self, name, limit=float("inf")):
        self.name, self.limit, self.step, self.seconds, self.score = name, limit, 0, 0.0, 0.0
        self.since = time.perf_counter()

    def check(self, translate):
        self.seconds += time.perf_counter() - self.since
        self.step += EVERY
        # Far from the target, a look now and then is enough.
        if self.score > TARGET - 4 or self.step % (4 * EVERY) == 0 or self.seconds > self.limit:
            self.score = karum.score(translate(), REFERENCES).score
            print(f"{self.name}: step {self.step}, {self.seconds:.0f} s, score {self.score:.1f}", flush=True)
        if self.score >= TARGET or self.seconds > self.limit:
            raise StopIteration
        self.since = time.perf_counter()


def ours(job, folder):
    tokenizer, race = job.architecture.tokenizer, Race("karum")

    def translate(weights):
        job.architecture.write(weights, folder, final=False)
        pieces = tokenizer.encode(SOURCES, out_type=str)
        results = ctranslate2.Translator(str(folder)).translate_batch(
            pieces, beam_size=1, max_batch_size=32, max_decoding_length=100
        )
        return [tokenizer.decode_pieces(each.hypotheses[0]) for each in results]

    def judge(weights):
        race.check(lambda: translate(weights))
        return {"score": race.score, "empty": 0}

    with suppress(StopIteration):
        Loop(job, Backend(), folder, judge).run()
    return race


def theirs(job, shape, folder, rate, limit):
    tokenizer, settings = job.architecture.tokenizer, job.settings
    sizes = {"layers": 0, "attention_heads": shape.heads, "ffn_dim": shape.feed_forward}
    config = {f"{side}_{key}": value for side in ("encoder", "decoder") for key, value in sizes.items()}
    config |= {"encoder_layers": shape.encoder_layers, "decoder_layers": shape.decoder_layers}
    ids = {"pad_token_id": PAD, "eos_token_id": END, "decoder_start_token_id": START, "forced_eos_token_id": None}
    torch.manual_seed(settings.seed)
    model = transformers.PegasusForConditionalGeneration(  # Pre-norm, with sinusoids and one tied table, like karum's.
        transformers.PegasusConfig(
            vocab_size=len(tokenizer),
            d_model=shape.width,
            dropout=settings.dropout,
            activation_function="relu",
            scale_embedding=True,
            init_std=shape.width**-0.5,
            **config,
            **ids,
        )
    )
    epochs = [job.architecture.encode(list(job.sampler.epoch(1, Random(n))), Random(n)) for n in range(PEER_EPOCHS)]

    def translate():
        rows = sorted(enumerate(tokenizer.encode(SOURCES)), key=lambda row: len(row[1]))
        found = {}
        for start in range(0, len(rows), 32):
            places, sources = zip(*rows[start : start + 32], strict=True)
            batch = torch.nn.utils.rnn.pad_sequence([torch.tensor([*each, END]) for each in sources], True).to(
                model.device
            )
            output = model.eval().generate(batch, attention_mask=batch != PAD, max_new_tokens=100, use_cache=True)
            found |= zip(places, tokenizer.decode(output.tolist()), strict=True)
        return [found[place] for place in range(len(rows))]

    race = Race("Seq2SeqTrainer", limit)
    race.on_train_begin = lambda *_, **__: setattr(race, "since", time.perf_counter())
    race.on_step_end = lambda _, state, *__, **___: None if state.global_step % EVERY else race.check(translate)
    trainer = peer_trainer(
        model,
        list(chain(*epochs)),
        folder,
        race,
        train_sampling_strategy="group_by_length",
        per_device_train_batch_size=round(len(epochs[0]) / job.batches.steps_in_epoch(1)),
        max_steps=job.schedule.steps,
        warmup_steps=round(job.schedule.warmup),
        learning_rate=rate,
        adam_beta2=settings.beta2,
        weight_decay=settings.weight_decay,
        label_smoothing_factor=settings.label_smoothing,
    )
    with suppress(StopIteration):
        trainer.train()
    return race


if __name__ == "__main__":
    data, name, rate = [*sys.argv[1:], *["", "default", "2e-3"][len(sys.argv) - 1 :]]
    recipe = load_recipe(name, {"training.evaluations": load_recipe(name).training.steps // EVERY})
    job = Job(Dataset.load(Path(data)), recipe.sampling, recipe.model, recipe.training)
    with tempfile.TemporaryDirectory() as folder:
        first = ours(job, Path(folder))
        second = theirs(job, recipe.model, Path(folder), float(rate), PATIENCE * first.seconds)
    print(f"Ratio: {'more than ' * (second.score < TARGET)}{second.seconds / first.seconds:.2f}")
