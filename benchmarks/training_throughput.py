"""Unpadded tokens a second in fine-tuning a model of ByT5's shape: karum's steps, and Seq2SeqTrainer's.

Usage: training_throughput.py DATASET [small|base]. Each side groups a whole epoch of the `byt5` recipe by length in its
own way, and is timed on batches that are evenly spread from the shortest to the longest. Both use AdamW and dropout,
in a process of their own, after warming up. On the CPU both checkpoint gradients, without which 24 GB is too little.
"""

import sys
import tempfile
import time
from concurrent.futures import ProcessPoolExecutor
from itertools import chain
from multiprocessing import get_context
from pathlib import Path
from random import Random

import torch
import transformers
from peer_trainer import peer_trainer
from shapes import random_byt5
from transformers.trainer_pt_utils import LengthGroupedSampler

from karum.datasets.dataset import Dataset
from karum.pipeline.recipe import load_recipe
from karum.training.backends import Backend
from karum.training.batches import Batch
from karum.training.job import Job
from karum.training.stepping import Stepper

ON_GPU = torch.cuda.is_available()
BATCH, STEPS = (32, 100) if ON_GPU else (8, 10)


def make_job(data, model, **training):
    keys = {"batch_size": BATCH, "accumulation": 1, "optimizer": "adamw", "gradient_checkpointing": not ON_GPU}
    keys |= training
    recipe = load_recipe("byt5", {f"training.{key}": value for key, value in keys.items()})
    return Job(Dataset.load(data), recipe.sampling, recipe.model, recipe.training, model)


def spread(batches, size):
    ranked = sorted(batches, key=size)
    return [ranked[(2 * number + 1) * len(ranked) // (2 * STEPS)] for number in range(STEPS)]


def ours(data, model, compiled):
    job = make_job(data, model, compile=compiled)
    stepper = Stepper(job.build(), job.settings, Backend())
    epoch = (Batch(torch.from_numpy(source), torch.from_numpy(target)) for source, target in job.batches[1, 0])
    steps = [[batch] for batch in spread(epoch, lambda batch: batch.tokens)]
    for batches in steps[: STEPS if compiled else 2]:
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
    torch.manual_seed(0)
    order = list(LengthGroupedSampler(BATCH, lengths=[len(source) for source, _ in examples]))
    epoch = (
        [examples[index] for index in order[start : start + BATCH]] for start in range(0, len(order) - BATCH, BATCH)
    )
    examples = list(chain(*spread(epoch, lambda batch: sum(map(len, chain(*batch))))))
    options = {"per_device_train_batch_size": BATCH, "num_train_epochs": 1, "train_sampling_strategy": "sequential"}
    options["gradient_checkpointing"] = not ON_GPU
    peer_trainer(network, examples[: 2 * BATCH], model / "out", Clock(), **options).train()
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
