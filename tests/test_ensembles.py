import gc
import os
import re
import shutil
import subprocess
import sys
import time
import weakref
from pathlib import Path
from types import SimpleNamespace

import ctranslate2
import pytest
from conftest import run
from invented import LETTER, varied_tablets

import karum
from karum.translation import deadline, ensemble
from karum.translation.card import BUNDLED_MODEL
from karum.translation.decoding import Decoder, Place
from karum.translation.members import Member

SOURCE, BYT5_ENGLISH = "ṭup-pì šé-bi4-lam", "Send Ṭāb's tablet."


def decoded_and_cached(stderr):
    return {
        name: (int(new), int(old)) for name, new, old in re.findall(r"(\S+): decoded (\d+) sentences; (\d+)", stderr)
    }


def test_weights_decide_between_models_on_the_command_line_and_in_a_file(converted_byt5):
    own = karum.Translator(beams=1).translate(SOURCE)
    command = ["translate", "--text", SOURCE, "--beams", 1, "--utility", "chrf++"]
    assert run(*command, "--model", "bundled", "--weight", 3, "--model", converted_byt5).stdout == f"{own}\n"
    Path("elsewhere").mkdir()
    shutil.copytree(converted_byt5, "elsewhere/byt5")
    Path("elsewhere/all.toml").write_text(
        'beams = 1\n[[models]]\nname = "bundled"\n[[models]]\nname = "byt5"\nweight = 3'
    )
    assert run(*command, "--model", "elsewhere/all.toml").stdout == f"{BYT5_ENGLISH}\n"
    assert karum.translate(SOURCE, ["bundled", karum.Model(converted_byt5, weight=50, beams=1)]) == BYT5_ENGLISH


def test_samples_can_take_the_place_of_beams(converted_byt5):
    member = Member(karum.Model(converted_byt5, samples=6), converted_byt5)
    (batch,) = Decoder(member, Place(), "int8").decode([SOURCE])
    assert len(batch[SOURCE]) == 6
    assert karum.Translator(converted_byt5, samples=12).translate(SOURCE) == BYT5_ENGLISH


def test_adding_a_model_decodes_only_that_one(toy_model, converted_byt5):
    command = ["translate", "--text", SOURCE, "--model", "bundled"]
    run(*command)
    second = run(*command, "--model", shutil.copytree(converted_byt5, "byt5"))
    assert decoded_and_cached(second.stderr) == {"bundled": (0, 1), "byt5": (1, 0)}
    assert decoded_and_cached(run(*command, "--model", "byt5", "--beams", 2).stderr)["byt5"] == (1, 0)
    uncached = run(*command, "--model", "byt5", "--no-cache")
    assert decoded_and_cached(uncached.stderr)["bundled"] == (1, 0) and uncached.stdout == second.stdout


def test_the_bundled_model_alone_keeps_no_text():
    run("translate", "--text", SOURCE)
    assert not Path(os.environ["KARUM_CACHE"]).exists()


def test_a_killed_job_resumes_to_the_same_result(toy_model):
    Path("in.txt").write_text("\n\n".join(source for source, _ in varied_tablets(60)), encoding="utf-8")
    arguments = ["translate", "in.txt", "--out", "out.txt", "--model", str(toy_model), "--model", "bundled"]
    with subprocess.Popen([sys.executable, "-m", "karum", *arguments]) as process:
        while process.poll() is None and len(list(Path(os.environ["KARUM_CACHE"]).glob("*/*.db"))) < 2:
            time.sleep(0.005)
        process.kill()
    assert not Path("out.txt").exists()
    counts = decoded_and_cached(run(*arguments).stderr)
    assert counts[str(toy_model)][0] == 0 and counts["bundled"][0] > 0
    resumed = Path("out.txt").read_bytes()
    run(*arguments, "--no-cache")
    assert Path("out.txt").read_bytes() == resumed


def test_only_one_model_is_in_memory_at_a_time(toy_model, converted_byt5, monkeypatch):
    alive, most = weakref.WeakSet(), []

    class Counted(Decoder):
        def __init__(self, *arguments):
            alive.add(self)
            most.append(len(alive))
            super().__init__(*arguments)

    monkeypatch.setattr(ensemble, "Decoder", Counted)
    gc.disable()
    try:
        karum.translate(SOURCE, ["bundled", toy_model, converted_byt5])
    finally:
        gc.enable()
    assert most == [1, 1, 1] and not alive


def test_a_time_budget_drops_models_and_says_which(converted_byt5):
    command = ["translate", "--text", SOURCE, "--model", converted_byt5, "--model", "bundled", "--time-budget"]
    result = run(*command, "0.001")
    assert result.stdout == f"{BYT5_ENGLISH}\n" and "dropped the model bundled" in result.stderr
    assert "budget was not kept" in result.stderr
    assert "dropped" not in run(*command, "1.5h").stderr
    assert "dropped" not in run(*command, "0.001s").stderr  # What is cached takes no time.


def test_a_model_that_runs_out_of_time_is_stopped_and_not_used(toy_model, monkeypatch):
    translator = karum.Translator([toy_model, "bundled"], time_budget=3600)
    monkeypatch.setattr(deadline.Deadline, "portions", lambda _, sources: [sources[:2]])
    sources = [source for source, _ in varied_tablets(20)]
    assert translator.translate(sources) == karum.translate(sources, [toy_model, toy_model])
    assert translator.dropped == ["bundled"]


@pytest.mark.parametrize("budget", [3, 20, 100, 400])
def test_portions_never_run_past_the_deadline(budget, monkeypatch):
    clock = SimpleNamespace(now=0.0)
    monkeypatch.setattr(deadline, "time", SimpleNamespace(monotonic=lambda: clock.now))
    sources, done = ["a" * length for length in range(10, 310)], []
    for portion in deadline.Deadline(budget).portions(sources):
        clock.now += sum(len(source) ** 1.2 for source in portion) / 1000
        done += portion
    assert done and clock.now < budget and (done == sources) == (budget == 400)


def test_each_kind_of_model_keeps_its_own_sentences_when_the_other_joins(converted_byt5):
    command, byt5 = ["translate", "--text", LETTER, "--beams", 1], shutil.copytree(converted_byt5, "byt5")
    run(*command, "--model", byt5)
    alone = run(*command, "--model", "bundled")
    both = run(*command, "--model", "bundled", "--weight", 9, "--model", byt5)
    assert [new for new, _ in decoded_and_cached(both.stderr).values()] == [0, 0] and both.stdout == alone.stdout


@pytest.mark.parametrize(("models", "expected"), [(3, [(0,), (1,)]), (1, [(0, 1)])])
def test_models_are_spread_over_the_gpus(models, expected, monkeypatch):
    members = [Member(karum.Model("bundled"), BUNDLED_MODEL)] * models
    monkeypatch.setattr(ctranslate2, "get_cuda_device_count", lambda: 2)
    assert [place.gpus for place in ensemble.places_for(members, "cuda")] == expected
    assert ensemble.places_for(members, "auto") == [Place()]


def test_several_places_give_one_places_result(toy_model, converted_byt5, monkeypatch):
    models, sources = ["bundled", toy_model, converted_byt5], [source for source, _ in varied_tablets(3)]
    expected = karum.Translator(models, cache=False).translate(sources)
    monkeypatch.setattr(ensemble, "places_for", lambda *_: [Place(), Place()])
    assert karum.Translator(models, cache=False).translate(sources) == expected


@pytest.mark.parametrize("name", ["model.bin", "shared_vocabulary.json", None])
def test_a_missing_or_damaged_model_is_named_before_any_decoding(converted_byt5, name):
    if name:
        Path(shutil.copytree(converted_byt5, "last"), name).write_text("[]")
    result = run("translate", "--text", SOURCE, "--model", "bundled", "--model", "last", code=2)
    assert "last is" in result.stderr and not Path(os.environ["KARUM_CACHE"]).exists()


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ('[[models]]\nname = "bundled"\nwieght = 2', "did you mean weight"),
        ('[[models]]\nname = "bundled"\nweight = -1', "positive number"),
        ('[[models]]\nname = "bundled"\nbeams = "4"', "beams must be"),
        ("[[models]]\nweight = 1", "needs a name"),
        ('models = ["bundled"]', r"\[\[models\]\] table"),
    ],
)
def test_a_bad_ensemble_file_names_the_fault(text, message):
    Path("all.toml").write_text(text)
    with pytest.raises(karum.InputError, match=f"all.toml: .*{message}"):
        karum.Translator("all.toml")
