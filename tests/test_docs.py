"""What the manual shows is run, on invented files under the names that it uses."""

import json
import os
import re
import runpy
import shlex
import shutil
import subprocess
import sys
import tomllib
from pathlib import Path

import pytest
from benches import served
from conftest import write_csv
from drawing import plain_tablets, side_by_side
from invented import LETTER, invented_tablets
from runs import flags

import karum
from karum.cli import commands
from karum.cli.parser import make_parser
from karum.pipeline.recipe import load_members, override_layers

CHECKOUT = Path(__file__).parent.parent
PAGES = {path.relative_to(CHECKOUT).as_posix(): path.read_text("utf-8") for path in CHECKOUT.glob("docs/*.md")}
PAGES = dict(sorted(PAGES.items())) | {"README.md": (CHECKOUT / "README.md").read_text("utf-8")}
REFERENCE = runpy.run_path(CHECKOUT / "scripts/reference.py")
SYNOPSIS = re.compile(r"\[[-A-Z]|(?<![\w$/])(?:FILE|DIR|PATH|RECIPE|HYP)\b")
# These are only parsed. The tests of installing, of processes and of real data do the like.
ELSEWHERE = re.compile(
    r"/kaggle/|src/karum|\$KARUM_DATA|pip |torchrun|scripts/test|train compact|^export |someone/|fetch_oare"
)


def blocks(text, language):
    return re.findall(rf"^```{language}\n(.*?)^```", text, re.MULTILINE | re.DOTALL)


def lines_of(text):
    joined = (re.sub(r"\\?\n +", " ", block) for block in blocks(text, "sh"))
    return [line for block in joined for line in block.splitlines()]


@pytest.fixture
def small(byt5, llm, monkeypatch):
    """The manual's files, and a tiny model with few steps in place of any recipe's own."""
    for folder in ("deep-past", "editions", "replies", "runs"):
        Path(folder).mkdir()
    header = ["text_id", "transliteration", "translation"]
    rows = [
        (number, *map(" ".join, zip(*each, strict=True))) for number, each in enumerate(invented_tablets(9, seed=1))
    ]
    write_csv("deep-past/train.csv", header, *rows[2:], ["u", "IGI e-lá-ma", ""])
    write_csv("key.csv", header, *((1, *sentence) for sentence in invented_tablets(1)[0]))
    for name in ("dev.csv", "my-translations.csv"):
        write_csv(name, header, *rows[:2])
    karum.import_files("deep-past")
    karum.export("my-tablets.xlsx")
    shutil.copy(write_csv("test.csv", ["id", "transliteration"], [1, "KIŠIB ku-li-a"]), "deep-past")
    shutil.copy(side_by_side("editions/a.pdf", plain_tablets(1)), "akt8.pdf")
    Path("shelf").symlink_to("editions")
    Path("tablets.txt").write_text(LETTER, encoding="utf-8")
    for name in ("tablets.atf", "cdli.atf"):
        Path(name).write_text("&P999002 = Example 2\n1. _igi_ ku-li-a\n", encoding="utf-8")
    llm.script = lambda call: "I can't say."

    def shrunk(function):
        def call(recipe, *others, overrides=(), **options):
            (first, *_) = load_members(recipe).values()
            given = flags(overrides)[1::2] if isinstance(overrides, dict) else list(overrides)
            tiny = {"training.steps": 2, "training.accumulation": 1, "training.batch_size": 2}
            tiny |= {"mine.workers": 1} | ({"model.pretrained": byt5} if first.model.pretrained else {})
            return function(recipe, *others, overrides=given + flags(tiny)[1::2], **options)

        return call

    for name in ("run", "train", "estimate_training"):
        monkeypatch.setattr(karum, name, shrunk(getattr(karum, name)), raising=False)


def arguments_of(line):
    words = shlex.split(line, comments=True)
    start = next((index for index, word in enumerate(words) if word in ("karum", "scripts/karum")), None)
    return None if start is None or words[0] == "pip" else vars(make_parser().parse_args(words[start + 1 :]))


@pytest.mark.parametrize("page", [name for name, text in PAGES.items() if lines_of(text)])
def test_its_commands(page, request):
    known = {each.prog: each for each in REFERENCE["commands"](make_parser())}
    for line in lines_of(PAGES[page]):
        if SYNOPSIS.search(line):
            command = next(each for name, each in known.items() if line.startswith(f"{name} "))
            assert set(re.findall(r"--[a-z-]+", line)) <= command._option_string_actions.keys(), line
        elif line.startswith(("curl", "eval")):
            run_in_a_shell(line)
        elif (arguments := arguments_of(line)) and not ELSEWHERE.search(line):
            request.getfixturevalue("small")
            if (run := arguments.pop("run")) is not commands.serve:  # It does not return, and has tests of its own.
                run(**arguments)


def run_in_a_shell(line):
    path = os.pathsep.join([str(Path(sys.executable).parent), os.environ["PATH"]])
    if line.startswith("curl"):
        with served() as url:
            output = subprocess.check_output(["bash", "-c", line.replace("http://127.0.0.1:8461/", url)])
        assert "error" not in json.loads(output)
    else:
        subprocess.run(["bash", "-ec", line], env=os.environ | {"PATH": path}, check=True)


@pytest.mark.parametrize("page", [name for name, text in PAGES.items() if blocks(text, "python")])
def test_its_python(page, small, llm, converted_byt5):
    for name in ("my-model", "runs/large"):
        Path(name).symlink_to(converted_byt5)
    reply = {"text": {"name": "Kt 94/k 1"}, "units": [], "discourseUnits": []}
    Path("replies/a.json").write_text(json.dumps(reply))
    for block in blocks(PAGES[page], "python"):
        code = "\n".join(line for line in block.splitlines() if not ELSEWHERE.search(line))
        exec(code.replace("http://127.0.0.1:8080/v1", os.environ["OPENAI_BASE_URL"]), {"karum": karum})


def test_its_toml_and_its_keys_are_sound():
    assert all(tomllib.loads(block) for text in PAGES.values() for block in blocks(text, "toml"))
    sections = "import|mine|align|enrich|llm|ensemble|translate|score|dataset|sampling|model|training"
    keys = re.findall(rf"`((?:{sections})\.(?!toml|json|bin)[a-z_0-9]+)`", "".join(PAGES.values()))
    assert len(keys) > 50 and override_layers(dict.fromkeys(keys))


def test_its_links_lead_somewhere_and_the_readme_lists_every_page():
    for name, text in PAGES.items():
        for file, anchor in re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)\)", text):
            target = (CHECKOUT / name).parent / file if file else CHECKOUT / name
            assert target.exists(), (name, file)
            headings = re.findall(r"^#+ (.+)", target.read_text("utf-8"), re.MULTILINE) if anchor else []
            slugs = [re.sub(r"[^\w -]", "", each.lower()).replace(" ", "-") for each in headings]
            assert not anchor or anchor in slugs, (name, file, anchor)
    assert [name for name in PAGES if name != "README.md" and f"({name})" not in PAGES["README.md"]] == []


def test_the_reference_is_that_of_the_commands():
    assert PAGES["docs/commands.md"] == "\n".join(REFERENCE["reference"]()) + "\n", "run scripts/reference.py"
