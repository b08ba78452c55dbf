"""The word data of a corpus, a row for each word."""

from collections.abc import Iterator, Sequence

from karum.corpus.glossary import Lemma
from karum.corpus.store import Corpus
from karum.corpus.words import WordData
from karum.notation.words import source_words

COLUMNS = ("text_id", "label", "number", "line", "spelling", "lemma", "part_of_speech", "senses", "parse", "origin")


def word_rows(store: Corpus) -> Iterator[dict[str, object]]:
    """OARE's analysis where there is one. Otherwise each lemma that the spelling can be, with ` | ` between them."""
    data, listed = WordData(store), dict[str, list[str]]()
    for reading, *_ in filter(None, store.tablets()):
        for number, word in enumerate(data.of(reading, source_words(reading.source.normal_source())), 1):
            if (parsed := word.parsed) and parsed.lemma:
                facts = [parsed.lemma, parsed.part_of_speech, parsed.sense, parsed.parse, "OARE"]
            else:
                facts = listed.get(word.spelling) or listed.setdefault(word.spelling, _listed(word.lemmas))
            cells = [reading.text_id, reading.label, number, word.line, word.spelling, *facts]
            yield dict(zip(COLUMNS, cells, strict=True))


def _listed(lemmas: Sequence[Lemma]) -> list[str]:
    rows = [(each.name, each.part_of_speech, "; ".join(each.senses)) for each in lemmas]
    return [*map(" | ".join, zip(*rows, strict=True)), "", "lexicon"] if rows else [""] * 5
