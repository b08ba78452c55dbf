"""One stretch of source to align with its sentences, and the pairs that result."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from itertools import groupby

import numpy as np

from karum.alignment.anchors import locate_anchors
from karum.alignment.bitext import Bitext
from karum.alignment.search import Costs, Placement, place_sentences
from karum.alignment.segmenter import Segmenter
from karum.alignment.sentences import is_finished, split_translation
from karum.alignment.word_model import Floats, Vocabulary, WordModel
from karum.corpus.tablets import Pair, Reading
from karum.notation import GAP
from karum.notation.words import length_ratio, written_spans

_ANCHOR_BONUS = 9.0
_PAIR_BONUS = 2.0
_SURE_BOUNDARY = 0.6
_LONGEST_MERGE = 40  # Words.
_LARGEST_SEARCH = 500_000  # Words times sentences.
_ANCHORED_COSTS = Costs(run_of_words=9.0, last_words=4.0)


@dataclass(frozen=True, slots=True)
class Link:
    """Sentences and the words that they translate. Either may be empty, and then there is a rejection."""

    sentences: range
    words: range
    confidence: float = 0.0
    rejection: str = ""


@dataclass
class Task:
    """`method` is `given` for a row that is one sentence already, `anchors` for the Sentences file, `lines` where the
    editor broke the translation into lines, and `search` where karum must find the breaks on both sides."""

    method: str
    transliteration: str
    sentences: Sequence[str]
    languages: Sequence[str]
    bitext: Bitext
    anchors: Sequence[range] = ()
    links: list[Link] = field(default_factory=list)

    def align(self, model: WordModel, segmenter: Segmenter | None) -> None:
        words, sentences = range(len(self.bitext.words)), range(len(self.sentences))
        if not words or not sentences:
            self.links = [Link(sentences, words, rejection="no source" if sentences else "no translation")]
        elif self.method == "given":
            self.links = [Link(sentences, words, 1.0)]
        elif len(words) * len(sentences) > _LARGEST_SEARCH:
            self.links = [Link(sentences, words, rejection="too long to align; give it a row for each sentence")]
        else:
            spans = self.bitext.span_scores(model)
            costs = _ANCHORED_COSTS if self.anchors else Costs()
            placements = place_sentences(self._with_priors(spans, segmenter), len(words), costs)
            self.links = list(self._links(placements, spans))

    def _with_priors(self, spans: list[Floats], segmenter: Segmenter | None) -> list[Floats]:
        opening = np.full(len(self.bitext.words), _PAIR_BONUS, dtype=np.float32)
        if segmenter:
            opening += np.append(2.0, segmenter.log_odds(self.bitext.words) + 2).astype(np.float32)
        else:
            opening[0] += 2
        spans = [span + opening[:, None] for span in spans]
        for span, anchor in zip(spans, self.anchors, strict=False):
            span[anchor.start : anchor.stop] += _ANCHOR_BONUS
        return spans

    def _links(self, placements: list[Placement], spans: list[Floats]) -> Iterator[Link]:
        position, first, sure_of_start = 0, 0, 1.0
        for index, placed in enumerate(placements):
            if index + 1 < len(placements) and self._merges(placements[first], placed, placements[index + 1]):
                continue
            sentences, words = range(first, index + 1), range(placements[first].words.start, placed.words.stop)
            if words.start > position:
                yield Link(range(first, first), range(position, words.start), rejection="no sentence fits these words")
            if words:
                score = sum(
                    float(spans[each][placements[each].words.start, len(placements[each].words) - 1])
                    for each in sentences
                )
                following = placements[index + 1 : index + 2]
                source_ends_early = words.stop == len(self.bitext.words) and bool(following)
                rejection = self._rejection(sentences, words, score, source_ends_early)
                yield Link(sentences, words, sure_of_start * placed.sure_of_end, rejection)
            else:
                cut_short = position == len(self.bitext.words)
                yield Link(
                    sentences, words, rejection="source cut short" if cut_short else "no words fit this sentence"
                )
            position, first, sure_of_start = words.stop, index + 1, placed.sure_of_end
        if position < len(self.bitext.words):
            yield Link(range(first, first), range(position, len(self.bitext.words)), rejection="translation cut short")

    def _merges(self, first: Placement, last: Placement, following: Placement) -> bool:
        """A break that is karum's own guess is dropped when it is doubtful: one right pair beats two wrong ones."""
        return (
            self.method == "search"
            and last.sure_of_end < _SURE_BOUNDARY
            and bool(last.words and following.words)
            and last.words.stop == following.words.start
            and following.words.stop - first.words.start <= _LONGEST_MERGE
        )

    def _rejection(self, sentences: range, words: range, score: float, source_ends_early: bool) -> str:
        source = " ".join(self.bitext.words[words.start : words.stop])
        target = " ".join(self.bitext.sentences[sentences.start : sentences.stop])
        excess = length_ratio(source, target)
        if not any(map(str.isalnum, target.replace(GAP, ""))) and source != GAP:
            return "the translation is only a gap"
        if source_ends_early and excess > 1.35:
            return "source cut short"
        translation_ends_early = sentences.stop == len(self.sentences) and words.stop < len(self.bitext.words)
        if translation_ends_early and not is_finished(target) and (self.method == "search" or excess < 0.8):
            return "translation cut short"
        if not 0.4 < excess < 2.5:
            return "the lengths differ too much"
        return "the words do not match" if score < -4 - 0.2 * len(words) else ""

    def pairs(self) -> Iterator[Pair]:
        cuts = [0, *(link.words.stop for link in self.links if link.words)]
        written = iter(written_spans(self.transliteration, self.bitext.words, cuts))
        for link in self.links:
            source = next(written) if link.words else "" if self.bitext.words else self.transliteration
            translation = " ".join(self.sentences[link.sentences.start : link.sentences.stop])
            language = self.languages[link.sentences.start] if link.sentences else ""
            yield Pair(source, translation, language, self.method, round(link.confidence, 3), link.rejection)


def tasks_of(reading: Reading, vocabulary: Vocabulary) -> list[Task]:
    edition = reading.edition

    def task(method: str, transliteration: str, sentences: Sequence[str], languages: Sequence[str]) -> Task:
        return Task(
            method,
            transliteration,
            sentences,
            languages,
            Bitext(edition.text_id, transliteration, sentences, vocabulary),
        )

    if not edition.transliteration:
        passages = [passage for passage in edition.passages if passage.translation]
        sentences, languages = [each.translation for each in passages], [each.language for each in passages]
        anchored = task("anchors", reading.source.transliteration, sentences, languages)
        anchored.anchors = locate_anchors(anchored.bitext.words, passages)
        return [anchored]
    tasks = []
    whole_tablet = len(edition.passages) == 1
    for passage in edition.passages:
        sentences = [line.strip() for line in passage.translation.split("\n") if line.strip()]
        method = "lines" if len(sentences) > 1 else "search" if whole_tablet else "given"
        if method == "search":
            sentences = split_translation(passage.translation)
        source = reading.source.transliteration if whole_tablet else passage.transliteration
        tasks.append(task(method, source, sentences, [passage.language] * len(sentences)))
    return tasks


def accepted_runs(task: Task) -> Iterator[list[Link]]:
    """Stretches of accepted links with nothing left out between them."""
    return (list(run) for rejected, run in groupby(task.links, key=lambda link: bool(link.rejection)) if not rejected)
