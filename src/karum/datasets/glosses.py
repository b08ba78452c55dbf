"""Words and their senses, from the lexicon and the dictionary."""

import re
from collections import defaultdict
from collections.abc import Iterable

from karum.datasets.dataset import Gloss
from karum.formats.records import Definition, LexiconEntry
from karum.notation import GAP, normalize_source, normalize_target

_HOMONYM_NUMBER = re.compile(r" [IVX]+$")
_SENSE = re.compile(r'"([^"]+)"')


def glosses_in(lexicon: Iterable[LexiconEntry], dictionary: Iterable[Definition]) -> list[Gloss]:
    """Each spelling with the first sense of each word that it can stand for."""
    first_senses = defaultdict(list)
    for entry in dictionary:
        if sense := _SENSE.search(entry.definition):
            first_senses[_HOMONYM_NUMBER.sub("", entry.lexeme)].append(normalize_target(sense[1]))
    senses: dict[str, list[str]] = defaultdict(list)
    for word in lexicon:
        if word.kind == "word" and word.lexeme in first_senses:
            senses[normalize_source(word.spelling)] += first_senses[word.lexeme]
    return [
        Gloss(spelling, "; ".join(dict.fromkeys(found)))
        for spelling, found in senses.items()
        if spelling and GAP not in spelling
    ]
