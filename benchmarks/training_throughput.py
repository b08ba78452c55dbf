"""Unpadded tokens a second in fine-tuning a model of ByT5's shape: karum's steps, and Seq2SeqTrainer's.

Usage: training_throughput.py DATASET [small|base]. Both take one epoch of the same sentences, in batches of one size,
with AdamW and dropout. Each runs in a process of its own, and neither's first step is counted.
"""

import sys
import tempfile
import time
from concurrent.futures import ProcessPoolExecutor
from dataclasses import replace
from multiprocessing import get_context
from pathlib import Path
from random import Random

import torch
import transformers
from peer_trainer import peer_trainer
from shapes import random_byt5

from karum.datasets.dataset import Dataset
from karum.pipeline.recipe import load_recipe
from karum.training.backends import Backend
from karum.training.batches import Position
from karum.training.job import Job
from karum.training.stepping import Stepper

ON_GPU = torch.cuda.is_available()
BATCH, STEPS = (32, 100) if ON_GPU else (8, 12)


def make_job(data, model, **training):
    dataset = Dataset.load(data)
    dataset = replace(dataset, train=Random(0).sample(dataset.train, BATCH * STEPS), chunks=[])
    keys = {"batch_size": BATCH, "accumulation": 1, "optimizer": "adamw", "steps": STEPS + 1} | training
    recipe = load_recipe("byt5", {f"training.{key}": value for key, value in keys.items()})
    return Job(dataset, recipe.sampling, recipe.model, recipe.training, model)


def ours(data, model, compiled):
    job = make_job(data, model, compile=compiled)
    stepper = Stepper(job.build(), job.settings, Backend())
    steps = [batches for batches, _ in job.batches.steps(job.schedule, Position())][:STEPS]
    for batches in steps[: 10 if compiled else 1]:
        stepper.step(0, batches, 1e-5)
    began = time.perf_counter()
    for number, batches in enumerate(steps, 1):
        stepper.step(number, batches, 1e-5)
    return sum(batch.tokens for (batch,) in steps) / (time.perf_counter() - began)


class Clock(transformers.TrainerCallback):
    tokens = 0


def theirs(data, model):
    job, clock = make_job(data, model), Clock()
    examples = job.architecture.encode(list(job.sampler.epoch(1, Random(0))), Random(0))
    network = transformers.AutoModelForSeq2SeqLM.from_pretrained(model)
    options = {"per_device_train_batch_size": BATCH, "learning_rate": 1e-5, "num_train_epochs": 1}
    peer_trainer(network, examples[:BATCH], model / "out", Clock(), **options).train()
    clock.on_train_begin = lambda *_, **__: setattr(clock, "began", time.perf_counter())
    peer_trainer(network, examples, model / "out", clock, **options).train()
    return clock.tokens / (time.perf_counter() - clock.began)


def apart(function, *arguments):
    with ProcessPoolExecutor(1, get_context("spawn")) as pool:
        return pool.submit(function, *arguments).result()


if __name__ == "__main__":
    data, shape = Path(sys.argv[1]), (sys.argv[2:] or ["base" if ON_GPU else "small"])[0]
    with tempfile.TemporaryDirectory() as folder:
        model = apart(random_byt5, shape, Path(folder))
        rates = {"Seq2SeqTrainer": apart(theirs, data, model), "karum": apart(ours, data, model, False)}
        if ON_GPU:
            rates["karum, compiled"] = apart(ours, data, model, True)
    for name, rate in rates.items():
        print(f"{name:18} {rate:10,.0f} tokens a second {rate / rates['Seq2SeqTrainer']:6.2f}")
