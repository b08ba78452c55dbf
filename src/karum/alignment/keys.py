"""Score the aligner, or an LLM, against an answer key."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import accumulate

from karum.alignment.aligner import Job, ask_for_breaks, run_jobs
from karum.alignment.statistics import Statistics
from karum.alignment.tasks import Method, Task
from karum.corpus.tablets import Reading
from karum.corpus.words import WordData
from karum.errors import InputError
from karum.formats.files import StrPath
from karum.formats.records import Edition, Passage, Skipped
from karum.formats.table_editions import table_records
from karum.formats.tables import read_table
from karum.llm.client import Client
from karum.llm.usage import Usage
from karum.notation.words import source_words


@dataclass(frozen=True, slots=True)
class KeyScore:
    """With an LLM, `offline` is the aligner's own score, and `passed` has both for the tablets whose replies passed."""

    tablets: int
    boundaries: int
    exact: int
    within_one_word: int
    offline: "KeyScore | None" = None
    passed: "tuple[KeyScore, KeyScore] | None" = None
    llm: Usage | None = None

    def __str__(self) -> str:
        if self.llm and self.llm.llm.dry_run:
            return str(self.llm)
        lines = [self._line()]
        if self.offline:
            lines.append(f"The aligner alone: {self.offline}")
        if self.passed:
            lines += [f"Where the LLM's reply passed: {self.passed[0]}", f"The aligner on those: {self.passed[1]}"]
        return "\n".join([*lines, str(self.llm)] if self.llm else lines)

    def _line(self) -> str:
        return (
            f"{self.exact / self.boundaries:.1%} of boundaries exact ({self.exact:,} of {self.boundaries:,}, "
            f"in {self.tablets:,} tablets); {self.within_one_word:,} are within one word."
        )


def read_key(key: StrPath, encoding: str) -> list[Edition]:
    """The tablets that have an inner boundary."""
    table = read_table(key, ["transliteration"], encoding)
    editions = []
    for record in table_records(table):
        if isinstance(record, Skipped):
            raise InputError(f"{table.name}, line {record.line}: {record.reason}")
        if isinstance(record, Edition) and len(record.passages) > 1:
            if bare := next((each for each in record.passages if not each.translation), None):
                raise InputError(f"{table.name}, line {bare.line}: no translation")
            editions.append(record)
    if not editions:
        raise InputError(f"{table.name} has no boundary: a key has a row for each sentence, with its tablet's text_id")
    return editions


def score_key(
    editions: Sequence[Edition], known: Statistics, words: WordData, client: Client | None, only_unsure: bool
) -> KeyScore:
    jobs = list(map(_job, editions))
    run_jobs(jobs, known)
    offline = list(map(_misses, editions, jobs))
    if not client:
        return _score(offline)
    breaks = ask_for_breaks(jobs, known, words, client, only_unsure)
    for job in jobs:
        job.take_breaks(breaks, known)
    misses = list(map(_misses, editions, jobs))
    taken = [index for index, job in enumerate(jobs) if job.links[0][0].by_llm]
    passed = _score([misses[index] for index in taken]), _score([offline[index] for index in taken])
    return replace(_score(misses), offline=_score(offline), passed=passed if taken else None, llm=client.usage)


def _score(tablets: Sequence[Sequence[int | None]]) -> KeyScore:
    misses = [miss for tablet in tablets for miss in tablet]
    return KeyScore(len(tablets), len(misses), misses.count(0), misses.count(0) + misses.count(1))


def _job(edition: Edition) -> Job:
    targets = [edition.normal_target(each.translation) for each in edition.passages]
    task = Task(Method.LINES, edition.transliteration, edition.passages, source_words(edition.normal_source()), targets)
    # As lines of the tablet, the key's rows would give the answer away.
    unbroken = Edition(edition.text_id, edition.label, edition.file, (Passage(0, " ".join(task.words)),))
    return Job([(Reading(0, edition.text_id, edition.text_id, edition.label, unbroken, unbroken), task)])


def _misses(edition: Edition, job: Job) -> list[int | None]:
    """How far each sentence but the first begins from where it should, in words; None if it found no place."""
    words = job.tasks[0][1].words
    found = {each.sentences.start: each.words.start for each in job.links[0] if each.sentences and each.words}
    true_starts = accumulate(len(edition.normal_source(each.transliteration).split()) for each in edition.passages[:-1])
    return [
        abs(len(" ".join(words[: found[number]]).split()) - start) if number in found else None
        for number, start in enumerate(true_starts, 1)
    ]
