"""Align a whole corpus: first from the shipped statistics, then with what the corpus itself has taught."""

from collections import Counter
from collections.abc import Container, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from itertools import groupby
from pathlib import Path

from karum.alignment.asking import digest_of, is_open_to_llm, links_from, question_about
from karum.alignment.counts import NO_COUNTS, Counts
from karum.alignment.linking import link
from karum.alignment.segmenter import Segmenter
from karum.alignment.statistics import Statistics
from karum.alignment.tasks import Link, Method, Task, pairs_of, tasks_of
from karum.alignment.word_model import WordModel
from karum.corpus.decisions import SURE
from karum.corpus.state import State
from karum.corpus.store import Corpus, Ranges
from karum.corpus.tablets import REPEATED, UNTRANSLATED, Pair, Reading
from karum.corpus.words import WordData
from karum.errors import InputError
from karum.formats.files import StrPath, refuse_to_overwrite
from karum.llm.client import Client
from karum.llm.usage import Usage
from karum.progress import progress_bar

_ROUNDS_FROM_NOTHING = 6
_RAREST_SAVED_LINK = 0.6  # What rests on less than one sighting would only confirm itself.


@dataclass(frozen=True, slots=True)
class AlignmentReport:
    """`sets` counts tablets: `breaker` has whole translations, `fixer` anchored sentences, and `generator` none.

    `llm_pairs` counts the pairs that an LLM broke, in this run or an earlier one. `llm` is what this run asked.
    """

    tablets: int
    pairs: int
    rejections: dict[str, int]
    sets: dict[str, int]
    llm_pairs: int = 0
    llm: Usage | None = None

    def __str__(self) -> str:
        if self.llm and self.llm.llm.dry_run:
            return str(self.llm)
        sets = ", ".join(f"{name} set {count:,}" for name, count in self.sets.items())
        reasons = "".join(f"\n  {count:>6,}  {reason}" for reason, count in self.rejections.items())
        return (
            f"Aligned {self.tablets:,} tablets into {self.pairs:,} pairs ({sets})."
            + f" An LLM found the breaks of {self.llm_pairs:,}." * bool(self.llm_pairs)
            + (reasons and f" Left out:{reasons}")
            + f"\n{self.llm}" * bool(self.llm)
        )


@dataclass
class Job:
    """One tablet's readings with their tasks, the links found so far, and what these teach."""

    tasks: list[tuple[Reading, Task]]
    links: list[list[Link]] = field(default_factory=list)
    counts: Counts = NO_COUNTS

    @classmethod
    def of(cls, tablet: Sequence[Reading]) -> "Job":
        return cls([(reading, task) for reading in tablet if not reading.better for task in tasks_of(reading)])

    def run(self, statistics: Statistics) -> None:
        model = WordModel(statistics.counts, self.counts)
        found = [link(task, model, statistics.segmenter) for _, task in self.tasks]
        self.links = [each.links for each in found]
        taught = [each.counts for each in found if each.counts is not NO_COUNTS]
        self.counts = Counts.sum(taught) if len(taught) > 1 else next(iter(taught), NO_COUNTS)

    @property
    def in_doubt(self) -> bool:
        return any(map(_in_doubt, self.links))

    def repeated(self, reviewed: Container[int] = ()) -> set[int]:
        """The Sentences file repeats translations that train.csv has whole. The keys of those that pair fewer words,
        or that no person has reviewed.
        """
        paired: Counter[int] = Counter()
        for (reading, _), links in zip(self.tasks, self.links, strict=True):
            paired[reading.key] += sum(len(each.words) for each in links if not each.rejection)
        readings = {reading.key: reading for reading, _ in self.tasks}.values()
        return {
            min(whole.key, anchored.key, key=lambda key: (key in reviewed, paired[key]))
            for anchored in readings
            for whole in filter(anchored.excerpts, readings)
        }

    def take_breaks(self, breaks: Mapping[str, Ranges], known: Statistics) -> None:
        """Put an LLM's links in place of the aligner's, where there are any."""
        for index, (reading, task) in enumerate(self.tasks) if breaks else ():
            if is_open_to_llm(reading, task, self.links[index]) and (ranges := breaks.get(digest_of(task))):
                self.links[index] = links_from(ranges, task, self.links[index], WordModel(known.counts))

    def sentence_runs(self) -> Iterator[list[Sequence[str]]]:
        """Stretches of paired sentences with nothing left out between them."""
        for (_, task), links in zip(self.tasks, self.links, strict=True):
            for rejected, run in groupby(links, key=lambda each: bool(each.rejection)):
                if not rejected:
                    yield [task.words[each.words.start : each.words.stop] for each in run]


def _in_doubt(links: Sequence[Link]) -> bool:
    return any(each.sentences and (each.rejection or each.confidence < SURE) for each in links)


def jobs_in(store: Corpus) -> list[Job]:
    """One for each tablet, without the versions and labels that `enrich` made: these must teach the aligner nothing."""
    jobs = [Job.of([each for each in tablet if not each.edition.parent]) for tablet in store.tablets() if tablet]
    if not jobs:
        raise InputError(f"{store.path} holds no tablet to align")
    return jobs


def align_corpus(store: Corpus, known: Statistics) -> AlignmentReport:
    """Replace the corpus's pairs, within a transaction."""
    if store.state(State.UNSETTLED):
        store.settle()
    jobs, breaks, reviewed = jobs_in(store), store.breaks(), store.reviewed()
    run_jobs(jobs, known)
    sets = Counter(map(_set_of, jobs))
    renderings = [Job.of([reading]) for reading in store.renderings()]
    _round("Scoring versions and labels", renderings, known)
    jobs += renderings
    pairs: dict[int, list[Pair]] = {}
    while jobs:
        pairs |= _tablet_pairs(jobs.pop(), breaks, known, reviewed)
    store.replace_pairs(dict(sorted(pairs.items())))
    pairs |= {key: store.decisions.pairs(key) for key in store.reviewed() & pairs.keys()}
    by_llm = sum(pair.method == Method.LLM and not pair.rejection for found in pairs.values() for pair in found)
    rejections = Counter(pair.rejection for found in pairs.values() for pair in found)
    del rejections[UNTRANSLATED]
    named_sets = {name: sets[name] for name in ("breaker", "fixer", "generator")}
    return AlignmentReport(
        sets["breaker"] + sets["fixer"], rejections.pop("", 0), dict(rejections.most_common()), named_sets, by_llm
    )


def ask_for_breaks(
    jobs: Sequence[Job], known: Statistics, words: WordData, client: Client, only_unsure: bool
) -> dict[str, Ranges]:
    """The breaks that pass, for jobs that have been run."""
    questions = {
        digest_of(task): question_about(task, links, words.of(reading, task.words), WordModel(known.counts))
        for job in jobs
        for repeated in [job.repeated()]
        for (reading, task), links in zip(job.tasks, job.links, strict=True)
        if is_open_to_llm(reading, task, links) and reading.key not in repeated
        if not only_unsure or _in_doubt(links)
    }
    answers = client.ask("Asking for sentence breaks", list(questions.values()))
    return {digest: answer.result for digest, answer in zip(questions, answers, strict=True) if answer.result}


def run_jobs(jobs: Sequence[Job], known: Statistics) -> None:
    _round("Aligning", jobs, known)
    learned = Statistics(Counts.sum([known.counts, *(job.counts for job in jobs)]), known.segmenter)
    _round("Aligning the doubtful again", [job for job in jobs if job.in_doubt], learned)


def _round(title: str, jobs: Sequence[Job], statistics: Statistics) -> None:
    with progress_bar(title, len(jobs)) as advance:
        for job in jobs:
            job.run(statistics)
            advance()


def learn_statistics(out: StrPath, *, corpus: StrPath | None = None) -> None:
    """Learn the aligner's statistics from nothing but the corpus's Old Assyrian with people's English."""
    with Corpus(corpus) as store:
        refuse_to_overwrite(out, store.path)
        jobs = [
            job for tablet in store.tablets() if (job := Job.of([each for each in tablet if each.is_reference])).tasks
        ]
        if not jobs:
            raise InputError(f"{store.path} holds no tablet with an English translation to learn from")
    known = Statistics(NO_COUNTS, None)
    for number in range(1, _ROUNDS_FROM_NOTHING + 1):  # The first has only names, numbers, lengths and anchors.
        _round(f"Round {number}", jobs, known)
        segmenter = Segmenter.fit(run for job in jobs for run in job.sentence_runs()) if number > 1 else None
        known = Statistics(Counts.sum(job.counts for job in jobs), segmenter)
    replace(known, counts=known.counts.without_rare(_RAREST_SAVED_LINK)).save(Path(out))


def _set_of(job: Job) -> str:
    if any(not reading.edition.transliteration for reading, _ in job.tasks):
        return "fixer"
    return "breaker" if any(reading.edition.translation for reading, _ in job.tasks) else "generator"


def _tablet_pairs(
    job: Job, breaks: Mapping[str, Ranges], known: Statistics, reviewed: Container[int]
) -> dict[int, list[Pair]]:
    repeated = job.repeated(reviewed)
    job.take_breaks(breaks, known)
    pairs: dict[int, list[Pair]] = {}
    for (reading, task), links in zip(job.tasks, job.links, strict=True):
        pairs.setdefault(reading.key, []).extend(pairs_of(reading, task, links))
    return pairs | {key: [replace(pair, rejection=REPEATED) for pair in pairs[key]] for key in repeated}
