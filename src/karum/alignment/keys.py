"""Score the aligner against an answer key."""

from dataclasses import dataclass
from itertools import accumulate

from karum.alignment.aligner import Job, run_jobs
from karum.alignment.statistics import load_statistics
from karum.alignment.tasks import Method, Task
from karum.corpus.tablets import Reading
from karum.errors import InputError
from karum.formats.files import DEFAULT_ENCODING, StrPath
from karum.formats.records import Edition, Skipped
from karum.formats.table_editions import table_records
from karum.formats.tables import read_table
from karum.notation.words import source_words


@dataclass(frozen=True, slots=True)
class KeyScore:
    tablets: int
    boundaries: int
    exact: int
    within_one_word: int

    def __str__(self) -> str:
        return (
            f"{self.exact / self.boundaries:.1%} of boundaries exact ({self.exact:,} of {self.boundaries:,}, "
            f"in {self.tablets:,} tablets); {self.within_one_word:,} are within one word."
        )


def score_alignment(key: StrPath, *, statistics: StrPath | None = None, encoding: str = DEFAULT_ENCODING) -> KeyScore:
    """The key has a row for each sentence. The aligner gets each tablet's English sentences and its source unbroken."""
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
    jobs = list(map(_job, editions))
    run_jobs(jobs, load_statistics(statistics))
    misses = [miss for edition, job in zip(editions, jobs, strict=True) for miss in _misses(edition, job)]
    return KeyScore(len(editions), len(misses), misses.count(0), misses.count(0) + misses.count(1))


def _job(edition: Edition) -> Job:
    targets = [edition.normal_target(each.translation) for each in edition.passages]
    task = Task(Method.LINES, edition.transliteration, edition.passages, source_words(edition.normal_source()), targets)
    return Job([(Reading(0, edition.text_id, edition.text_id, edition.label, edition, edition), task)])


def _misses(edition: Edition, job: Job) -> list[int | None]:
    """How far each sentence but the first begins from where it should, in words; None if it found no place."""
    words = job.tasks[0][1].words
    found = {each.sentences.start: each.words.start for each in job.links[0] if each.sentences and each.words}
    true_starts = accumulate(len(edition.normal_source(each.transliteration).split()) for each in edition.passages[:-1])
    return [
        abs(len(" ".join(words[: found[number]]).split()) - start) if number in found else None
        for number, start in enumerate(true_starts, 1)
    ]
