"""Tiny training runs, and comparing their weights."""

import json
import tempfile
from pathlib import Path

import numpy as np
import torch
from invented import TINY_RECIPE

from karum.datasets.dataset import Dataset
from karum.pipeline.recipe import load_recipe
from karum.training.backends import Backend
from karum.training.job import Job
from karum.training.loop import Loop


def recipe_file(text, name="recipe.toml"):
    Path(name).write_text(text, encoding="utf-8")
    return name


def in_training(**keys):
    return {f"training.{key}": value for key, value in keys.items()}


def flags(overrides):
    return [part for key, value in overrides.items() for part in ("--set", f"{key}={json.dumps(value, default=str)}")]


def tiny_job(data, pretrained=None, **keys):
    overrides = in_training(**keys) | {"model.pretrained": pretrained or ""}
    recipe = load_recipe(recipe_file(TINY_RECIPE), overrides)
    return Job(Dataset.load(data), recipe.sampling, recipe.model, recipe.training, pretrained)


def fitted(job, judge=None):
    loop = Loop(job, Backend(), Path(tempfile.mkdtemp(dir=".")), judge)
    loop.run()
    return loop.outcome()


def read_log(folder):
    return [json.loads(line) for line in Path(folder, "log.jsonl").read_text().splitlines()]


def may_be_a_pickle(path):
    if path.suffix != ".npz":
        return path.read_bytes().startswith((b"\x80", b"PK"))
    with np.load(path, allow_pickle=False) as arrays:  # It refuses an array of objects.
        return not all(isinstance(arrays[name], np.ndarray) for name in arrays)


def copied(weights):
    return {name: each.clone() for name, each in weights.items()}


def same(first, second, tolerance=0):
    return all(torch.allclose(each, second[name], rtol=tolerance, atol=tolerance) for name, each in first.items())
