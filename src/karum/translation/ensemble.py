"""Gather the candidates of several models, each loaded only while it decodes."""

import logging
import time
from collections.abc import Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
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
from karum.translation.selection import MAX_CANDIDATES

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
        if sum(each.beams + each.samples for each in members) > MAX_CANDIDATES:
            raise InputError(f"the models would give more than {MAX_CANDIDATES:,} candidates for each sentence")
        self.members, self.dropped = members, list[str]()
        self._cache, self._deadline = cache, deadline
        self._places = places_for(members, device)
        self._compute_type = self._places[0].compute_type(precision)
        if precision != "int8" and precision != self._compute_type:
            reason = "it overflows in T5 models" if precision == "float16" else "this device lacks it"
            log.warning("using %s instead of %s, since %s", self._compute_type, precision, reason)
        self._resident: Decoder | None = None
        self._stopped = Event()
        if self.streams and not cache:
            self._decoder(members[0], self._places[0])

    @property
    def streams(self) -> bool:
        """A lone model stays loaded, so it can be asked again at no cost."""
        return len(self.members) == 1

    def pools(self, sources: Sequence[str]) -> Iterator[Decoded]:
        """Each source's candidates in the order of the members, batch by batch for a lone model."""
        if self.streams:
            yield from self._batches(self.members[0], self._places[0], sources)
            return
        self._deadline.reserve_for_selecting(len(sources) * sum(each.beams + each.samples for each in self.members))
        results = [pair for pair in zip(self.members, self._run_all(sources), strict=True) if pair[1] is not None]
        yield {
            source: [
                replace(each, weight=each.weight * member.weight)
                for member, found in results
                if found
                for each in found[source]
            ]
            for source in sources
        }

    def _run_all(self, sources: Sequence[str]) -> list[Decoded | None]:
        free: SimpleQueue[Place] = SimpleQueue()
        for place in self._places:
            free.put(place)

        def run(member: Member) -> Decoded | None:
            place = free.get()
            try:
                return self._run(member, place, sources)
            finally:
                free.put(place)

        self._stopped.clear()
        with ThreadPoolExecutor(len(self._places)) as threads:
            try:
                return list(threads.map(run, self.members))
            finally:
                self._stopped.set()  # After an error or an interrupt, the others stop at their next batch.

    def _run(self, member: Member, place: Place, sources: Sequence[str]) -> Decoded | None:
        """None if the member was dropped. The first never is, since there must be some result."""
        found = self._cached(member, sources)
        missing = [source for source in sources if source not in found]
        work = member.size * (member.beams + member.samples) * sum(map(len, missing))
        needed = member is self.members[0] or not missing
        started = last = time.monotonic()
        slowest = 0.0
        if missing and not self._stopped.is_set() and (needed or self._deadline.may_allow(work)):
            with progress_bar(member.name, len(sources), len(found), visible=len(self._places) == 1) as advance:
                for batch in self._decode(member, place, missing):
                    found |= batch
                    advance(len(batch))
                    slowest, last = max(slowest, time.monotonic() - last), time.monotonic()
                    if self._stopped.is_set() or not (needed or 2 * slowest < self._deadline.left):
                        break
        if len(found) < len(sources):
            if not self._stopped.is_set():
                log.warning("dropped the model %s, to keep to the time budget", member.name)
                self.dropped.append(member.name)
            return None
        if missing:
            self._deadline.record(work, time.monotonic() - started)
        log.info("%s: decoded %d sentences; %d were cached", member.name, len(missing), len(sources) - len(missing))
        if empty := sum(not any(each.text.strip() for each in candidates) for candidates in found.values()):
            log.warning("the model %s gave only empty output for %d of %d sentences", member.name, empty, len(found))
        return found

    def _batches(self, member: Member, place: Place, sources: Sequence[str]) -> Iterator[Decoded]:
        yield (found := self._cached(member, sources))
        if missing := [source for source in sources if source not in found]:
            yield from self._decode(member, place, missing)

    def _cached(self, member: Member, sources: Sequence[str]) -> Decoded:
        return self._cache_of(member).read(sources) if self._cache else {}

    def _cache_of(self, member: Member) -> CandidateCache:
        assert self._cache
        return CandidateCache(self._cache, member.key(self._compute_type))

    def _decode(self, member: Member, place: Place, sources: Sequence[str]) -> Iterator[Decoded]:
        for batch in self._decoder(member, place).decode(sources, ahead=0 if self._deadline.is_set else 4):
            if self._cache:
                self._cache_of(member).write(batch)
            yield batch

    def _decoder(self, member: Member, place: Place) -> Decoder:
        decoder = self._resident or Decoder(member, place, self._compute_type)
        self._resident = decoder if self.streams else None
        return decoder


def places_for(members: Sequence[Member], device: str) -> list[Place]:
    """A GPU for each model while there are enough models, else all GPUs for each in turn; or the CPU."""
    wanted = device == "cuda" or (device == "auto" and max(each.size for each in members) > _WORTH_A_GPU)
    gpus = range(ctranslate2.get_cuda_device_count() if wanted else 0)
    if device == "cuda" and not gpus:
        raise InputError("--device cuda: no CUDA GPU was found")
    return [Place((gpu,)) for gpu in gpus] if len(members) >= len(gpus) > 0 else [Place(tuple(gpus))]
