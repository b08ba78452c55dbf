"""A draft with all that bears on it."""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from karum.alignment.bitext import TARGET_WORD, Bitext
from karum.alignment.statistics import load_statistics
from karum.alignment.word_model import WordModel
from karum.corpus.corrections import Correction
from karum.corpus.glossary import Lemma
from karum.formats.records import Author
from karum.notation.model_input import model_input
from karum.notation.typesetting import Line, printed_english
from karum.notation.words import source_words
from karum.translation.checks import differences
from karum.translation.checks.findings import Finding
from karum.translation.checks.vocabulary import shipped_vocabulary
from karum.translation.drafts import Sentence
from karum.translation.printing import typeset
from karum.workbench.drafting import Worked, starts_of
from karum.workbench.library import Library, Parallel

_OTHERS = 4
_MOST_LEMMAS = 6


@dataclass(frozen=True, slots=True)
class Word:
    """`lemmas` are all that its spelling can be."""

    spelling: str
    lemmas: list[Lemma]
    flagged: bool


@dataclass(frozen=True, slots=True)
class Stretch:
    """Of the English. `words` are the indices of those that it renders."""

    text: str
    words: list[int]
    flagged: bool = False


@dataclass(frozen=True, slots=True)
class Other:
    translation: str
    warnings: list[str]


@dataclass(frozen=True, slots=True)
class Row:
    """One sentence. `start` is the index of its first word on the tablet. Only a machine's draft has a confidence."""

    source: str
    normal: str
    start: int
    translation: str
    author: Author
    confidence: float | None
    findings: Sequence[Finding]
    lines: list[Line]
    words: list[Word]
    english: list[Stretch]
    others: list[Other]
    parallels: list[Parallel]
    history: list[Correction]


@dataclass(frozen=True, slots=True)
class Sheet:
    """One tablet. `digest` names its text when a correction is saved."""

    id: str
    label: str
    digest: str
    sentences: list[Row]


class Evidence:
    def __init__(self) -> None:
        self._word_model = WordModel(load_statistics(None).counts)

    def sheet(self, worked: Worked, library: Library) -> Sheet:
        starts = starts_of([each.normal for each in worked.draft.sentences])
        rows = [
            self._row(*printed, start, history, library)
            for printed, start, history in zip(typeset(worked.draft), starts, worked.histories, strict=True)
        ]
        return Sheet(worked.text.id, worked.text.label, worked.digest, rows)

    def _row(
        self, sentence: Sentence, lines: list[Line], start: int, history: list[Correction], library: Library
    ) -> Row:
        spellings = source_words(sentence.normal)
        inputs = list(map(model_input, spellings))
        flagged = _flagged_words(inputs, sentence.findings)
        words = [
            Word(own, (library.glossary.lemmas(own) or library.glossary.lemmas(usual))[:_MOST_LEMMAS], index in flagged)
            for index, (own, usual) in enumerate(zip(spellings, inputs, strict=True))
        ]
        return Row(
            sentence.source,
            sentence.normal,
            start,
            sentence.translation,
            sentence.author,
            sentence.confidence if sentence.author == Author.MACHINE else None,
            sentence.findings,
            lines,
            words,
            list(self._stretches(inputs, sentence)),
            _others(sentence),
            library.parallels(sentence.normal),
            history,
        )

    def _stretches(self, words: Sequence[str], sentence: Sentence) -> Iterator[Stretch]:
        english, links = sentence.translation, defaultdict(list)
        for index, word in Bitext(words, [english], self._word_model).word_links() if words else ():
            links[index].append(word)
        flagged = {at for each in sentence.findings for span in _spans(each.english, english) for at in span}
        end = 0
        for index, token in enumerate(TARGET_WORD.finditer(english)):
            if token.start() > end:
                yield Stretch(english[end : token.start()], [])
            yield Stretch(printed_english(token[0]), links[index], token.start() in flagged)
            end = token.end()
        if end < len(english):
            yield Stretch(english[end:], [])


def _spans(part: str, text: str) -> list[range]:
    found = re.finditer(rf"(?<![\w-]){re.escape(part)}(?![\w-])", text, re.IGNORECASE) if part else ()
    return [range(*each.span()) for each in found]


def _flagged_words(words: Sequence[str], findings: Sequence[Finding]) -> set[int]:
    text = " ".join(words)
    marked = {at for each in findings for span in _spans(each.source.removeprefix("less "), text) for at in span}
    offset, flagged = 0, set()
    for index, word in enumerate(words):
        if marked.intersection(range(offset, offset + len(word))):
            flagged.add(index)
        offset += len(word) + 1
    return flagged


def _others(sentence: Sentence) -> list[Other]:
    """Those that differ in more than their punctuation."""

    def wording(text: str) -> tuple[str, ...]:
        return tuple(TARGET_WORD.findall(text.lower()))

    distinct = {wording(sentence.translation): ""}
    for each in sentence.others:
        distinct.setdefault(wording(each), each)
    return [
        Other(each, [found.message for found in differences(sentence.normal, each, shipped_vocabulary())])
        for each in list(distinct.values())[1 : 1 + _OTHERS]
    ]
