"""Kills, full disks, diverging runs and folders that are taken."""

import resource
import shutil
import subprocess
import sys
import time
from pathlib import Path
from random import Random

import pytest
from conftest import run, write_csv
from invented import TINY_RECIPE
from runs import flags, in_training, read_log, recipe_file
from safetensors.torch import load_file

import karum
from karum.training.loop import Loop

CHECKPOINT = Path("model.partial/checkpoint.safetensors")


def logged_steps():
    path = Path("model.partial/log.jsonl")
    return path.read_bytes().count(b"\n") if path.exists() else 0


def started(arguments, step):
    process = subprocess.Popen([sys.executable, "-m", "karum", *map(str, arguments)])
    while process.poll() is None and logged_steps() < step:
        time.sleep(0.002)
    return process


@pytest.mark.parametrize("pretrained", [False, True])
def test_a_run_that_is_killed_again_and_again_ends_with_the_same_weights(toy_data, request, pretrained):
    overrides = in_training(steps=60, checkpoints=30, ema=0.9, r_drop=1, pgd_steps=1, keep="best", batch_size=4)
    if pretrained:
        overrides |= {"model.pretrained": request.getfixturevalue("byt5"), "sampling.chunk_share": 0}
    arguments = ["train", recipe_file(TINY_RECIPE), "--data", toy_data, *flags(overrides), "--out", "model"]
    run(*arguments[:-1], "whole")
    random = Random(0)
    for step in (4, 30, 60):  # Each is the moment of a checkpoint; the last is that of the export too.
        with started(arguments, step) as process:
            time.sleep(random.random() / 100)
            process.kill()
        assert not Path("model").exists()
    assert "Resuming" in run(*arguments).stderr
    assert Path("model/model.bin").read_bytes() == Path("whole/model.bin").read_bytes()
    assert [each["loss"] for each in read_log("model")] == [each["loss"] for each in read_log("whole")]
    assert sorted(path.name for path in Path().iterdir()) == ["model", "recipe.toml", "whole"]


def test_a_kill_during_the_last_tidying_is_finished_off(toy_corpus, toy_model):
    shutil.copytree(toy_model, "model")
    Path("model.partial").mkdir()
    assert karum.train(recipe_file(TINY_RECIPE), "model", corpus=toy_corpus)["sha256"]
    assert not Path("model.partial").exists()
    with pytest.raises(karum.InputError, match="already exists"):
        karum.train("recipe.toml", "model", corpus=toy_corpus)


def test_another_run_is_never_overwritten(toy_data):
    arguments = ["train", recipe_file(TINY_RECIPE), "--data", toy_data, "--out", "model"]
    with started([*arguments, *flags(in_training(steps=10**6, checkpoints=10**5))], 15) as process:
        try:
            assert "another run is training" in run(*arguments, code=2).stderr
        finally:
            process.kill()
    before = CHECKPOINT.read_bytes()
    assert "another recipe or dataset (recipe.training.steps differs)" in run(*arguments, code=2).stderr
    assert CHECKPOINT.read_bytes() == before


def test_a_users_own_files_are_never_taken_for_checkpoints(toy_data):
    Path("model.partial").mkdir()
    Path("model.partial/mine.safetensors").write_text("mine")
    with pytest.raises(karum.InputError, match="holds other files"):
        karum.train("smoke", "model", data=toy_data)
    assert [path.read_text() for path in Path("model.partial").iterdir()] == ["mine"]


def test_a_nan_stops_the_run_with_its_last_good_checkpoint_kept(toy_data):
    overrides = in_training(steps=30, checkpoints=30, learning_rate=1e9, evaluations=0)
    with pytest.raises(karum.KarumError, match=r"not a number at step \d+\. The last good checkpoint is kept"):
        karum.train(recipe_file(TINY_RECIPE), "model", data=toy_data, overrides=overrides)
    assert not Path("model").exists() and all(each.isfinite().all() for each in load_file(CHECKPOINT).values())


def test_after_a_nan_the_rate_may_be_lowered(toy_data, monkeypatch):
    overrides = in_training(steps=10, evaluations=0)
    with monkeypatch.context() as patch, pytest.raises(karum.KarumError, match="not a number at step 6"):
        require = Loop._require
        patch.setattr(Loop, "_require", lambda self, is_finite, step: require(self, step < 6, step))
        karum.train(recipe_file(TINY_RECIPE), "model", data=toy_data, overrides=overrides)
    karum.train("recipe.toml", "model", data=toy_data, overrides=overrides | in_training(learning_rate=1e-4))
    assert [each["learning_rate"] > 1e-4 for each in read_log("model")] == [True] * 5 + [False] * 5


def test_a_disk_that_fills_gets_a_clear_error_and_the_run_goes_on_later(toy_data):
    arguments = ["train", recipe_file(TINY_RECIPE), "--data", toy_data, "--out", "model", "--set", "training.steps=10"]

    def limit():
        resource.setrlimit(resource.RLIMIT_FSIZE, (100_000, 100_000))

    assert "If the disk is full" in run(*arguments, code=1, preexec_fn=limit).stderr
    assert not Path("model").exists() and not list(Path("model.partial").glob("*.safetensors"))
    run(*arguments)
    assert len(read_log("model")) == 10


def test_a_disk_that_is_too_full_is_found_before_the_first_step(toy_data, monkeypatch):
    usage = shutil.disk_usage(".")
    monkeypatch.setattr(shutil, "disk_usage", lambda _: usage._replace(free=1000))
    with pytest.raises(karum.KarumError, match="too full"):
        karum.train("smoke", "model", data=toy_data)
    assert not logged_steps()


def test_an_empty_corpus_gets_a_clear_error():
    karum.import_files(write_csv("tablets.csv", ["transliteration"], ["a-dí-in"]))
    assert "holds no English sentence pair" in run("train", "smoke", "--out", "model", code=2).stderr
    assert not list(Path().glob("model*"))


def test_the_current_folder_is_never_replaced(toy_data):
    assert "current folder" in run("train", "smoke", "--data", toy_data, "--out", ".", code=2).stderr


def test_a_member_that_cannot_be_found_stops_an_ensemble_before_any_is_trained(toy_data):
    recipe_file('extends = "smoke"\n[[members]]\nname = "a"\n[[members]]\nname = "b"\nmodel.pretrained = "./absent"')
    assert "absent" in run("train", "recipe.toml", "--data", toy_data, "--out", "model", code=2).stderr
    assert not Path("model").exists()
