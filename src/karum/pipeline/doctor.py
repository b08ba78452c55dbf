"""`karum doctor`: what is here, and what to do about the rest. It changes and contacts nothing."""

import os
import platform
import shutil
import sqlite3
from collections.abc import Iterator
from contextlib import closing
from dataclasses import dataclass
from importlib.metadata import version
from pathlib import Path
from urllib.parse import urlsplit

import ctranslate2

from karum.cores import core_count
from karum.corpus import database
from karum.corpus.state import State
from karum.errors import KarumError
from karum.extras import EXTRAS, has_extra, how_to_install
from karum.formats.files import StrPath
from karum.pipeline.models import cache_folder
from karum.pipeline.translating import translate

OK, ABSENT, FAULT = "ok", "absent", "FAULT"
_KAGGLE_FILES = (
    *("train.csv", "test.csv", "published_texts.csv", "Sentences_Oare_FirstWord_LinNum.csv"),
    *("OA_Lexicon_eBL.csv", "eBL_Dictionary.csv"),
)
_LITTLE_SPACE = 10**9  # Bytes.


@dataclass(frozen=True, slots=True)
class Symptom:
    """`state` is `ok`, `absent` for what only some work needs, or `FAULT`."""

    subject: str
    state: str
    note: str

    def __str__(self) -> str:
        return f"{self.state:<7}{self.subject:<14}{self.note}"


def doctor(corpus: StrPath | None = None) -> list[Symptom]:
    about = (
        f"{version('karum')}, on Python {platform.python_version()} and {platform.system()}, with {core_count()} cores"
    )
    extras = (
        Symptom(f"{name} extra", OK, f"for {purpose}")
        if has_extra(name)
        else Symptom(f"{name} extra", ABSENT, f"for {purpose}: {how_to_install(name)}")
        for name, (purpose, _) in EXTRAS.items()
    )
    places = _corpus(database.corpus_path(corpus)), *_data(), _llm(), _cache()
    return [Symptom("karum", OK, about), _translator(), *extras, *_gpus(), *places]


def _translator() -> Symptom:
    try:
        return Symptom("translating", OK, f"2 ma-na KÙ.BABBAR gives '{translate('2 ma-na KÙ.BABBAR')}'")
    except (KarumError, OSError) as error:
        return Symptom("translating", FAULT, f"{error}. Install karum again.")


def _gpus() -> Iterator[Symptom]:
    if not (count := ctranslate2.get_cuda_device_count()):
        driver = "CUDA sees none, though NVIDIA's tools are here; try nvidia-smi" * bool(shutil.which("nvidia-smi"))
        yield Symptom("GPU", ABSENT, driver or "the bundled model and the laptop recipe need none; ByT5's recipes do")
        return
    yield Symptom("GPU", OK, f"{count} for translating")
    if has_extra("train"):
        from karum.training.devices import best_device, device_name, memory_size

        if (device := best_device()).type == "cuda":
            yield Symptom("GPU", OK, f"{device_name(device)}, with {memory_size(device) / 1e9:.0f} GB, for training")
        else:
            yield Symptom(
                "GPU", FAULT, f"torch {version('torch')} can't use it; install a build of torch for your CUDA"
            )


def _corpus(path: Path) -> Symptom:
    if not path.exists():
        return Symptom("corpus", ABSENT, f"no {path}; `karum import` makes one, for parallels, search and training")
    try:
        with closing(database.connect(path, create=False)) as db:  # Opening it as a corpus would migrate it.
            if (verdict := db.execute("PRAGMA quick_check(1)").fetchone()[0]) != "ok":
                return Symptom("corpus", FAULT, f"{path} is damaged: {' '.join(verdict.split())}. Restore a copy.")
            if (format := database.format_of(db)) < database.CORPUS_FORMAT:
                return Symptom("corpus", OK, f"{path} has format {format}, and is migrated when it is next opened")
            tablets = database.scalar(db, "SELECT count(DISTINCT tablet) FROM identities")
            advice = "; `karum align` cuts them into sentences" * (not State.ALIGNED.get(db))
            return Symptom("corpus", OK, f"{path} holds {tablets:,} tablets{advice}")
    except (KarumError, sqlite3.Error) as error:
        return Symptom("corpus", FAULT, str(error))


def _data() -> Iterator[Symptom]:
    """Where the shipped recipes look."""
    if missing := [name for name in _KAGGLE_FILES if not Path("deep-past", name).is_file()]:
        lack = f"it lacks {', '.join(missing)}" if Path("deep-past").is_dir() else "not in this folder"
        yield Symptom("deep-past/", ABSENT, f"{lack}; download the Deep Past Challenge's data from Kaggle into it")
    else:
        yield Symptom("deep-past/", OK, "it has the Deep Past Challenge's files")
    if count := sum(each.suffix.lower() == ".pdf" for each in Path("editions").rglob("*")):
        yield Symptom("editions/", OK, f"it has {count:,} PDF{'s' * (count > 1)}")
    else:
        yield Symptom("editions/", ABSENT, "no PDFs; put editions there for the shipped recipes to mine")


def _llm() -> Symptom:
    if not (url := os.environ.get("OPENAI_BASE_URL")):
        return Symptom("LLM", ABSENT, "only --llm needs one: set OPENAI_BASE_URL, and OPENAI_API_KEY if it wants a key")
    try:
        server = urlsplit(url).hostname  # The rest may hold a password.
    except ValueError:
        server = None
    key = "a key" if os.environ.get("OPENAI_API_KEY") else "no key"
    return (
        Symptom("LLM", OK, f"{server}, with {key}; not tried")
        if server
        else Symptom("LLM", FAULT, "OPENAI_BASE_URL is no URL")
    )


def _cache() -> Symptom:
    folder = cache_folder("").absolute()
    nearest = next(each for each in (folder, *folder.parents) if os.path.exists(each))  # noqa: PTH110 - it can't raise.
    if not (nearest.is_dir() and os.access(nearest, os.W_OK)):
        return Symptom("cache", FAULT, f"{folder} can't be written; name another folder in KARUM_CACHE")
    free = shutil.disk_usage(nearest).free
    advice = "; free some, or name another folder in KARUM_CACHE" * (free < _LITTLE_SPACE)
    return Symptom("cache", FAULT if advice else OK, f"{folder}, with {free / 1e9:.1f} GB free{advice}")
