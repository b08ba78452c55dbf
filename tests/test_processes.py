"""Real processes on the CPU, which must take the steps that one process takes."""

import json
import os
import subprocess
import sys
import time
from importlib.util import find_spec
from pathlib import Path

import psutil
import pytest
from invented import TINY_RECIPE
from runs import flags, in_training, read_log, recipe_file, same
from safetensors.torch import load_file

import karum

WEIGHTS = "huggingface/model.safetensors"
BACKENDS = {"ddp": "DDP", "zero2": "DeepSpeed ZeRO-2"}


@pytest.fixture(params=BACKENDS)
def parallel(request):
    if request.param == "zero2" and not find_spec("deepspeed"):
        (pytest.fail if os.environ.get("CI") else pytest.skip)("install deepspeed to test it")
    return request.param


def launch(data, overrides):
    launcher = [sys.executable, "-m", "torch.distributed.run", "--standalone", "--local-addr", "127.0.0.1"]
    command = ["--nproc-per-node", "2", "-m", "karum", "train", "recipe.toml", "--data", str(data), "--out", "two"]
    return subprocess.Popen(
        [*launcher, *command, *flags(overrides)],
        env=os.environ | {"GLOO_SOCKET_IFNAME": "lo"},
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        text=True,
    )


def kill_after_a_checkpoint(process):
    while process.poll() is None and not Path("two.partial/checkpoint.safetensors").exists():
        time.sleep(0.005)
    assert process.poll() is None, process.communicate()[0]
    for each in [*psutil.Process(process.pid).children(), process]:
        each.kill()
    process.communicate()


@pytest.mark.parametrize(
    "keys",
    [
        {"accumulation": 4, "batch_size": 3, "dropout": 0.1, "r_drop": 1, "pgd_steps": 1, "ema": 0.5},
        {"accumulation": 3, "batch_tokens": 250, "dropout": 0, "gradient_checkpointing": True},
    ],
    ids=["whole batches, and a kill", "shared batches, some of one row"],
)
def test_two_processes_take_the_steps_of_one(parallel, keys, toy_data, byt5):
    overrides = in_training(steps=12, optimizer="adamw", learning_rate=1e-3, evaluations=1, parallel=parallel, **keys)
    overrides["model.pretrained"] = byt5
    karum.train(recipe_file(TINY_RECIPE), "one", data=toy_data, overrides=overrides)
    if killed := "ema" in keys:
        kill_after_a_checkpoint(launch(toy_data, overrides))
    process = launch(toy_data, overrides)
    messages = process.communicate(timeout=400)[0]
    assert process.returncode == 0, messages
    assert messages.count(f"in 2 processes with {BACKENDS[parallel]}") == 1 and ("Resuming" in messages) == killed
    how = json.loads(Path("two/card.json").read_bytes())["training"]
    assert (how["backend"], how["processes"]) == (BACKENDS[parallel], 2)
    for key in ("loss", "gradient_norm"):
        assert [each[key] for each in read_log("two")] == pytest.approx([each[key] for each in read_log("one")], 1e-3)
    one, two = load_file(f"one/{WEIGHTS}"), load_file(f"two/{WEIGHTS}")
    assert same(one, two, 1e-4) and not same(one, load_file(byt5 / "model.safetensors"), 1e-3)
