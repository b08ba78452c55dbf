"""The `align` step: by the aligner alone, or with an LLM."""

from contextlib import nullcontext
from dataclasses import replace

from karum.alignment.aligner import AlignmentReport, align_corpus, ask_for_breaks, jobs_in, run_jobs
from karum.alignment.keys import KeyScore, read_key, score_key
from karum.alignment.statistics import load_statistics
from karum.corpus.database import corpus_path
from karum.corpus.store import Corpus
from karum.corpus.words import WordData
from karum.errors import InputError
from karum.formats.files import DEFAULT_ENCODING, StrPath
from karum.llm.settings import LLM
from karum.pipeline.llms import client_for


def align(
    corpus: StrPath | None = None,
    *,
    statistics: StrPath | None = None,
    llm: LLM | str | None = None,
    only_unsure: bool = False,
    forget_llm: bool = False,
) -> AlignmentReport:
    """Cut each tablet into sentences and pair them with their translations, replacing the pairs that the corpus had.

    An `llm` is asked for the breaks: of every tablet, or with `only_unsure` of those that the aligner doubts. Those
    that pass stay through later alignments, until `forget_llm`.
    """
    _check(llm, only_unsure)
    known, breaks = load_statistics(statistics), {}
    with client_for(llm) as client, Corpus(corpus) as store:
        if client:  # It may take hours, in which others can write to the corpus.
            with store.snapshot():
                jobs = jobs_in(store)
            run_jobs(jobs, known)
            breaks = ask_for_breaks(jobs, known, WordData(store), client, only_unsure)
            if client.llm.dry_run:
                return AlignmentReport(0, 0, {}, {}, llm=client.usage)
            del jobs
        with store.transaction():
            if forget_llm:
                store.forget_breaks()
            if client:
                store.add_breaks(client.llm.model, breaks)
            return replace(align_corpus(store, known), llm=client.usage if client else None)


def score_alignment(
    key: StrPath,
    *,
    statistics: StrPath | None = None,
    encoding: str = DEFAULT_ENCODING,
    llm: LLM | str | None = None,
    only_unsure: bool = False,
    corpus: StrPath | None = None,
) -> KeyScore:
    """The key has a row for each sentence. The aligner gets each tablet's English sentences and its source unbroken.

    So does an `llm`, with the word data of the corpus if there is one.
    """
    _check(llm, only_unsure)
    editions, known = read_key(key, encoding), load_statistics(statistics)
    has_corpus = llm is not None and (corpus is not None or corpus_path().exists())
    with client_for(llm) as client, Corpus(corpus) if has_corpus else nullcontext() as store:
        return score_key(editions, known, WordData(store), client, only_unsure)


def _check(llm: LLM | str | None, only_unsure: bool) -> None:
    if only_unsure and llm is None:
        raise InputError("--only-unsure needs --llm")
