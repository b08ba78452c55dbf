"""Beam search and sampling with CTranslate2, in batches of like lengths, on all cores or on GPUs."""

import math
from collections import defaultdict, deque
from collections.abc import Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from typing import Any

import ctranslate2

from karum.cores import core_count
from karum.errors import InputError, KarumError
from karum.translation.members import Member
from karum.translation.selection import Candidate
from karum.translation.tokenizers import END

PRECISIONS = ("int8", "float32", "bfloat16", "float16")
_CPU_BATCH_TOKENS, _GPU_BATCH_TOKENS = 700, 4000
_SAMPLING = {"sampling_topk": 10, "sampling_temperature": 0.8}
_SHARPNESS = 0.25  # The power to which a beam's probability is raised.
_NO_CHANCE = -1e3
Decoded = dict[str, list[Candidate]]


@dataclass(frozen=True, slots=True)
class Place:
    """The GPUs that a model runs on; none for the CPU."""

    gpus: tuple[int, ...] = ()

    def compute_type(self, precision: str) -> str:
        """Never float16, in which T5's activations overflow, and never bfloat16 where there is none."""
        if precision == "int8":
            return "int8_float32"
        device = ("cuda", self.gpus[0]) if self.gpus else ("cpu",)
        return (
            "bfloat16"
            if precision != "float32" and "bfloat16" in ctranslate2.get_supported_compute_types(*device)
            else "float32"
        )


class Decoder:
    """A member with its weights loaded. They are freed with it."""

    def __init__(self, member: Member, place: Place, compute_type: str) -> None:
        self._member, self._place = member, place
        self._workers = len(place.gpus) or core_count()
        # Cores are kept busier by a batch each than by a share of one.
        where: dict[str, Any] = {"inter_threads": self._workers, "intra_threads": 1}
        if place.gpus:
            where = {"device": "cuda", "device_index": list(place.gpus)}
        try:
            # Loading sets its own thread's OpenMP count, which would leave the caller's PyTorch with one core.
            with ThreadPoolExecutor(1) as apart:
                self._engine = apart.submit(
                    ctranslate2.Translator,
                    str(member.folder),
                    compute_type=compute_type,
                    max_queued_batches=-1,
                    **where,
                ).result()
        except (RuntimeError, ValueError) as error:
            raise self._failure(error) from None

    def _failure(self, error: Exception) -> KarumError:
        if self._place.gpus:
            return KarumError(f"the model {self._member.name} can't run on the GPU: {error}. Try --device cpu.")
        return InputError(f"the model {self._member.name} is damaged: {error}")

    def decode(self, sources: Sequence[str]) -> Iterator[Decoded]:
        """Each batch's candidates, as it gets ready. No source is cut, and a candidate that was says so."""
        pieces = self._member.encode(sources)
        if unread := {
            source for source, each in zip(sources, pieces, strict=True) if len(each) > self._member.positions
        }:
            yield {source: [Candidate("", _NO_CHANCE, True, 1.0)] for source in unread}
            yield from self.decode([source for source in sources if source not in unread])
            return
        pending: deque[tuple[list[int], list[Any]]] = deque()

        def collect() -> Decoded:
            batch, searches = pending.popleft()
            return {
                sources[index]: [
                    each
                    for weigh, results in searches
                    for each in self._candidates(results[place].result(), len(pieces[index]), weigh)
                ]
                for place, index in enumerate(batch)
            }

        try:
            for batch in self._batches([len(each) for each in pieces]):
                pending.append((batch, list(self._start([pieces[index] for index in batch]))))
                if len(pending) >= 2 * self._workers:  # Enough to keep all at work, and few to sit out if stopped.
                    yield collect()
            while pending:
                yield collect()
        except RuntimeError as error:
            raise self._failure(error) from None

    def _start(self, batch: Sequence[list[str]]) -> Iterator[tuple[bool, Any]]:
        member = self._member
        searches = (
            (member.beams, True, {"beam_size": member.beams}),
            (member.samples, False, {"beam_size": 1, **_SAMPLING}),
        )
        for count, weigh, options in searches:
            if count:
                yield (
                    weigh,
                    self._engine.translate_batch(
                        batch,
                        asynchronous=True,
                        num_hypotheses=count,
                        max_input_length=0,
                        max_decoding_length=self._longest_output(len(batch[0])),
                        # With a penalty it stops once enough beams have ended, even if the best one has not.
                        length_penalty=0,
                        disable_unk=True,
                        return_scores=True,
                        return_end_token=True,
                        **options,
                    ),
                )

    def _batches(self, lengths: Sequence[int]) -> list[list[int]]:
        """Longest first, with equal work in each, and as many for each worker."""
        # A large model reads all its weights at each step, which only a large batch repays.
        budget = _GPU_BATCH_TOKENS if self._place.gpus else _CPU_BATCH_TOKENS * (3 if self._member.is_converted else 1)
        count = self._workers * math.ceil(sum(lengths) / budget / self._workers)
        share, done = sum(lengths) / max(1, count), 0
        batches: dict[int, list[int]] = defaultdict(list)
        for index in sorted(range(len(lengths)), key=lengths.__getitem__, reverse=True):
            batches[int((done + lengths[index] / 2) / share) if share else 0].append(index)
            done += lengths[index]
        return list(batches.values())

    def _candidates(
        self, result: ctranslate2.TranslationResult, source_length: int, weigh: bool
    ) -> Iterator[Candidate]:
        """Samples come as often as they are likely. Beams don't, so each is weighed by its probability."""
        # A score that is not a number comes of broken weights, whose output means nothing.
        means = [total / max(1, len(pieces)) for total, pieces in zip(result.scores, result.hypotheses, strict=True)]
        scores = [max(score, _NO_CHANCE) if score == score else _NO_CHANCE for score in means]
        sharpness = _SHARPNESS * len(result.hypotheses[0]) * weigh
        odds = [math.exp(max(-50, sharpness * (score - max(scores)))) for score in scores]
        for pieces, score, share in zip(result.hypotheses, scores, odds, strict=True):
            finished = pieces[-1:] == [END] and len(pieces) <= self._longest_output(source_length)
            text = self._member.tokenizer.decode(pieces) if score > _NO_CHANCE else ""
            yield Candidate(text, score, finished, len(odds) * share / sum(odds))

    def _longest_output(self, source_length: int) -> int:
        return min(self._member.max_tokens or 3 * source_length + 24, self._member.positions)
