"""Find the words on which the Sentences file says that its sentences begin."""

from collections.abc import Sequence

from karum.formats.records import Passage
from karum.notation import GAP, normalize_source
from karum.notation.words import is_numeral

# The file counts each broken sign as a word, so its numbers drift ahead of a text whose gaps are merged.
_DRIFT = range(-25, 6)


def locate_anchors(words: Sequence[str], passages: Sequence[Passage]) -> list[range]:
    """Where each passage may begin: on its word, or the numerals before it. Nowhere if the word is not found."""
    found = []
    drift, previous = 0, -1
    for passage in passages:
        spelling = normalize_source(passage.anchor_word).split()[:1]
        expected = passage.anchor_number - 1 + drift
        near = (expected + step for step in _DRIFT if previous < expected + step < len(words))
        places = [place for place in near if [words[place]] == spelling and spelling != [GAP]]
        if not places:
            found.append(range(0))
            continue
        place = start = min(places, key=lambda place: abs(place - expected))
        while start - 1 > previous and (is_numeral(words[start - 1]) or words[start - 1] in (GAP, "LÁ")):
            start -= 1
        found.append(range(start, place + 1))
        drift, previous = drift + place - expected, place
    return found
