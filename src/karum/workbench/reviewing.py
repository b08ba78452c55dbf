"""What a reviewer is shown of a doubtful pair or a mined tablet."""

from dataclasses import dataclass

from karum.corpus.decisions import stamp_of
from karum.corpus.languages import ENGLISH
from karum.corpus.sentences import Provenance
from karum.corpus.store import Corpus
from karum.corpus.tablets import Pair
from karum.formats.records import Edition
from karum.notation.typesetting import Line, Typesetter
from karum.notation.words import source_words
from karum.translation.checks import cautions, differences
from karum.translation.checks.vocabulary import shipped_vocabulary


@dataclass(frozen=True, slots=True)
class Shown:
    """A pair at its position, or a whole tablet. The text is as written."""

    position: int | None
    transliteration: str
    translation: str
    lines: list[Line]


@dataclass(frozen=True, slots=True)
class Case:
    """A pair has a `position`, and its `rows` take in its neighbours. `pages` are those of a mined edition."""

    edition: int
    position: int | None
    stamp: str
    label: str
    confidence: float | None
    notes: list[str]
    rows: list[Shown]
    pages: list[int]
    provenance: Provenance


@dataclass(frozen=True, slots=True)
class Queue:
    total: int
    cases: list[Case]


def pair_case(store: Corpus, key: int, position: int) -> Case:
    edition, pairs = store.decisions.edition(key), store.decisions.pairs(key)
    pair = pairs[position]
    rows = [_shown(index, each) for index, each in enumerate(pairs) if abs(index - position) <= 1]
    notes = [f"left out: {pair.rejection}"] * bool(pair.rejection) + _differences(
        pair.source, pair.target, pair.language
    )
    stamp = stamp_of(pairs, position)
    return Case(
        key, position, stamp, edition.label, pair.confidence, notes, rows, _pages(edition), store.provenance(key)
    )


def tablet_case(store: Corpus, key: int) -> Case:
    edition = store.decisions.edition(key)
    source, target = edition.normal_source(), edition.normal_target(edition.translation)
    notes = [each.message for each in cautions(source, {}, target, shipped_vocabulary())]
    notes += _differences(source, target, edition.language)
    row = _shown(None, Pair(edition.transliteration, edition.translation, "", "", 0, source=source))
    return Case(key, None, "", edition.label, edition.confidence, notes, [row], _pages(edition), store.provenance(key))


def _shown(position: int | None, pair: Pair) -> Shown:
    lines = Typesetter().lines(pair.transliteration, source_words(pair.source))
    return Shown(position, pair.transliteration, pair.translation, lines)


def _differences(source: str, target: str, language: str) -> list[str]:
    found = differences(source, target, shipped_vocabulary()) if language == ENGLISH and target else []
    return [each.message.replace("the draft", "the translation") for each in found]


def _pages(edition: Edition) -> list[int]:
    return sorted({box.page for box in edition.boxes})
