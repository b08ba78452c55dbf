"""Words and their senses, from the lexicon and the dictionary."""

from collections import defaultdict
from collections.abc import Iterable

from karum.corpus.glossary import headword, senses_in
from karum.datasets.dataset import Gloss
from karum.formats.records import Definition, LexiconEntry
from karum.notation import GAP, normalize_source, normalize_target


def glosses_in(lexicon: Iterable[LexiconEntry], dictionary: Iterable[Definition]) -> list[Gloss]:
    """Each spelling with the first sense of each word that it can stand for."""
    first_senses = defaultdict(list)
    for entry in dictionary:
        if found := senses_in(entry):
            first_senses[headword(entry)].append(normalize_target(found[0]))
    senses: dict[str, list[str]] = defaultdict(list)
    for word in lexicon:
        if word.kind == "word" and word.lexeme in first_senses:
            senses[normalize_source(word.spelling)] += first_senses[word.lexeme]
    return [
        Gloss(spelling, "; ".join(dict.fromkeys(found)))
        for spelling, found in senses.items()
        if spelling and GAP not in spelling
    ]
