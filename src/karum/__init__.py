"""Translate Old Assyrian transliterations into English, and build the corpora and models that do it."""

from importlib import import_module
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from karum.alignment.aligner import learn_statistics as learn_statistics
    from karum.corpus.exporting import export as export
    from karum.corpus.importing import import_files as import_files
    from karum.corpus.store import Corpus as Corpus
    from karum.errors import InputError as InputError
    from karum.errors import KarumError as KarumError
    from karum.evaluation.analysis import analyze_files as analyze_files
    from karum.evaluation.files import score_files as score_files
    from karum.evaluation.metrics import score as score
    from karum.formats.lines import normalize_file as normalize_file
    from karum.formats.rule_files import load_rules as load_rules
    from karum.llm.prompting import save_prompts as save_prompts
    from karum.llm.settings import LLM as LLM
    from karum.notation import normalize as normalize
    from karum.pipeline.aligning import align as align
    from karum.pipeline.aligning import score_alignment as score_alignment
    from karum.pipeline.auditing import audit as audit
    from karum.pipeline.building import build as build
    from karum.pipeline.checking import check as check
    from karum.pipeline.checking import check_file as check_file
    from karum.pipeline.checking import learn_vocabulary as learn_vocabulary
    from karum.pipeline.doctor import doctor as doctor
    from karum.pipeline.enriching import export_words as export_words
    from karum.pipeline.enriching import fetch_oare as fetch_oare
    from karum.pipeline.enriching import import_oare as import_oare
    from karum.pipeline.enriching import make_labels as make_labels
    from karum.pipeline.enriching import make_versions as make_versions
    from karum.pipeline.mining import mine as mine
    from karum.pipeline.models import convert as convert
    from karum.pipeline.ocr import ocr_files as ocr_files
    from karum.pipeline.ocr import read_print as read_print
    from karum.pipeline.ocr import train_ocr as train_ocr
    from karum.pipeline.shelves import triage as triage
    from karum.pipeline.system.running import run as run
    from karum.pipeline.system.template import init as init
    from karum.pipeline.training import estimate_training as estimate_training
    from karum.pipeline.training import train as train
    from karum.pipeline.translating import Translator as Translator
    from karum.pipeline.translating import translate as translate
    from karum.pipeline.translating import translate_file as translate_file
    from karum.translation.members import Model as Model
    from karum.translation.pools import select_file as select_file
    from karum.translation.selection import select as select
    from karum.web.server import serve as serve
    from karum.workbench.bench import Workbench as Workbench

# Each name is imported on first use, so that a command loads only what it needs.
_MODULES = {
    "Corpus": "corpus.store",
    "InputError": "errors",
    "KarumError": "errors",
    "LLM": "llm.settings",
    "Model": "translation.members",
    "Translator": "pipeline.translating",
    "Workbench": "workbench.bench",
    "align": "pipeline.aligning",
    "analyze_files": "evaluation.analysis",
    "audit": "pipeline.auditing",
    "build": "pipeline.building",
    "check": "pipeline.checking",
    "check_file": "pipeline.checking",
    "convert": "pipeline.models",
    "doctor": "pipeline.doctor",
    "estimate_training": "pipeline.training",
    "export": "corpus.exporting",
    "export_words": "pipeline.enriching",
    "fetch_oare": "pipeline.enriching",
    "import_files": "corpus.importing",
    "import_oare": "pipeline.enriching",
    "init": "pipeline.system.template",
    "learn_statistics": "alignment.aligner",
    "learn_vocabulary": "pipeline.checking",
    "load_rules": "formats.rule_files",
    "make_labels": "pipeline.enriching",
    "make_versions": "pipeline.enriching",
    "mine": "pipeline.mining",
    "normalize": "notation",
    "normalize_file": "formats.lines",
    "ocr_files": "pipeline.ocr",
    "read_print": "pipeline.ocr",
    "run": "pipeline.system.running",
    "save_prompts": "llm.prompting",
    "score": "evaluation.metrics",
    "score_alignment": "pipeline.aligning",
    "score_files": "evaluation.files",
    "select": "translation.selection",
    "select_file": "translation.pools",
    "serve": "web.server",
    "train": "pipeline.training",
    "train_ocr": "pipeline.ocr",
    "translate": "pipeline.translating",
    "translate_file": "pipeline.translating",
    "triage": "pipeline.shelves",
}
__all__ = list(_MODULES)

if not TYPE_CHECKING:

    def __getattr__(name: str) -> object:
        if name not in _MODULES:
            raise AttributeError(f"module 'karum' has no attribute {name!r}")
        return getattr(import_module(f"karum.{_MODULES[name]}"), name)

    def __dir__() -> list[str]:
        return __all__
