"""The `enrich` steps: word data, English versions and pseudo-labels."""

import logging
from collections import Counter
from collections.abc import Sequence
from contextlib import closing
from dataclasses import dataclass, field, replace
from itertools import islice
from os import PathLike
from pathlib import Path

from karum.corpus.store import Corpus
from karum.corpus.words import WordData
from karum.datasets.dataset import Example
from karum.datasets.holdout import TestTexts, read_test_texts
from karum.datasets.selection import NEVER_REFERENCES, NothingToTake, select_dataset
from karum.enrichment.fetching import Fetcher
from karum.enrichment.labels import drafted_labels, label_orders, label_questions, sifted_labels
from karum.enrichment.oare import OareReport, fetch_parses, import_parses
from karum.enrichment.renderings import Order
from karum.enrichment.versions import version_orders, version_question
from karum.enrichment.word_table import COLUMNS, word_rows
from karum.errors import InputError
from karum.formats.files import DEFAULT_ENCODING, StrPath, refuse_to_overwrite
from karum.formats.writers import output_format, write_records
from karum.llm.client import Client
from karum.llm.settings import LLM
from karum.llm.usage import Usage
from karum.pipeline.building import aligned_corpus
from karum.pipeline.llms import client_for
from karum.pipeline.models import cache_folder
from karum.pipeline.recipe import Recipe, RecipeLike, load_recipe
from karum.pipeline.translating import Translator
from karum.progress import progress_bar

log = logging.getLogger(__name__)
OARE_URL = "https://oare.byu.edu/api/v2"
_MOST_VERSIONS = 20


@dataclass(frozen=True, slots=True)
class EnrichmentReport:
    """`wanted` counts the editions that were to be made, and `editions` those that are new in the corpus.

    `left_out` counts the sentences whose labels were dropped, by reason.
    """

    what: str
    wanted: int
    editions: int
    sentences: int
    left_out: dict[str, int] = field(default_factory=dict)
    llm: Usage | None = None

    def __str__(self) -> str:
        if not self.wanted:
            return f"No tablet needs {self.what}. What a model has made already, it makes again only with --redo."
        if self.llm and self.llm.llm.dry_run:
            return str(self.llm)
        reasons = "".join(f"\n  {count:>6,}  {reason}" for reason, count in self.left_out.items())
        return (
            f"Added {self.editions:,} of {self.wanted:,} {self.what}, marked as a machine's; "
            f"{self.sentences:,} sentences passed."
            + (reasons and f" Left out:{reasons}")
            + f"\n{self.llm}" * bool(self.llm)
        )


def export_words(out: StrPath, *, corpus: StrPath | None = None, format: str | None = None) -> None:
    """Write a row for each word of each tablet, with its lemma, part of speech and senses. `-` is stdout."""
    format = output_format(format, out, "csv")
    with Corpus(corpus) as store:
        refuse_to_overwrite(out, store.path)
        if not any(store.lexicon()):
            log.warning("the corpus has no lexicon; import the Kaggle folder's lexicon and dictionary")
        write_records(word_rows(store), COLUMNS, format, out)


def fetch_oare(
    corpus: StrPath | None = None,
    *,
    url: str = OARE_URL,
    delay: float = 1.0,
    limit: int | None = None,
    refresh: bool = False,
) -> OareReport:
    """Fetch OARE's word data for the tablets that have its ids: at most `limit`, with `delay` seconds between them."""
    _check_limit(limit)
    if not 0 <= delay <= 3600:
        raise InputError(f"--delay must be from 0 to 3,600 seconds, not {delay}")
    with Corpus(corpus) as store, closing(Fetcher(url, cache_folder("oare"), delay, refresh)) as fetcher:
        return fetch_parses(store, fetcher, refresh, limit)


def import_oare(*paths: StrPath, corpus: StrPath | None = None, encoding: str = DEFAULT_ENCODING) -> OareReport:
    """Add the word data in saved replies of OARE's, or folders of them. If one can't be read, nothing is added."""
    with Corpus(corpus) as store:
        return import_parses(store, paths, encoding)


def make_versions(
    llm: LLM | str, *, corpus: StrPath | None = None, versions: int = 3, limit: int | None = None, redo: bool = False
) -> EnrichmentReport:
    """Bring the Turkish, German and French translations of at most `limit` tablets into English, `versions` times."""
    _check_limit(limit)
    if not 1 <= versions <= _MOST_VERSIONS:
        raise InputError(f"--versions must be from 1 to {_MOST_VERSIONS}, not {versions}")
    with client_for(llm) as client:
        with aligned_corpus(corpus) as store:
            orders, data = list(version_orders(store, versions, client.llm.model, redo)), WordData(store)
            tablets = set(islice(dict.fromkeys(each.reading.text_id for each in orders), limit))
            orders = [each for each in orders if each.reading.text_id in tablets]
            questions = [version_question(each, data) for each in orders]
        results = [each.result for each in client.ask("Asking for English versions", questions)]
        return _llm_report("English versions", orders, results, client, corpus)


def make_labels(
    *,
    llm: LLM | str | None = None,
    model: StrPath | Sequence[StrPath] | None = None,
    corpus: StrPath | None = None,
    recipe: RecipeLike = "default",
    holdout: Sequence[StrPath] = (),
    limit: int | None = None,
    redo: bool = False,
) -> EnrichmentReport:
    """Translate at most `limit` untranslated tablets: by an `llm`, by karum models, or else by the bundled one.

    An LLM's parallels are the pairs that `recipe` trains on, less what overlaps the `holdout` files, so that no
    test sentence reaches a label.
    """
    _check_limit(limit)
    if llm is None:
        return _drafted([model] if isinstance(model, str | PathLike) else list(model or ()), corpus, limit, redo)
    if model:
        raise InputError("give --llm or --model, not both")
    settings, tests = load_recipe(recipe), read_test_texts(holdout, DEFAULT_ENCODING) if holdout else None
    with client_for(llm) as client:
        with aligned_corpus(corpus) as store:
            orders = list(islice(label_orders(store, client.llm.model, redo), limit))
            questions = list(
                label_questions(orders, WordData(store), _examples(store, settings, tests) if orders else ())
            )
        answers, faults = client.ask("Asking for pseudo-labels", questions), Counter[str]()
        results = [
            each.result and sifted_labels(order, each.result, faults)
            for order, each in zip(orders, answers, strict=True)
        ]
        report = _llm_report("pseudo-labels", orders, results, client, corpus)
    return replace(report, left_out=dict(faults.most_common()))


def _examples(store: Corpus, recipe: Recipe, tests: TestTexts | None) -> list[Example]:
    try:
        return [
            each for each in select_dataset(store, recipe.dataset, tests).train if each.kind not in NEVER_REFERENCES
        ]
    except NothingToTake:
        log.info("The corpus has no translated parallels to show.")
        return []


def _drafted(models: Sequence[StrPath], corpus: StrPath | None, limit: int | None, redo: bool) -> EnrichmentReport:
    translator = Translator(models or None)
    name = "+".join(Path(each).name or str(each) for each in models) or "bundled"
    with aligned_corpus(corpus) as store:
        orders = list(islice(label_orders(store, name, redo), limit))
    faults, results = Counter[str](), list[list[str] | None]()
    with progress_bar("Making pseudo-labels", len(orders)) as advance:
        for texts in drafted_labels(orders, translator, faults):
            results.append(texts)
            advance()
    return EnrichmentReport(
        "pseudo-labels", len(orders), *_stored(orders, results, name, corpus), dict(faults.most_common())
    )


def _llm_report(
    what: str, orders: Sequence[Order], results: Sequence[list[str] | None], client: Client, corpus: StrPath | None
) -> EnrichmentReport:
    counts = (0, 0) if client.llm.dry_run else _stored(orders, results, client.llm.model, corpus)
    return EnrichmentReport(what, len(orders), *counts, llm=client.usage)


def _stored(
    orders: Sequence[Order], results: Sequence[list[str] | None], model: str, corpus: StrPath | None
) -> tuple[int, int]:
    """How many editions are new, and how many sentences have English."""
    editions = [
        order.edition(texts, model) for order, texts in zip(orders, results, strict=True) if texts and any(texts)
    ]
    with Corpus(corpus) as store, store.transaction():
        return store.add_renderings(editions), sum(bool(each.translation) for one in editions for each in one.passages)


def _check_limit(limit: int | None) -> None:
    if limit is not None and limit < 1:
        raise InputError(f"--limit must be at least 1, not {limit}")
