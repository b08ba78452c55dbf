"""Gather the candidates of several models, each loaded only while it decodes."""

import logging
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from functools import cached_property
from itertools import chain
from pathlib import Path
from queue import SimpleQueue
from threading import Event

import ctranslate2

from karum.errors import InputError
from karum.progress import progress_bar
from karum.translation.cache import CandidateCache
from karum.translation.deadline import Deadline
from karum.translation.decoding import PRECISIONS, Decoded, Decoder, Place
from karum.translation.members import Member
from karum.translation.selection import MAX_CANDIDATES, Candidate

log = logging.getLogger(__name__)
DEVICES = ("auto", "cpu", "cuda")
_WORTH_A_GPU = 50e6  # Bytes. A smaller model has finished before CUDA has started.


class Ensemble:
    def __init__(
        self, members: Sequence[Member], device: str, precision: str, cache: Path | None, deadline: Deadline
    ) -> None:
        if device not in DEVICES or precision not in PRECISIONS:
            raise InputError(
                f"the device is one of {', '.join(DEVICES)}, and the precision one of {', '.join(PRECISIONS)}"
            )
        self._pool_size = sum(each.beams + each.samples for each in members)
        if self._pool_size > MAX_CANDIDATES:
            raise InputError(f"the models would give more than {MAX_CANDIDATES:,} candidates for each sentence")
        self.members, self.dropped = members, list[str]()
        self._deadline = deadline
        self._places = places_for(members, device)
        self._compute_type = self._places[0].compute_type(precision)
        self._caches = {each: CandidateCache(cache, each.key(self._compute_type)) for each in members} if cache else {}
        if precision != "int8" and precision != self._compute_type:
            reason = "it overflows in T5 models" if precision == "float16" else "this device lacks it"
            log.warning("using %s instead of %s, since %s", self._compute_type, precision, reason)

    @property
    def streams(self) -> bool:
        """A lone model stays loaded, so it can be asked again at no cost."""
        return len(self.members) == 1

    def pools(self, sources: Sequence[str], shorten: Callable[[str], Sequence[str]] | None) -> Iterator[Decoded]:
        """Each source's candidates in the order of the members, batch by batch for a lone model.

        `shorten` cuts a source for the models that want sentences, where it was left long for the others.
        """
        if self.streams:
            yield (found := self._cached(self.members[0], sources))
            if missing := [source for source in sources if source not in found]:
                yield from self._decode(self.members[0], self._lone_decoder, missing)
        else:
            self._deadline.reserve_for_selecting(len(sources) * self._pool_size)
            results = list(zip(self.members, self._run_all(sources, shorten), strict=True))
            self.dropped[:] = [member.name for member, found in results if found is None]
            yield {
                source: [
                    replace(each, weight=each.weight * member.weight)
                    for member, found in results
                    if found
                    for each in found[source]
                ]
                for source in sources
            }
        self._deadline.warn_if_missed(self.members[0].name)

    def _run_all(self, sources: Sequence[str], shorten: Callable[[str], Sequence[str]] | None) -> list[Decoded | None]:
        free: SimpleQueue[Place] = SimpleQueue()
        for place in self._places:
            free.put(place)
        parts = {source: shorten(source) for source in sources} if shorten else {}
        stopped = Event()

        def run(member: Member) -> Decoded | None:
            place = free.get()
            try:
                if not (member.wants_sentences and parts):
                    return self._run(member, place, sources, stopped)
                found = self._run(member, place, list(dict.fromkeys(chain(*parts.values()))), stopped)
                return found and {source: _joined([found[part] for part in parts[source]]) for source in sources}
            finally:
                free.put(place)

        threads = ThreadPoolExecutor(len(self._places))
        try:
            return list(threads.map(run, self.members))
        finally:
            stopped.set()  # After an error or an interrupt, the others stop at their next batch.
            threads.shutdown(wait=False, cancel_futures=True)

    def _run(self, member: Member, place: Place, sources: Sequence[str], stopped: Event) -> Decoded | None:
        """None if the member was dropped. The first never is, since there must be some result."""
        found = self._cached(member, sources)
        missing = [source for source in sources if source not in found]
        if missing and (member is self.members[0] or self._deadline.left > 0):
            decoder = Decoder(member, place, self._compute_type)
            portions = [missing] if member is self.members[0] else self._deadline.portions(missing)
            with progress_bar(member.name, len(sources), len(found), visible=len(self._places) == 1) as advance:
                for batch in (batch for portion in portions for batch in self._decode(member, decoder, portion)):
                    if stopped.is_set():
                        return None
                    found |= batch
                    advance(len(batch))
        if len(found) < len(sources):
            log.warning("dropped the model %s, to keep to the time budget", member.name)
            return None
        log.info("%s: decoded %d sentences; %d were cached", member.name, len(missing), len(sources) - len(missing))
        if empty := sum(not any(each.text.strip() for each in candidates) for candidates in found.values()):
            log.warning("the model %s gave only empty output for %d of %d sentences", member.name, empty, len(found))
        return found

    def _cached(self, member: Member, sources: Sequence[str]) -> Decoded:
        return self._caches[member].read(sources) if self._caches else {}

    def _decode(self, member: Member, decoder: Decoder, sources: Sequence[str]) -> Iterator[Decoded]:
        for batch in decoder.decode(sources):
            if self._caches:
                self._caches[member].write(batch)
            yield batch

    @cached_property
    def _lone_decoder(self) -> Decoder:
        return Decoder(self.members[0], self._places[0], self._compute_type)


def _joined(parts: Sequence[Sequence[Candidate]]) -> list[Candidate]:
    """The best of each part together, then the second best, and so on."""
    return [
        Candidate(
            " ".join(each.text for each in rank) * all(each.text.strip() for each in rank),
            min(each.log_probability for each in rank),
            all(each.finished for each in rank),
            sum(each.weight for each in rank) / len(rank),
        )
        for rank in zip(*parts, strict=False)
    ]


def places_for(members: Sequence[Member], device: str) -> list[Place]:
    """A GPU for each model while there are enough models, else all GPUs for each in turn; or the CPU."""
    wanted = device == "cuda" or (device == "auto" and max(each.size for each in members) > _WORTH_A_GPU)
    gpus = range(ctranslate2.get_cuda_device_count() if wanted else 0)
    if device == "cuda" and not gpus:
        raise InputError("--device cuda: no CUDA GPU was found")
    return [Place((gpu,)) for gpu in gpus] if len(members) >= len(gpus) > 0 else [Place(tuple(gpus))]
