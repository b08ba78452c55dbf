"""Go through a corpus, and gather what a person should know before trusting it."""

import re
import unicodedata
from collections import Counter, defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import PurePath

from karum.corpus.conflicts import Conflict, conflicts
from karum.corpus.store import Corpus
from karum.corpus.tablets import REPEATED, UNTRANSLATED, Reading, origin_of
from karum.datasets.candidates import COPY, NOT_SELECTED, Tablet, candidates
from karum.datasets.dataset import Example
from karum.datasets.quality import Quality
from karum.datasets.settings import DatasetSettings
from karum.formats.records import Edition, Skipped
from karum.notation.lost_words import LOST_WORD

_BEYOND_LATIN = re.compile(r"[\u0370-\u1cff\u3040-\ud7ff\ufffd]")
_CONTEXT = 30  # Characters.


@dataclass(frozen=True, slots=True)
class Note:
    """A repair or an oddity. `before` is as the editor wrote it."""

    tablet: str
    origin: str
    what: str
    before: str
    after: str = ""

    def __str__(self) -> str:
        return f"{self.tablet}: {self.origin}: {self.what}"


@dataclass
class Findings:
    """`size` and each of `origins` are counts by name. `same_tablets` and `families` list what was joined."""

    size: Counter[str] = field(default_factory=Counter)
    origins: dict[str, Counter[str]] = field(default_factory=lambda: defaultdict(Counter))
    repairs: list[Note] = field(default_factory=list)
    stray_letters: list[Note] = field(default_factory=list)
    conflicts: list[Conflict] = field(default_factory=list)
    same_tablets: list[list[str]] = field(default_factory=list)
    families: list[list[str]] = field(default_factory=list)
    rejects: dict[str, list[Example]] = field(default_factory=lambda: defaultdict(list))
    skipped: list[tuple[str, Skipped]] = field(default_factory=list)
    qualities: list[Quality] = field(default_factory=list)


def examine(corpus: Corpus, settings: DatasetSettings) -> Findings:
    findings = Findings(skipped=[(PurePath(file).name, row) for file, row in corpus.skipped()])
    findings.size.update(
        lexicon_entries=sum(1 for _ in corpus.lexicon()), definitions=sum(1 for _ in corpus.dictionary())
    )
    families: dict[str, list[str]] = defaultdict(list)
    for tablet in candidates(corpus, settings):
        name = next((each.label for each in tablet.editions if each.label), tablet.text_id)
        families[tablet.family].append(name)
        witnesses = [each for each in tablet.editions if not each.parent]
        if len({each.text_id for each in witnesses}) > 1:
            findings.same_tablets.append([f"{each.label or each.text_id} ({origin_of(each)})" for each in witnesses])
        findings.stray_letters += [note for edition in tablet.editions for note in _stray_letters(name, edition)]
        findings.repairs += [note for reading in tablet.readings for note in _repairs(name, reading, corpus)]
        findings.conflicts += conflicts(tablet.readings)
        _count(tablet, findings)
    findings.families = sorted((names for names in families.values() if len(names) > 1), key=len, reverse=True)
    findings.rejects = dict(sorted(findings.rejects.items(), key=lambda item: -len(item[1])))
    return findings


def _count(tablet: Tablet, findings: Findings) -> None:
    translated = any(each.translation and not each.parent for each in tablet.editions)
    findings.size.update(
        tablets=1, editions=len(tablet.editions), translated=translated, without_source=not tablet.readings
    )
    for edition in tablet.editions:
        findings.origins[_file(edition)].update(editions=1, translated=bool(edition.translation))
    for reading, examples in zip(tablet.readings, tablet.examples, strict=True):
        accepted = sum(not each.rejection for each in examples)
        findings.origins[_file(reading.edition)]["pairs"] += accepted
        findings.size["pairs"] += accepted
        for example in examples:
            if reading.is_reference and example.rejection not in (REPEATED, COPY, NOT_SELECTED):
                findings.size.update(_words(example))
            if example.rejection not in ("", UNTRANSLATED):
                findings.rejects[example.rejection].append(example)
            if example.quality:
                findings.qualities.append(example.quality)


def _words(example: Example) -> dict[str, int]:
    source, english = len(example.transliteration.split()), len(example.translation.split())
    paired = {} if example.rejection else {"paired_source_words": source, "paired_english_words": english}
    return {"source_words": source, "english_words": english, "words_without_english": source * (not english), **paired}


def _file(edition: Edition) -> str:
    return re.sub(r":[0-9]+(?= \[|$)", "", origin_of(edition))


def _repairs(name: str, reading: Reading, corpus: Corpus) -> Iterator[Note]:
    edition, origin = reading.edition, origin_of(reading.edition)
    if repair := reading.repair:
        what = f"{repair}, from {origin_of(reading.better or reading.source)}"
        if reading.better:
            yield Note(name, origin, what, edition.translation, reading.better.translation)
        else:
            yield Note(name, origin, what, edition.transliteration, reading.source.transliteration)
    for pair in corpus.pairs(reading) if LOST_WORD.search(edition.translation) else ():
        if not pair.rejection and pair.target != edition.normal_target(pair.translation):
            yield Note(name, origin, "lost word restored, from the source", pair.translation, pair.target)


def _stray_letters(name: str, edition: Edition) -> Iterator[Note]:
    for passage in edition.passages:
        for text in (passage.transliteration, passage.translation):
            for letter, match in {match[0]: match for match in _BEYOND_LATIN.finditer(text)}.items():
                what = f"stray letter {letter} (U+{ord(letter):04X} {unicodedata.name(letter, 'unnamed')})"
                context = text[max(0, match.start() - _CONTEXT) : match.end() + _CONTEXT]
                yield Note(name, f"{PurePath(edition.file).name}:{passage.line}", what, context)
