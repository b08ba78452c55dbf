"""The names that a lexicon can teach, and those that a pair has on both sides."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator

from karum.datasets.dataset import Name
from karum.formats.records import LexiconEntry
from karum.notation import GAP, normalize_source, normalize_target
from karum.notation.model_input import lower_names
from karum.notation.names import WHOLE_NAME, likeness_of_each, spellings_of

_PLAIN_NAME = re.compile(r"[^\W\d][^\W\d_]*(?:[-'][^\W\d_]+)*")
_FAITHFUL_READING = 0.7


def names_in(lexicon: Iterable[LexiconEntry]) -> list[Name]:
    """Those that are whole, and whose reading sounds like their spelling."""
    names = list(dict.fromkeys(_plain_names(lexicon)))
    likeness = likeness_of_each([name.reading for name in names], [name.spelling for name in names])
    return [name for name, value in zip(names, likeness, strict=True) if value >= _FAITHFUL_READING]


def _plain_names(lexicon: Iterable[LexiconEntry]) -> Iterator[Name]:
    for entry in lexicon:
        if entry.kind in ("PN", "GN"):
            spelling, reading = normalize_source(lower_names(entry.spelling)), normalize_target(entry.reading)
            whole = " " not in spelling and GAP not in spelling and not reading.endswith("-ma")
            if whole and reading[:1].isupper() and _PLAIN_NAME.fullmatch(reading):
                yield Name(spelling, reading)


def word_counts(translations: Iterable[str]) -> Counter[str]:
    return Counter(word for text in translations for word in re.findall(r"\w+", text))


def matched_names(source: str, target: str, words: Counter[str]) -> dict[str, list[str]]:
    """The spellings of each name that stands equally often on both sides. `words` tell names from other capitals."""
    readings = Counter(name for name in WHOLE_NAME.findall(target) if words[name.lower()] <= words[name] / 20)
    return {name: found for name, found in spellings_of(readings, source).items() if len(found) == readings[name]}
