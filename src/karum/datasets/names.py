"""The names that a lexicon can teach."""

import re
from collections.abc import Iterable, Iterator

from karum.datasets.dataset import Name
from karum.formats.records import LexiconEntry
from karum.notation import GAP, normalize_source, normalize_target
from karum.notation.model_input import lower_names
from karum.notation.names import likeness_of_each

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
