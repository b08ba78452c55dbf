"""What there is to align in a reading, and the pairs that come of it."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from enum import StrEnum

from karum.alignment.anchors import locate_anchors
from karum.alignment.sentences import is_finished, split_translation
from karum.corpus.tablets import Pair, Reading
from karum.formats.records import OLD_ASSYRIAN, Passage
from karum.notation.lost_words import LOST_WORD
from karum.notation.words import source_words, written_spans

_LONGEST_LINE = 25  # Words. A longer stretch of ATF under one translation is a paragraph.


class Method(StrEnum):
    GIVEN = "given"  # The editor paired a sentence or a line with its translation.
    LINES = "lines"  # The editor broke the translation into lines.
    SEARCH = "search"  # karum finds the breaks on both sides.
    ANCHORS = "anchors"  # The Sentences file, or a printed line range, hints at each sentence's first word.
    SEGMENTER = "segmenter"  # There is no translation.
    LLM = "llm"  # Of pairs alone: an LLM found the breaks.


@dataclass(frozen=True, slots=True)
class Link:
    """Sentences and the words that they translate. Either may be empty, and then there is a rejection."""

    sentences: range
    words: range
    confidence: float = 0.0
    fit: float | None = None
    rejection: str = ""
    by_llm: bool = False


@dataclass(frozen=True, slots=True)
class Task:
    """One stretch of source with its sentences: as written, and normalised as `words` and `targets`."""

    method: Method
    transliteration: str
    sentences: Sequence[Passage]
    words: Sequence[str]
    targets: Sequence[str]
    anchors: Sequence[range] = ()
    place: str = ""
    old_assyrian: bool = True
    punctuated: bool = False  # Whether the editor ends most sentences with a stop.


def tasks_of(reading: Reading) -> list[Task]:
    edition = reading.edition
    old_assyrian = edition.period == OLD_ASSYRIAN
    punctuated = 2 * sum(is_finished(each.translation) for each in edition.passages) >= len(edition.passages)

    def task(method: Method, transliteration: str, sentences: Sequence[Passage], place: str = "") -> Task:
        source = reading.source.normal_source(transliteration)
        words, targets = source_words(source), [edition.normal_target(each.translation) for each in sentences]
        anchors = locate_anchors(words, sentences) if method == Method.ANCHORS else ()
        return Task(method, transliteration, sentences, words, targets, anchors, place, old_assyrian, punctuated)

    if edition.is_anchored:
        pieces = [each for each in edition.passages if each.translation]
        return [
            task(Method.ANCHORS, reading.source.transliteration, list(_sentences(pieces)) if edition.boxes else pieces)
        ]
    tasks = []
    for passage in edition.passages:
        source = reading.source.transliteration if len(edition.passages) == 1 else passage.transliteration
        lines = [line.strip() for line in passage.translation.split("\n") if line.strip()]
        running = len(source.split()) > _LONGEST_LINE if passage.place else len(edition.passages) == 1
        if len(lines) > 1:
            method = Method.LINES
        elif running and old_assyrian and not edition.parent:
            method, lines = Method.SEARCH if lines else Method.SEGMENTER, split_translation(passage.translation)
        else:
            method = Method.GIVEN
        sentences = [Passage(passage.line, translation=line, language=passage.language) for line in lines]
        tasks.append(task(method, source, sentences, passage.place))
    return tasks


def _sentences(pieces: Sequence[Passage]) -> Iterator[Passage]:
    """A printed line range may cover many sentences, of which only the first has the anchor."""
    for piece in pieces:
        is_long = len(piece.translation.split()) > 2 * _LONGEST_LINE
        first, *others = split_translation(piece.translation) if is_long else [piece.translation]
        yield replace(piece, translation=first)
        yield from (Passage(piece.line, translation=text, language=piece.language) for text in others)


def pairs_of(reading: Reading, task: Task, links: Sequence[Link]) -> Iterator[Pair]:
    cuts = [0, *(link.words.stop for link in links if link.words)]
    spans = iter(written_spans(task.transliteration, task.words, cuts))
    for link in links:
        written = next(spans) if link.words else "" if task.words else task.transliteration
        sentences = task.sentences[link.sentences.start : link.sentences.stop]
        translation = " ".join(each.translation for each in sentences)
        source = " ".join(task.words[link.words.start : link.words.stop])
        if len(sentences) > 1 or LOST_WORD.search(translation):
            target = reading.edition.normal_target(translation, source)
        else:
            target = task.targets[link.sentences.start] if sentences else ""
        language = sentences[0].language if sentences else ""
        fit = None if link.fit is None else round(link.fit, 3)
        yield Pair(
            written,
            translation,
            language,
            Method.LLM if link.by_llm else task.method,
            round(link.confidence, 3),
            link.rejection,
            source,
            target,
            fit,
            task.place,
        )
