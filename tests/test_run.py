"""`karum run`, and the commands that help to set it up."""

import os
import re
import shutil
import subprocess
import sys
import time
import tomllib
from pathlib import Path
from random import Random

import pytest
from conftest import exported, read_csv, run, write_csv
from drawing import plain_tablets, side_by_side
from filelock import FileLock
from invented import TINY_RECIPE, invented_tablets
from runs import recipe_file

import karum
from karum.pipeline.recipe import SHIPPED, load_members, load_system

HEADER = ["id", "transliteration", "translation"]
SYSTEM = """
[import]
paths = ["tables"]
[mine]
paths = ["my shelf é"]
workers = 1
[translate]
test = "test.csv"
"""
QUICK = {"training.steps": 6, "training.evaluations": 0, "ensemble.beams": 1}


def rows_of(tablets, prefix):
    return [(f"{prefix}{number}", *map(" ".join, zip(*each, strict=True))) for number, each in enumerate(tablets)]


@pytest.fixture
def recipe():
    """In a folder of its own, from which its paths are found."""
    for folder in ("project/tables", "project/my shelf é"):
        Path(folder).mkdir(parents=True)
    write_csv("project/tables/a.csv", HEADER, *rows_of(invented_tablets(120, seed=1), "t"))
    write_csv("project/test.csv", HEADER[:2], [7, "KIŠIB ku-li-a DUMU e-lá-ma"])
    side_by_side("project/my shelf é/a.pdf", plain_tablets(2))
    return recipe_file(TINY_RECIPE + SYSTEM, "project/mine.toml")


def done(recipe, overrides=(), **options):
    result = karum.run(recipe, overrides=QUICK | dict(overrides), **options)
    return [each.name for each in result.steps if each.status in ("done", "to do")]


def files_here():
    return {path: path.stat().st_mtime_ns for path in Path().rglob("*") if path.is_file()}


def test_from_files_and_a_shelf_to_a_submission_and_a_report(recipe):
    before = files_here()
    assert "to do" in run("run", recipe, "--dry-run").stdout and files_here() == before
    assert "The report is runs/mine/report.html" in run("run", recipe).stdout
    assert read_csv("runs/mine/submission.csv") == [{"id": "7", "translation": "Seal of Kuliya son of Elamma."}]
    assert karum.translate("KIŠIB ku-li-a DUMU e-lá-ma", "runs/mine") == "Seal of Kuliya son of Elamma."
    report = Path("runs/mine/report.html").read_text(encoding="utf-8")
    assert float(re.search(r"heldout\.csv</td><td.*?<b>(.+?)<", report)[1]) > 80 and "Found 2 tablets" in report
    assert all(Path("runs/mine", link).is_file() for link in re.findall('href="(.+?)"', report))
    assert {each.status for each in karum.run(recipe).steps} == {"kept"}


def test_only_what_depends_on_a_change_is_done_again(recipe):
    assert done(recipe)[:5] == ["import", "mine", "align", "build", "train"]
    os.utime("project/tables/a.csv")
    assert done(recipe, {"mine.workers": 2, "training.gradient_checkpointing": True}) == []
    write_csv("project/test.csv", HEADER[:2], [8, "KIŠIB ku-li-a"])
    assert done(recipe, dry_run=True) == done(recipe) == ["translate"]
    assert done(recipe, {"training.seed": 2})[:2] == ["train", "ensemble"]
    models = files_here()
    assert done(recipe)[0] == "train"  # It finds the first model still there.
    assert all(models[path] == time for path, time in files_here().items() if "models" in path.parts)
    # Another threshold that the same pairs meet gives the same dataset.
    assert done(recipe, {"dataset.max_words": 110})[:2] == ["build", "train"]

    side_by_side("project/my shelf é/b.pdf", {"Kt 88/k 5": [("2 ma-na URUDU a-dí-in", "I gave 2 minas of copper.")]})
    plan = {each.name: each for each in karum.run(recipe, overrides=QUICK, dry_run=True).steps}
    assert [plan[name].status for name in ("import", "mine", "train")] == ["kept", "to do", "maybe"]
    mining = karum.run(recipe, overrides=QUICK).steps[1]
    assert "3 pages (2 from the cache)" in mining.note and "Kt 88/k 5" in [row["label"] for row in exported()]

    karum.Workbench().correct("IGI ku-li-a", "Before Kuliya.")
    assert done(recipe)[:3] == ["align", "build", "train"]
    Path("karum.db").unlink()
    assert done(recipe)[:3] == ["import", "mine", "align"]


def test_what_leaves_the_recipe_leaves_the_corpus_and_the_users_own_stays(recipe):
    bundled = {"ensemble.train": False, "ensemble.also": ["bundled"]}
    karum.import_files(write_csv("own.csv", HEADER, ["own", "IGI bu-za-zu", "Before Buzāzu."]))
    shutil.copy("project/tables/a.csv", "project/tables/b.csv")
    done(recipe, bundled)
    tablets = {row["text_id"] for row in exported()}
    Path("project/tables/a.csv").unlink()
    Path("project/my shelf é/a.pdf").unlink()
    assert done(recipe, bundled) == ["withdraw", "import", "align"]
    assert {row["text_id"] for row in exported()} == {each for each in tablets if not each.startswith("Kt")}
    write_csv("project/tables/b.csv", HEADER, ["t1", "a-dí-in", "I gave."])
    done(recipe, bundled)
    assert [row["text_id"] for row in exported()] == ["own", "t1"] and done(recipe, bundled) == []


def test_folds_in_two_processes_and_a_finished_model_are_scored_on_a_table_that_none_has_seen(recipe):
    test = rows_of(invented_tablets(120, seed=1), "t")[5]
    overrides = {"score.files": [str(write_csv("dev.csv", HEADER, test))], "ensemble.also": ["bundled"]}
    assert done(recipe, overrides | {"ensemble.folds": 2})[3:7] == [
        f"{step} fold-{fold}" for step in ("build", "train") for fold in (1, 2)
    ]
    assert len(tomllib.loads(Path("runs/mine/ensemble.toml").read_text())["models"]) == 3
    assert "dev.csv" in Path("runs/mine/report.html").read_text(encoding="utf-8")
    done(recipe, overrides | {"ensemble.processes": 2})
    assert karum.Translator("runs/mine").card["training"]["processes"] == 2


def test_a_run_that_is_killed_at_random_ends_as_one_that_is_not(recipe):
    flags = ["--set", "training.steps=60", "--set", "training.checkpoints=20", "--set", "training.evaluations=0"]
    karum.run(recipe, "whole", corpus="whole.db", overrides=flags[1::2])
    random = Random(0)
    for step in ("import", "align", "train", "translate"):
        command = [sys.executable, "-m", "karum", "run", recipe, *flags]
        with subprocess.Popen(command, stderr=subprocess.PIPE, encoding="utf-8") as process:
            any(line.startswith(f"== {step}") for line in process.stderr)
            time.sleep(random.random() / 10)
            process.kill()
    run("run", recipe, *flags)
    (ours,), (whole,) = (list(Path(folder).glob("models/*/model.bin")) for folder in ("runs/mine", "whole"))
    assert ours.read_bytes() == whole.read_bytes() and exported() == exported(corpus="whole.db")
    assert read_csv("runs/mine/submission.csv") == read_csv("whole/submission.csv")


@pytest.mark.parametrize(
    ("setting", "message"),
    [
        ("mine.path=[]", r"did you mean mine\.paths"),
        ("mine.paths=['nowhere']", r"mine\.paths: there is no nowhere"),
        ("import.paths='tables'", r"import\.paths"),
        ("ensemble.utility=chfr", "no utility"),
        ("ensemble.also=['nothing']", "no model nothing"),
        ("ensemble.train=false", "must name a model"),
        ("translate.time_budget=soon", "soon"),
        ("score.files=['project/test.csv']", "no translation to score against"),
    ],
)
def test_a_fault_is_named_before_any_work(recipe, setting, message):
    with pytest.raises(karum.InputError, match=message):
        karum.run(recipe, overrides=[setting])
    assert not Path("karum.db").exists()


def test_a_folder_that_is_taken_or_at_work_is_refused(recipe):
    with pytest.raises(karum.InputError, match="not an empty folder"):
        karum.run(recipe, "project")
    with pytest.raises(karum.InputError, match="would use --llm"):
        karum.run(recipe, llm="any")
    Path("out").mkdir()
    with FileLock("out/run.lock"):
        assert "another run" in run("run", recipe, "--out", "out", code=2).stderr


def test_a_step_that_its_budget_cuts_short_is_not_done(recipe, llm):
    llm.script = lambda call: "No such tablet."
    overrides = {"ensemble.train": False, "ensemble.also": ["bundled"], "mine.llm": True}
    with pytest.raises(karum.KarumError, match="Run the command again"):
        done(recipe, overrides | {"llm.budget": 1}, llm="model")
    assert done(recipe, overrides, llm="model")[0] == "mine" and done(recipe, overrides, llm="model") == []


@pytest.mark.parametrize("name", SHIPPED)
def test_init_writes_the_recipe_that_it_extends_and_each_line_can_be_uncommented(name):
    karum.init(extends=name)
    assert load_members("recipe.toml") == load_members(name) and load_system("recipe.toml") == load_system(name)
    text = re.sub(r"^# (\w+ = )", r"\1", Path("recipe.toml").read_text(encoding="utf-8"), flags=re.MULTILINE)
    assert next(iter(load_members(recipe_file(text, "all.toml")).values())) == next(iter(load_members(name).values()))
    with pytest.raises(karum.InputError, match="already exists"):
        karum.init()


def test_doctor_says_what_is_here_and_keeps_secrets(monkeypatch):
    monkeypatch.setenv("OPENAI_BASE_URL", "http://me:secret@127.0.0.1:9/v1")
    lines = run("doctor").stdout
    assert re.search(r"ok +train extra", lines) and re.search("absent +corpus +.*karum import", lines)
    assert "127.0.0.1" in lines and "secret" not in lines and not list(Path().iterdir())
    Path("karum.db").write_text("This is no corpus at all.")
    assert re.search("FAULT +corpus", run("doctor", code=1).stdout)


@pytest.mark.parametrize(
    ("line", "words"),
    [("karum tra", "train train-ocr translate"), ("karum run --d", "--dry-run"), ("karum run la", "laptop large.toml")],
)
def test_bash_completes_commands_flags_and_recipes(line, words):
    Path("large.toml").touch()
    script = f"""eval "$(karum completion bash)"; COMP_LINE='{line}' COMP_POINT={len(line)} COMP_TYPE=9
        $(complete -p karum | sed -E 's/.*-F ([^ ]+).*/\\1/') karum; echo "${{COMPREPLY[@]}}" """
    path = os.pathsep.join([str(Path(sys.executable).parent), os.environ["PATH"]])
    shell = subprocess.run(["bash", "-c", script], env=os.environ | {"PATH": path}, capture_output=True, text=True)
    assert sorted(shell.stdout.split()) == words.split(), shell.stderr
