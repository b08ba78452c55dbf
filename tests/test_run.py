"""`karum run`, and the commands that help to set it up."""

import os
import re
import shutil
import sqlite3
import subprocess
import sys
import tomllib
from contextlib import chdir, closing
from pathlib import Path
from random import Random

import pytest
from conftest import exported, read_csv, write_csv
from drawing import plain_tablets, side_by_side
from filelock import FileLock
from invented import LETTER, LETTER_ENGLISH, TINY_RECIPE, invented_tablets
from processes import Command
from runs import recipe_file
from servers import Raw

import karum
from karum.pipeline.recipe import SHIPPED, load_members, load_system
from karum.pipeline.system import answering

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
BARE = "KIŠIB ku-li-a DUMU e-lá-ma"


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


@pytest.fixture
def untrained(toy_model):
    return {"ensemble.train": False, "ensemble.also": [str(toy_model)]}


@pytest.fixture
def small(recipe):
    """For runs whose models need not learn anything."""
    write_csv("project/tables/a.csv", HEADER, *rows_of(invented_tablets(20, seed=1), "t"))
    return recipe


def plan(recipe, overrides=(), **options):
    steps = karum.run(recipe, overrides=QUICK | dict(overrides), dry_run=True, **options).steps
    return {each.name: each.status for each in steps}


def tablets(**options):
    return {row["text_id"] for row in exported(**options)}


def labelled(**options):
    return [row["text_id"] for row in exported(**options) if "[author machine]" in row["origin"]]


def done(recipe, overrides=(), **options):
    result = karum.run(recipe, overrides=QUICK | dict(overrides), **options)
    return [each.name for each in result.steps if each.status in ("done", "to do")]


def files_here():
    return {path: path.stat().st_mtime_ns for path in Path().rglob("*") if path.is_file()}


def test_from_files_and_a_shelf_to_a_submission_and_a_report(recipe):
    before = files_here()
    assert "to do" in Command("run", recipe, "--dry-run").end() and files_here() == before
    messages = Command("run", recipe).end()
    assert "The report is runs/mine/report.html" in messages and ":\n" not in messages
    assert read_csv("runs/mine/submission.csv") == [{"id": "7", "translation": "Seal of Kuliya son of Elamma."}]
    assert karum.translate("KIŠIB ku-li-a DUMU e-lá-ma", "runs/mine") == "Seal of Kuliya son of Elamma."
    report = Path("runs/mine/report.html").read_text(encoding="utf-8")
    assert float(re.search(r"heldout\.csv</td><td.*?<b>(.+?)<", report)[1]) > 80 and "Found 2 tablets" in report
    assert all(Path("runs/mine", link).is_file() for link in re.findall('href="(.+?)"', report))
    assert {each.status for each in karum.run(recipe).steps} == {"kept"}


@pytest.mark.usefixtures("small")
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
    planned = plan(recipe, {"dataset.max_words": 110, "ensemble.beams": 2})
    assert [planned[name] for name in ("import", "mine", "train", "translate")] == ["kept", "to do", "maybe", "to do"]
    mining = karum.run(recipe, overrides=QUICK).steps[1]
    assert "3 pages (2 from the cache)" in mining.note and "Kt 88/k 5" in [row["label"] for row in exported()]

    karum.Workbench().correct("IGI ku-li-a", "Before Kuliya.")
    assert done(recipe)[:3] == ["align", "build", "train"]
    Path("karum.db").unlink()
    assert done(recipe)[:3] == ["import", "mine", "align"]


def test_what_leaves_the_recipe_leaves_the_corpus_and_the_users_own_stays(small, untrained):
    karum.import_files(write_csv("project/tables/own.csv", HEADER, ["own", "IGI bu-za-zu", "Before Buzāzu."]))
    shutil.copy("project/tables/a.csv", "project/tables/b.csv")
    done(small, untrained)
    at_first, untrained["mine.paths"] = tablets(), []
    for name in ("a.csv", "own.csv"):
        Path("project/tables", name).unlink()
    assert done(small, untrained) == ["withdraw", "import", "align"]
    assert tablets() == {each for each in at_first if not each.startswith("Kt")} != at_first
    write_csv("project/tables/b.csv", HEADER, ["t1", "a-dí-in", "I gave."])
    done(small, untrained)
    assert tablets() == {"own", "t1"} and done(small, untrained) == []


def test_an_emptied_folder_or_a_spoilt_file_withdraws_nothing(small, untrained):
    done(small, untrained)
    before = exported()
    Path("project/my shelf é/a.pdf").rename("a.pdf")
    with pytest.raises(karum.InputError, match="Is it mounted"):
        done(small, untrained)
    Path("project/my shelf é/a.pdf").write_bytes(b"%PDF-1.4")
    with pytest.raises(karum.InputError, match=r"a\.pdf: it is damaged"):
        done(small, untrained)
    Path("a.pdf").replace("project/my shelf é/a.pdf")
    with pytest.raises(karum.InputError, match="OPENAI_BASE_URL"):
        done(small, untrained | {"mine.llm": True}, llm="model")
    Path("project/tables/a.csv").write_bytes(b"\xff")
    with pytest.raises(karum.InputError, match=r"a\.csv .* with import\.encoding"):
        done(small, untrained)
    assert exported() == before


def test_a_file_stays_while_another_run_has_it_and_a_reviewed_tablet_stays_for_good(small, untrained):
    for out in ("first", "second"):
        done(small, untrained, out=out)
    before, without = tablets(), untrained | {"mine.paths": []}
    with karum.Corpus() as store, store.transaction():
        store.decisions.on_tablet(key := store.decisions.mined_tablets(0, 1)[1][0], "accept")
        reviewed = store.decisions.edition(key).text_id
    assert done(small, without, out="first")[0] == "withdraw" and tablets() == before
    done(small, without, out="second")
    assert [each for each in tablets() if each.startswith("Kt")] == [reviewed]


@pytest.mark.parametrize("move", [shutil.move, shutil.copytree])
def test_a_project_that_is_moved_redoes_nothing_and_still_owns_its_files(small, untrained, move):
    with chdir("project"):
        done("mine.toml", untrained)
    with chdir(move("project", "moved")):
        assert done("mine.toml", untrained) == ["withdraw"]
        write_csv("tables/a.csv", HEADER, ["t1", "a-dí-in", "I gave."])
        done("mine.toml", untrained | {"mine.paths": []})
        assert tablets() == {"t1"}


def test_labels_go_with_their_setting_and_outlast_a_change_elsewhere_in_their_file(small, untrained, toy_model):
    rows = [["x", BARE], ["y", "KIŠIB bu-za-zu DUMU ku-li-a"], ["z", "KIŠIB e-lá-ma DUMU bu-za-zu"]]
    write_csv("project/tables/bare.csv", HEADER[:2], *rows)
    untrained["mine.paths"] = []
    labelling = untrained | {"enrich.labels": str(toy_model)}
    done(small, labelling)
    assert labelled() == ["x", "y", "z"] and done(small, labelling) == []
    assert done(small, labelling | {"enrich.limit": 1}) == ["withdraw", "align", "enrich labels"]
    assert labelled() == ["x"]
    done(small, untrained)
    assert labelled() == []
    karum.make_labels(model=toy_model)  # The user's own.
    write_csv("project/tables/bare.csv", HEADER[:2], *rows[:2])
    done(small, untrained)
    assert labelled() == ["x", "y"]


def test_a_new_test_file_among_kaggles_changes_only_the_submission(small, untrained):
    columns = ["id", "text_id", "line_start", "line_end", "transliteration"]
    for number in (1, 2):
        test = write_csv("project/tables/test.csv", columns, [number, "x", 1, 2, BARE])
        steps = done(small, untrained | {"translate.test": str(test)})
    assert steps == ["translate"] and done(small, untrained | {"translate.test": ""}) == []


def test_a_step_that_stops_after_it_has_written_is_not_kept(small, untrained, monkeypatch):
    done(small, untrained)
    write = answering.write_drafts
    with monkeypatch.context() as patch, pytest.raises(SystemExit):
        patch.setattr(answering, "write_drafts", lambda *arguments: sys.exit(write(*arguments)))
        done(small, untrained | {"translate.test": "project/tables/a.csv"})
    assert "out of date" in Path("runs/mine/report.html").read_text(encoding="utf-8")
    assert done(small, untrained) == ["translate"] and len(read_csv("runs/mine/submission.csv")) == 1
    assert "out of date" not in Path("runs/mine/report.html").read_text(encoding="utf-8")
    assert not list(Path().rglob("*.edited-*"))


def test_an_output_that_is_edited_or_no_longer_made_is_neither_current_nor_lost(small, untrained):
    dev, out = write_csv("dev.csv", HEADER, [1, BARE, "Mine."]), Path("runs/mine")
    scored = untrained | {"score.files": str(dev)}
    done(small, scored)
    for name in ("submission.csv", "scores/dev.csv"):
        shutil.copy(dev, out / name)
    (out / "mined.html").unlink()
    assert plan(small, scored)["translate"] == "to do"
    assert done(small, scored) == ["mine", "translate", "translate dev.csv"] and (out / "mined.html").exists()
    assert done(small, untrained | {"translate.test": ""}) == []
    kept = {path.name: "Mine." in path.read_text(encoding="utf-8") for path in out.rglob("*.csv")}
    assert kept == {
        f"{name}.{mark}-1.csv": mark == "edited" for name in ("submission", "dev") for mark in ("edited", "old")
    }


def test_a_run_does_not_fall_back_on_the_corpus_of_another_working_folder(small, untrained):
    done(small, untrained := untrained | {"mine.paths": []})
    with chdir("project"):
        with pytest.raises(karum.InputError, match="was made from the corpus"):
            done("mine.toml", untrained, out="../runs/mine")
        assert done("mine.toml", untrained, out="../runs/mine", corpus="../karum.db") == []


def test_a_dry_run_migrates_nothing_and_an_aligned_corpus_is_left_as_it_is(toy_corpus):
    with closing(sqlite3.connect(shutil.copy(toy_corpus, "karum.db"))) as db, db:
        db.execute("UPDATE state SET value = '' WHERE key = 'derived with'")
    before = files_here()
    assert set(plan("smoke").values()) == {"to do"} and files_here() == before
    shutil.copy(toy_corpus, "karum.db")
    recipe = recipe_file(TINY_RECIPE)
    assert karum.run(recipe, overrides=QUICK | {"dataset.heldout_share": 0}).steps[0].note.endswith("aligned already.")


def test_a_tablet_to_be_scored_is_kept_out_even_if_only_its_label_gives_it_away(small):
    columns = ["label", *HEADER[1:]]
    write_csv("project/tables/b.csv", columns, ["Kt 88/k 5", LETTER, LETTER_ENGLISH])
    dev = write_csv("dev.csv", columns, ["Kt 88/k 005", "lu-qú-tám a-ṣé-er a-bi4-a ú-šé-ri-ib", "I brought the goods."])
    done(small, {"score.files": [str(dev)], "mine.paths": []})
    kept = "".join(path.read_text(encoding="utf-8") for path in Path("runs/mine").glob("datasets/*/*.jsonl"))
    assert "Seal of" in kept and "kutānu" not in kept
    # The model rests on the dataset, and not on what it is scored against.
    settings = {"score.files": [str(dev)], "mine.paths": []}
    dev.write_text(dev.read_text(encoding="utf-8").replace("goods", "wares"), encoding="utf-8")
    assert done(small, settings) == ["build", "translate dev.csv", "score dev.csv"]

    next(Path("runs/mine").glob("models/*/model.bin")).write_bytes(b"")
    assert plan(small, settings)["train"] == "to do"
    with pytest.raises(karum.InputError, match=r"is damaged\. Move or remove it"):
        done(small, settings)
    shutil.rmtree("runs/mine/models")
    for path in Path("runs/mine").glob("datasets/*/train.jsonl"):
        path.write_bytes(path.read_bytes().replace(b"Seal", b"Ring"))
    with pytest.raises(karum.InputError, match="not as it was built"):
        done(small, settings)


@pytest.mark.usefixtures("small")
def test_folds_in_two_processes_and_a_finished_model_are_scored_on_a_table_that_none_has_seen(recipe):
    test = rows_of(invented_tablets(20, seed=1), "t")[5]
    overrides = {"score.files": [str(write_csv("dev.csv", HEADER, test))], "ensemble.also": ["bundled"]}
    assert done(recipe, overrides | {"ensemble.folds": 2})[3:7] == [
        f"{step} fold-{fold}" for step in ("build", "train") for fold in (1, 2)
    ]
    assert len(tomllib.loads(Path("runs/mine/ensemble.toml").read_text())["models"]) == 3
    assert "dev.csv" in Path("runs/mine/report.html").read_text(encoding="utf-8")
    done(recipe, overrides | {"ensemble.processes": 2})
    assert karum.Translator("runs/mine").card["training"]["processes"] == 2


@pytest.mark.usefixtures("small")
def test_a_run_that_is_killed_at_random_ends_as_one_that_is_not(recipe):
    flags = ["--set", "training.steps=60", "--set", "training.checkpoints=20", "--set", "training.evaluations=0"]
    karum.run(recipe, "whole", corpus="whole.db", overrides=flags[1::2])
    random = Random(0)
    for step in ("import", "align", "train", "translate"):
        command = Command("run", recipe, *flags)
        command.kill(lambda: f"== {step}" in command.messages, random.random() / 10)  # noqa: B023
    Command("run", recipe, *flags).end()
    assert not list(Path().rglob(".*.tmp"))
    (ours,), (whole,) = (list(Path(folder).glob("models/*/model.bin")) for folder in ("runs/mine", "whole"))
    assert ours.read_bytes() == whole.read_bytes() and exported() == exported(corpus="whole.db")
    assert read_csv("runs/mine/submission.csv") == read_csv("whole/submission.csv")


@pytest.mark.parametrize(
    ("setting", "message"),
    [
        ("mine.path=[]", r"did you mean mine\.paths"),
        ("mine.paths=['nowhere']", r"mine\.paths: there is no nowhere"),
        ("import.paths=3", r"import\.paths"),
        ("score.files=~/nowhere.csv", "there is no /.*nowhere"),
        ("mine.fonts=project/test.csv", r"test\.csv"),
        ("mine.ocr=project/tables", "project/tables"),
        ("ensemble.utility=chfr", "no utility"),
        ("ensemble.also=['nothing']", "no model nothing"),
        ("ensemble.also=['project/tables']", "is not a karum model"),
        ("enrich.labels=.", "where the run writes"),
        ("model.start_from=nothing", "no such folder"),
        ("ensemble.train=false", "must name a model"),
        ("translate.time_budget=soon", "soon"),
        ("score.files=['project/test.csv']", "no translation to score against"),
    ],
)
def test_a_fault_is_named_before_any_work(recipe, setting, message):
    for dry_run in (True, False):
        with pytest.raises(karum.InputError, match=message):
            karum.run(recipe, overrides=[setting], dry_run=dry_run)
    assert not Path("karum.db").exists()


def test_a_folder_that_is_taken_or_at_work_is_refused(recipe):
    with pytest.raises(karum.InputError, match="not an empty folder"):
        karum.run(recipe, "project")
    with pytest.raises(karum.InputError, match="would use --llm"):
        karum.run(recipe, llm="any")
    Path("out").mkdir()
    with FileLock("out/run.lock"):
        assert "another run" in Command("run", recipe, "--out", "out").end(2)


def test_a_step_that_its_budget_or_an_outage_cuts_short_is_not_done(recipe, untrained, llm):
    llm.script = lambda call: "No such tablet."
    overrides = untrained | {"mine.llm": True}
    with pytest.raises(karum.KarumError, match="Run the command again"):
        done(recipe, overrides | {"llm.budget": 1}, llm="model")
    llm.script = lambda call: Raw(503) if len(llm.calls) > 1 else "No such tablet."
    with pytest.raises(karum.KarumError, match="out of service"):
        done(recipe, overrides | {"llm.retries": 0, "llm.concurrency": 1}, llm="model")
    llm.script = lambda call: "No such tablet."
    assert done(recipe, overrides, llm="model")[0] == "mine" and done(recipe, overrides, llm="model") == []
    with pytest.raises(karum.InputError, match="was made with --llm model"):
        done(recipe, overrides)
    assert done(recipe, untrained)[:3] == ["withdraw", "import", "mine"]


@pytest.mark.parametrize("name", SHIPPED)
def test_init_writes_the_recipe_that_it_extends_and_each_line_can_be_uncommented(name):
    karum.init(extends=name)
    assert load_members("recipe.toml") == load_members(name) and load_system("recipe.toml") == load_system(name)
    text = re.sub(r"^# (\w+ = )", r"\1", Path("recipe.toml").read_text(encoding="utf-8"), flags=re.MULTILINE)
    assert next(iter(load_members(recipe_file(text, "all.toml")).values())) == next(iter(load_members(name).values()))
    with pytest.raises(karum.InputError, match="already exists"):
        karum.init()
    with pytest.raises(karum.InputError, match="would take the shipped recipe"):
        karum.init(name)


def test_doctor_says_what_is_here_and_keeps_secrets(monkeypatch):
    monkeypatch.setenv("OPENAI_BASE_URL", "http://me:secret@127.0.0.1:9/v1")
    lines = Command("doctor").end()
    assert re.search(r"ok +train extra", lines) and re.search("absent +corpus +.*karum import", lines)
    assert "127.0.0.1" in lines and "secret" not in lines and not list(Path().iterdir())
    Path("karum.db").write_text("This is no corpus at all.")
    assert re.search("FAULT +corpus", Command("doctor").end(1))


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
