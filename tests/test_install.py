"""Install the package as a newcomer would, outside the checkout. This needs pip's package index."""

import os
import shutil
import subprocess
import sys
import venv
from pathlib import Path

import pytest
import requests
from benches import served
from conftest import read_csv, write_csv

import karum

CHECKOUT = Path(__file__).parent.parent
SENTENCE = "2 ma-na KÙ.BABBAR a-dí-in"


def output(*command, code=0):
    result = subprocess.run(command, capture_output=True, encoding="utf-8")
    assert result.returncode == code, result.stderr
    return result.stderr if code else result.stdout


@pytest.fixture(scope="module")
def programs(tmp_path_factory):
    """The programs of a fresh environment that has karum's wheel and no extra, installed as it is offline."""
    folder = tmp_path_factory.mktemp("fresh")
    output(sys.executable, "-m", "pip", "wheel", "--wheel-dir", folder, CHECKOUT)
    venv.create(folder / "venv", with_pip=True)
    programs = folder / "venv" / ("Scripts" if os.name == "nt" else "bin")
    output(programs / "pip", "install", "--no-compile", "--no-index", "--find-links", folder, "karum")
    return programs


def test_the_wheel_translates_without_torch(programs):
    assert "torch" not in output(programs / "pip", "freeze")
    assert output(programs / "karum", "translate", "--text", SENTENCE).strip() == karum.translate(SENTENCE)


def test_the_wheel_serves_the_workbench_with_its_fonts(programs):
    with served(python=programs / "python") as url:
        assert all(requests.get(url + path).ok for path in ("", "app.js", "type/serif-italic.woff2"))
        assert requests.post(f"{url}api/export", json={"text": SENTENCE, "format": "html"}).ok


def test_a_saved_model_gives_the_same_output_in_a_fresh_environment(programs, toy_model):
    english = output(
        programs / "karum", "translate", "--text", SENTENCE, "--model", shutil.copytree(toy_model, "moved")
    )
    assert english.strip() == karum.translate(SENTENCE, toy_model)


def test_a_converted_ensemble_makes_a_submission_without_torch(programs, converted_byt5, byt5):
    shutil.copytree(converted_byt5, "kit/large")
    Path("kit/ensemble.toml").write_text('[[models]]\nname = "large"\nweight = 9\n[[models]]\nname = "bundled"\n')
    command = [programs / "karum", "translate", write_csv("test.csv", ["id", "transliteration"], [7, "⅓ GÍN a-dí-in"])]
    output(*command, "--out", "submission.csv", "--model", "kit/ensemble.toml", "--time-budget", "1h")
    assert read_csv("submission.csv") == [{"id": "7", "translation": "I gave ⅓ shekel."}]
    assert "[train]" in output(*command, "--model", byt5, code=2)


def test_a_missing_extra_is_named_in_one_line(programs, toy_corpus):
    output(programs / "karum", "build", "smoke", "--out", "dataset", "--corpus", toy_corpus)
    (line,) = output(programs / "karum", "train", "smoke", "--out", "model", "--data", "dataset", code=2).splitlines()
    assert "[train]" in line
    (line,) = output(programs / "karum", "mine", "edition.pdf", code=2).splitlines()
    assert "[pdf]" in line
    (line,) = output(programs / "karum", "align", "--llm", "any", "--corpus", toy_corpus, code=2).splitlines()
    assert "[llm]" in line


def test_a_git_url_installs_too(programs):
    if not (shutil.which("git") and (CHECKOUT / ".git").exists()):
        (pytest.fail if os.environ.get("CI") else pytest.skip)("needs git and a git checkout")
    output(programs / "pip", "install", "--force-reinstall", "--no-deps", f"git+{CHECKOUT.as_uri()}")
    assert "2 minas" in output(programs / "karum", "translate", "--text", SENTENCE)
