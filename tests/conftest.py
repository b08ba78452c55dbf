import csv
import io
import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest
from hypothesis import settings
from invented import TINY_RECIPE, invented_tablets
from servers import KEY, ScriptedLLM, serving

import karum

settings.register_profile("seeded", derandomize=True, deadline=None, database=None, max_examples=300)
settings.load_profile("seeded")
SLOW_FILES = ("real_data", "finetuning", "processes", "survival", "ocr_training", "run", "install", "llm_real_server")


def pytest_collection_modifyitems(items):
    """Slow files first, so that the test processes end together."""
    items.sort(key=lambda item: item.path.stem.removeprefix("test_") not in SLOW_FILES)


@pytest.fixture(autouse=True)
def _own_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for name in ("KARUM_CORPUS", "OPENAI_BASE_URL", "OPENAI_API_KEY"):
        monkeypatch.delenv(name, raising=False)
    monkeypatch.setenv("KARUM_CACHE", str(tmp_path.with_name(f"{tmp_path.name}-cache")))


@pytest.fixture(scope="session")
def data(request):
    """The folder that holds deep-past/ and eval/."""
    if not os.environ.get("KARUM_DATA"):
        (pytest.fail if os.environ.get("CI") else pytest.skip)("set KARUM_DATA to run the tests on real data")
    return request.config.invocation_params.dir / os.environ["KARUM_DATA"]


@pytest.fixture(scope="session")
def toy_corpus(tmp_path_factory):
    folder = tmp_path_factory.mktemp("toy")
    rows = [(number, *map(" ".join, zip(*tablet, strict=True))) for number, tablet in enumerate(invented_tablets(200))]
    table = write_csv(folder / "tablets.csv", ["id", "transliteration", "translation"], *rows)
    karum.import_files(table, corpus=folder / "karum.db")
    karum.align(folder / "karum.db")
    return folder / "karum.db"


@pytest.fixture(scope="session")
def toy_model(toy_corpus):
    recipe = toy_corpus.with_name("tiny.toml")
    recipe.write_text(TINY_RECIPE)
    karum.train(recipe, toy_corpus.with_name("model"), corpus=toy_corpus)
    return toy_corpus.with_name("model")


@pytest.fixture(scope="session")
def toy_data(toy_corpus):
    overrides = ["dataset.heldout_share=0.1", "dataset.weights={}"]
    karum.build("default", toy_corpus.with_name("dataset"), corpus=toy_corpus, overrides=overrides)
    return toy_corpus.with_name("dataset")


@pytest.fixture(scope="session")
def latex():
    if not shutil.which("pdflatex"):
        (pytest.fail if os.environ.get("CI") else pytest.skip)("install pdflatex to typeset test editions")


@pytest.fixture(scope="session")
def chromium():
    if not (path := shutil.which("chromium")):
        (pytest.fail if os.environ.get("CI") else pytest.skip)("install chromium to test pages in a browser")
    return path


@pytest.fixture
def llm(monkeypatch):
    """A scripted server, which `--llm` is pointed at."""
    with serving(scripted := ScriptedLLM()) as url:
        monkeypatch.setenv("OPENAI_BASE_URL", f"{url}/v1")
        monkeypatch.setenv("OPENAI_API_KEY", KEY)
        yield scripted


def run(*arguments, stdin="", code=0, **options):
    """Run the real command in a process of its own."""
    command = [sys.executable, "-m", "karum", *map(str, arguments)]
    result = subprocess.run(command, input=stdin, capture_output=True, encoding="utf-8", **options)
    assert "Traceback" not in result.stderr
    assert result.returncode == code, result.stderr
    return result


def write_csv(path, *rows):
    with Path(path).open("w", encoding="utf-8", newline="") as stream:
        csv.writer(stream).writerows(rows)
    return Path(path)


def parse_csv(text):
    return list(csv.DictReader(io.StringIO(text)))


def read_csv(path):
    return parse_csv(Path(path).read_text(encoding="utf-8-sig"))


def exported(**options):
    karum.export("exported.csv", **options)
    return read_csv("exported.csv")


@pytest.fixture(scope="session")
def byt5(tmp_path_factory):
    """A Hugging Face folder."""
    from pretrained import tiny_byt5

    return tiny_byt5(tmp_path_factory.mktemp("byt5") / "original")


@pytest.fixture(scope="session")
def converted_byt5(byt5):
    from pretrained import PREFIX

    karum.convert(byt5, byt5.with_name("converted"), prefix=PREFIX)
    return byt5.with_name("converted")
