"""Each command that writes, under kills, a full disk, a second writer and files of a newer format."""

import json
import os
import shutil
import sqlite3
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import chdir, closing, suppress
from pathlib import Path
from random import Random

import pytest
import requests
from conftest import write_csv
from drawing import plain_tablets, side_by_side
from invented import invented_tablets
from processes import Command

import karum
from karum.formats.files import new_folder, open_output

HEADER = ["id", "transliteration", "translation"]
# Each with the file that it replaces or the folder that it makes.
WRITERS = {
    "import more.csv": None,
    "mine a.pdf --workers 1": None,
    "align": None,
    "enrich labels --model model": None,
    "build smoke --out new": "new",
    "translate more.csv --model model --no-cache --out old.csv": "old.csv",
    "export --out old.csv": "old.csv",
    "audit --out old.csv": "old.csv",
}


def table(path, count, seed):
    tablets = enumerate(invented_tablets(count, seed))
    return write_csv(
        path, HEADER, *((f"{seed}-{number}", *map(" ".join, zip(*each, strict=True))) for number, each in tablets)
    )


@pytest.fixture(scope="module")
def start(tmp_path_factory, toy_model):
    with chdir(folder := tmp_path_factory.mktemp("start")):
        bare = write_csv("bare.csv", HEADER[:2], ["bare", "KIŠIB ku-li-a DUMU e-lá-ma"])
        karum.import_files(table("first.csv", 30, 1), bare, corpus="karum.db")
        karum.align("karum.db")
        table("more.csv", 30, 2)
        side_by_side("a.pdf", plain_tablets(2))
        Path("old.csv").write_text("Earlier output.")
        shutil.copytree(toy_model, "model")
    return folder


@pytest.fixture
def here(start):
    shutil.copytree(start, ".", dirs_exist_ok=True)


def state(output=None):
    """The corpus, which must be whole, and the output."""
    with closing(sqlite3.connect("karum.db")) as db:
        assert db.execute("PRAGMA integrity_check").fetchall() == [("ok",)]
    karum.export("exported.csv", level="sentence")
    files = [Path(output), *sorted(Path(output).glob("*"))] if output else []
    return [each.read_bytes() for each in [Path("exported.csv"), *files] if each.is_file()]


def is_writing():
    return any(name.endswith((".tmp", "-journal")) for name in os.listdir())  # noqa: PTH208


@pytest.mark.parametrize("line", WRITERS)
def test_a_kill_or_a_full_disk_leaves_all_whole_and_the_next_run_finishes(start, here, line):
    output, random = WRITERS[line], Random(line)
    with chdir(shutil.copytree(start, "undisturbed")):
        began = time.monotonic()
        Command(*line.split()).end()
        seconds, after = time.monotonic() - began, state(output)
    before = state(output)
    message = Command(*line.split(), largest_file=1000).end(1).splitlines()[-1]
    assert "File too large" in message or "karum.db: disk I/O error" in message
    assert state(output) == before and not is_writing()
    for when, delay in ((is_writing, 0), (lambda: True, random.random() * min(seconds, 1))):
        Command(*line.split()).kill(when, delay)
        assert state(output) in (before, after)
    if not Path("new").exists():
        Command(*line.split()).end()
    assert state(output) == after and not list(Path().glob(".*.tmp"))


def test_a_first_import_that_is_killed_leaves_no_corpus_that_passes_for_damaged():
    Command("import", table("a.csv", 30, 1)).kill(is_writing)
    assert "damaged" not in Command("export", "--out", "a.jsonl").end(0, 2)
    assert "holds 30 tablets" in Command("import", "a.csv").end()


def test_only_the_drafts_of_processes_that_are_gone_are_removed():
    script = """import os; from pathlib import Path; from karum.formats.files import new_folder, open_output
with open_output("a.csv"), new_folder(Path("data")): os.kill(os.getpid(), 9)"""
    subprocess.run([sys.executable, "-c", script], check=False)
    dead, _ = sorted(Path().iterdir())
    elsewhere = dead.with_name(f"{dead.name[:-16]}000000000000.tmp")  # Another machine's.
    elsewhere.touch()
    with open_output("a.csv") as first, new_folder(Path("data")):
        with open_output("a.csv") as second:
            second.write("second")
        first.write("first")
    assert {each.name for each in Path().iterdir()} == {elsewhere.name, "a.csv", "data"}
    assert Path("a.csv").read_text() == "first"


def test_writers_at_once_lose_nothing(here):
    lines = [f"import {table(f'{seed}.csv', 10, seed)}" for seed in (3, 4)] + ["align", "export --out old.csv"] * 2
    for command in [Command(*line.split()) for line in lines]:
        command.end()
    builds = [Command("build", "smoke", "--out", "new") for _ in range(2)]
    assert sorted("already exists" in each.end(0, 2) for each in builds) == [False, True]
    together = state()
    for path in ("first.csv", "bare.csv", "3.csv", "4.csv"):
        karum.import_files(path, corpus="in turn.db")
    karum.align("in turn.db")
    karum.export("in turn.csv", corpus="in turn.db", level="sentence")
    assert sorted(together[0].splitlines()) == sorted(Path("in turn.csv").read_bytes().splitlines())


def test_a_server_that_is_killed_during_a_save_has_kept_all_that_it_confirmed(here):
    server, saved = Command("serve", "--port", "0", "--model", "model"), []

    def save():
        while "http" not in server.messages:
            time.sleep(0.01)
        url = next(word for word in server.messages.split() if word.startswith("http"))
        with suppress(requests.RequestException):
            for number in range(1, 1000):
                correction = {"source": f"{number} GÍN URUDU", "translation": f"{number} shekels of copper."}
                requests.post(f"{url}api/corrections", json=correction).raise_for_status()
                saved.append(correction["translation"])

    with ThreadPoolExecutor(1) as beside:
        saving = beside.submit(save)
        assert server.kill(lambda: saving.done() or (len(saved) > 2 and is_writing()))
    (content,) = state()
    assert len(saved) > 2 and all(f",{each}".encode() in content for each in saved)


def test_every_command_refuses_a_newer_corpus_or_model_by_name(here):
    Path("also.toml").write_text('[ensemble]\ntrain = false\nalso = ["model"]\n[import]\npaths = ["more.csv"]')
    with closing(sqlite3.connect(shutil.copy("karum.db", "newer.db"))) as db:
        db.execute("PRAGMA user_version = 99")
    before = Path("newer.db").read_bytes()
    lines = [line for line in WRITERS if not line.startswith("translate")]
    lines += ["enrich words", "enrich oare more.csv", "check --learn words.npz", "align --learn statistics.npz"]
    for line in [*lines, "train smoke --out new", "run smoke", "run also.toml --dry-run", "serve --port 0"]:
        assert "newer.db has corpus format 99" in Command(*line.split(), "--corpus", "newer.db").end(2)
    assert Path("newer.db").read_bytes() == before

    card = json.loads(Path("model/card.json").read_bytes())
    Path("model/card.json").write_text(json.dumps(card | {"format": 99}))
    before = state()
    lines = [line for line in WRITERS if "--model" in line] + ["serve --port 0 --model model", "run also.toml"]
    for line in [*lines, *(f"{each} smoke --out new --set model.start_from=model" for each in ("train", "run"))]:
        assert "model has format 99" in Command(*line.split()).end(2)
    assert state() == before
