"""Beam search with CTranslate2, in batches of like lengths, on all cores."""

import os
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import lru_cache
from pathlib import Path

import ctranslate2
from sentencepiece import SentencePieceProcessor

from karum.errors import InputError
from karum.translation.card import TOKENIZER

_BATCH_TOKENS = 700
_END = "</s>"


@dataclass(frozen=True, slots=True)
class Candidate:
    text: str
    log_probability: float  # The mean for a token.
    finished: bool


class Decoder:
    def __init__(self, folder: Path, beams: int) -> None:
        self._beams = beams
        self._cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
        self._tokenizer = SentencePieceProcessor(model_proto=(folder / TOKENIZER).read_bytes())
        self.can_read = lru_cache(maxsize=1 << 16)(self._can_read)
        try:
            # A small model keeps cores busier with a batch each than with a share of one.
            self._engine = ctranslate2.Translator(
                str(folder), compute_type="auto", inter_threads=self._cores, intra_threads=1, max_queued_batches=-1
            )
        except (RuntimeError, ValueError) as error:
            raise InputError(f"the model {folder} is damaged: {error}") from None

    def _can_read(self, word: str) -> bool:
        return self._tokenizer.unk_id() not in self._tokenizer.encode(word)

    def decode(self, sources: Sequence[str]) -> Iterator[tuple[str, Iterator[Candidate]]]:
        """Each source with its beams, best first, as they get ready. No source is cut, and a cut beam says so."""
        pieces = self._tokenizer.encode(list(sources), out_type=str, num_threads=1)
        pending: list[tuple[int, ctranslate2.AsyncTranslationResult]] = []
        for batch in self._batches([len(each) for each in pieces]):
            results = self._engine.translate_batch(
                [pieces[index] for index in batch],
                asynchronous=True,
                beam_size=self._beams,
                num_hypotheses=self._beams,
                max_input_length=0,
                max_decoding_length=_longest_output(len(pieces[batch[0]])),
                disable_unk=True,
                return_scores=True,
                return_end_token=True,
            )
            pending += zip(batch, results, strict=True)
        for index, result in pending:
            yield sources[index], self._candidates(result.result(), len(pieces[index]))

    def _batches(self, lengths: Sequence[int]) -> list[list[int]]:
        budget = min(_BATCH_TOKENS, sum(lengths) / self._cores)
        batches: list[list[int]] = []
        for index in sorted(range(len(lengths)), key=lengths.__getitem__, reverse=True):
            if not batches or len(batches[-1]) * lengths[batches[-1][0]] >= budget:
                batches.append([])
            batches[-1].append(index)
        return batches

    def _candidates(self, result: ctranslate2.TranslationResult, source_length: int) -> Iterator[Candidate]:
        for pieces, score in zip(result.hypotheses, result.scores, strict=True):
            finished = pieces[-1] == _END and len(pieces) <= _longest_output(source_length)
            yield Candidate(self._tokenizer.decode_pieces(pieces), score, finished)


def _longest_output(source_length: int) -> int:
    """Only a model that is repeating itself gets this far."""
    return 3 * source_length + 24
