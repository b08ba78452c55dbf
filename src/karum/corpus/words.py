"""A text's words, each with its line and all that the corpus knows of it."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cache, cached_property, lru_cache

from rapidfuzz.distance import Indel

from karum.corpus.glossary import Glossary, Lemma
from karum.corpus.store import Corpus
from karum.corpus.tablets import Reading
from karum.formats.records import Edition, ParsedWord
from karum.notation import GAP, normalize_source
from karum.notation.characters import strip_accents
from karum.notation.words import source_words


@dataclass(frozen=True, slots=True)
class Word:
    """`lemmas` are all that the spelling can be. `parsed` is what OARE says that it is here."""

    spelling: str
    line: str
    lemmas: Sequence[Lemma]
    parsed: ParsedWord | None

    @property
    def analysis(self) -> str:
        if not (word := self.parsed):
            return ""
        lemma = Lemma(word.lemma, word.part_of_speech, (word.sense,) * bool(word.sense))
        return ", ".join(filter(None, [word.form, str(lemma).lstrip(": "), word.parse]))


class WordData:
    """With no corpus, it knows only the lines."""

    def __init__(self, corpus: Corpus | None) -> None:
        self._corpus = corpus

    @cached_property
    def _lemmas(self) -> Callable[[str], Sequence[Lemma]]:
        lists = ((), ()) if self._corpus is None else (self._corpus.lexicon(), self._corpus.dictionary())
        return cache(Glossary(*lists).lemmas)

    def of(self, reading: Reading, spellings: Sequence[str]) -> list[Word]:
        """`spellings` are the reading's normalised words, or a stretch of them."""
        parsed = self._corpus.parses(reading.text_id) if self._corpus is not None else []
        parses = _matches(spellings, [normalize_source(each.spelling) for each in parsed])
        written = [] if parsed else _words_with_lines(reading.source)
        lines = _matches(spellings, [word for word, _ in written])
        words = []
        for index, spelling in enumerate(spellings):
            parse = parsed[parses[index]] if index in parses else None
            line = parse.line if parse else written[lines[index]][1] if index in lines else ""
            words.append(Word(spelling, line, self._lemmas(spelling), parse))
        return words


def _words_with_lines(edition: Edition) -> list[tuple[str, str]]:
    """None if the text is one line."""
    written = edition.transliteration.split("\n")
    rows = list(filter(None, map(edition.normal_source, written))) if len(written) > 1 else []
    return [(word, str(line)) for line, row in enumerate(rows, 1) for word in source_words(row) if len(rows) > 1]


@lru_cache(maxsize=1 << 16)
def _bare(word: str) -> str:
    return strip_accents(word).lower()


def _matches(ours: Sequence[str], theirs: Sequence[str]) -> dict[int, int]:
    """The index of each word that both texts have. Editors count broken words differently, so numbers won't do."""
    blocks = Indel.editops(*(list(map(_bare, side)) for side in (ours, theirs)))
    pairs = ((block.a + step, block.b + step) for block in blocks.as_matching_blocks() for step in range(block.size))
    return {first: second for first, second in pairs if ours[first] != GAP}


def glossary_of(words: Sequence[Word]) -> dict[str, str]:
    """Each spelling's meanings, but for those that OARE's analysis has settled."""
    unsettled = (each for each in words if each.lemmas and not (each.parsed and each.parsed.sense))
    return {each.spelling: " | ".join(map(str, each.lemmas)) for each in unsettled}
