"""The corpus's sentences in memory, as a concordance."""

import re
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from enum import StrEnum
from functools import lru_cache

from karum.corpus.concordance import Concordance, query_terms
from karum.corpus.sentences import Excerpt, Provenance
from karum.notation import normalize_source
from karum.notation.labels import Citation, citations
from karum.notation.numbers import unify_fractions
from karum.notation.typesetting import Piece, Style, Typesetter, printed_english

_WORD_OR_SPACE = re.compile(r"[^ ]+ ?| ")
_CONTEXT = 240  # Characters on each side of a hit. A row that is not aligned is a whole tablet.
_WILDCARD = "qqq"  # It stands for `*` while a query is normalised, which would take that for the editor's flag.


class Field(StrEnum):
    SOURCE = "source"
    TRANSLATION = "translation"
    LABEL = "label"


@dataclass(frozen=True, slots=True)
class Hit:
    """`counterpart` is the sentence's other side. A label's hits are its tablet's sentences, each as a whole."""

    before: list[Piece]
    match: list[Piece]
    after: list[Piece]
    counterpart: list[Piece]
    place: str
    provenance: Provenance


def source_pieces(source: str) -> list[Piece]:
    return [piece for word in _WORD_OR_SPACE.findall(source) for piece in _word_pieces(word)]


@lru_cache(maxsize=1 << 16)
def _word_pieces(word: str) -> list[Piece]:
    return Typesetter().pieces(word)


def _english_pieces(english: str) -> list[Piece]:
    return [Piece(printed_english(english), Style.PLAIN)] * bool(english)


class Index:
    def __init__(self, excerpts: Sequence[Excerpt]) -> None:
        self._excerpts = excerpts
        self._sources = Concordance([each.source for each in excerpts])
        self._translations = Concordance([each.target for each in excerpts])
        tablets: dict[tuple[str, ...], list[int]] = defaultdict(list)
        for number, each in enumerate(excerpts):
            tablets[each.provenance.names].append(number)
        self._tablets = list(tablets.values())
        self._names = Concordance([" ¦ ".join(names) for names in tablets])
        self._cited: dict[Citation, list[int]] = defaultdict(list)
        for number, names in enumerate(tablets):
            for name in citations(" | ".join(each for each in names if each.count("-") < 4)):  # Not OARE's ids.
                self._cited[name.family].append(number)

    def find(self, field: Field, query: str, exact: bool) -> "Found":
        if field == Field.LABEL:
            return Found(self._labelled(query), None, 0, self._excerpts, field)
        if field == Field.TRANSLATION:
            concordance, terms = self._translations, query_terms(unify_fractions(query))
        else:
            normal = normalize_source(query.replace("*", _WILDCARD)).lower().replace(_WILDCARD, "*")
            concordance, terms = self._sources, query_terms(normal)
        return Found(concordance.find(terms, exact), concordance, len(terms), self._excerpts, field)

    def _labelled(self, query: str) -> list[int]:
        """By its citation however that is spelt, or else by a part of a name, such as a volume."""
        tablets = sorted({each for name in citations(query) for each in self._cited.get(name.family, ())})
        tablets = tablets or self._names.texts_at(self._names.find(query_terms(query), exact=False))
        return [number for tablet in tablets for number in self._tablets[tablet]]


@dataclass(frozen=True, slots=True)
class Found:
    """Hits, which are set in type only when they are asked for."""

    places: Sequence[int]
    concordance: Concordance | None
    length: int
    excerpts: Sequence[Excerpt]
    field: Field

    def hit(self, place: int) -> Hit:
        number, start, end = self.concordance.locate(place, self.length) if self.concordance else (place, 0, 0)
        excerpt = self.excerpts[number]
        sides = [(excerpt.source, source_pieces), (excerpt.target, _english_pieces)]
        (text, pieces), (other, other_pieces) = reversed(sides) if self.field == Field.TRANSLATION else sides
        before, after = text[:start], text[end:]
        if len(before) > _CONTEXT:
            before = "… " + before[-_CONTEXT:].partition(" ")[2]
        if self.concordance and len(after) > _CONTEXT:
            after = after[:_CONTEXT].rpartition(" ")[0] + " …"
        parts = pieces(before), pieces(text[start:end]), pieces(after)
        return Hit(*parts, other_pieces(other), excerpt.place, excerpt.provenance)
