"""Align a whole corpus, learning from its own pairs in rounds."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, replace

from karum.alignment.segmenter import Segmenter
from karum.alignment.tasks import Task, accepted_runs, tasks_of
from karum.alignment.word_model import Vocabulary, WordModel
from karum.corpus.store import Corpus
from karum.corpus.tablets import REPEATED, Pair, Reading
from karum.errors import InputError
from karum.formats.files import StrPath
from karum.progress import progress_bar

_ROUNDS = 4
_ENOUGH_FOR_SEGMENTER = 300  # Sentences.


@dataclass(frozen=True, slots=True)
class AlignmentReport:
    tablets: int
    pairs: int
    rejections: dict[str, int]

    def __str__(self) -> str:
        reasons = "".join(f"\n  {count:>6,}  {reason}" for reason, count in self.rejections.items())
        return f"Aligned {self.tablets:,} tablets into {self.pairs:,} pairs." + (reasons and f" Left out:{reasons}")


def align(corpus: StrPath | None = None) -> AlignmentReport:
    """Cut each translated tablet into sentence pairs, replacing the pairs that the corpus had."""
    with Corpus(corpus) as store:
        vocabulary = Vocabulary()
        tablets = [
            [(reading, tasks_of(reading, vocabulary)) for reading in tablet if reading.edition.translation]
            for tablet in store.tablets()
        ]
        tablets = [tablet for tablet in tablets if tablet]
        if not tablets:
            raise InputError(f"{store.path} holds no translated tablet to align")
        align_tasks([task for tablet in tablets for _, tasks in tablet for task in tasks], vocabulary)
        pairs = {key: found for tablet in tablets for key, found in _tablet_pairs(tablet).items()}
        store.replace_pairs(pairs)
    rejections = Counter(pair.rejection for found in pairs.values() for pair in found)
    return AlignmentReport(len(tablets), rejections.pop("", 0), dict(rejections.most_common()))


def align_tasks(tasks: Sequence[Task], vocabulary: Vocabulary) -> None:
    """The first round has only names, numbers, lengths and anchors; each later one learns from the last."""
    with progress_bar("Aligning", _ROUNDS * len(tasks)) as advance:
        for round_number in range(_ROUNDS):
            runs = [(task.bitext, run) for task in tasks for run in accepted_runs(task)]
            sightings = [bitext.sighting(link.sentences, link.words) for bitext, run in runs for link in run]
            model = WordModel(sightings, len(vocabulary))
            segmenter = None
            if round_number > 1 and len(sightings) >= _ENOUGH_FOR_SEGMENTER:
                segmenter = Segmenter.fit(
                    [bitext.words[link.words.start : link.words.stop] for link in run] for bitext, run in runs
                )
            for task in tasks:
                task.align(model, segmenter)
                advance()


def _tablet_pairs(tablet: list[tuple[Reading, list[Task]]]) -> dict[int, list[Pair]]:
    """The Sentences file repeats translations that train.csv has whole; the one that pairs more words is used."""
    pairs = {reading.key: [pair for task in tasks for pair in task.pairs()] for reading, tasks in tablet}
    paired = {
        reading.key: sum(len(link.words) for task in tasks for link in task.links if not link.rejection)
        for reading, tasks in tablet
    }
    for anchored, _ in tablet:
        for whole, _ in tablet:
            if anchored.excerpts(whole):
                lesser = min(whole.key, anchored.key, key=paired.__getitem__)
                pairs[lesser] = [replace(pair, rejection=REPEATED) for pair in pairs[lesser]]
    return pairs
