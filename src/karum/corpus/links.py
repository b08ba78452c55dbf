"""The evidence that two ids are one tablet: a name that both bear, or their text."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass

from rapidfuzz.distance import Indel
from rapidfuzz.fuzz import ratio

from karum.corpus.overlap import shared_words
from karum.corpus.unmatched import unmatched
from karum.formats.records import CATALOGUES, CDLI_ID
from karum.notation.labels import P_SERIES, Citation, citations
from karum.notation.words import is_numeral

_FEWEST_WORDS = 12  # Shorter texts can be equal by chance.
_MOST_BEARERS = 40  # Of a name that stands for one tablet.


@dataclass(frozen=True, slots=True)
class Witness:
    """What identifies one edition. A text with no sketch is not searched for copies."""

    text_id: str
    file: str
    label: str
    names: frozenset[Citation]
    sketch: str


def names_of(text_id: str, label: str, aliases: Sequence[str]) -> list[Citation]:
    """An id such as `t1` names nothing outside its own file."""
    telling_id = text_id * bool(CDLI_ID.fullmatch(text_id) or " " in text_id or "/" in text_id)
    return citations(" | ".join(filter(None, [label, *aliases, telling_id])))


def differ(first: Witness, second: Witness) -> bool:
    """Whether two files mean different tablets by one id, as when each numbers its rows from 1."""
    if first.names and second.names:
        return not first.names & second.names and first.sketch != second.sketch
    words = min(len(first.sketch.split()), len(second.sketch.split()))
    return shared_words(first.sketch, second.sketch) < 0.6 * words


def is_copy(first: Witness, second: Witness) -> bool:
    """Whether one text is the other, or the other damaged or cut short, and not its like with other names or sums."""
    ours, theirs = sorted((first.sketch.split(), second.sketch.split()), key=len)
    numbers = [" ".join(filter(is_numeral, words)) for words in (ours, theirs)]
    count, shared = len(numbers[0].split()), shared_words(first.sketch, second.sketch)
    if shared < max(8, 0.8 * len(ours)) or shared_words(*numbers) < count - count // 5:
        return False
    if _substitutions(ours, theirs) > shared // 25:
        return False
    if first.file == second.file:  # The file tells the two apart, so only the plainest likeness can say otherwise.
        return len(ours) >= _FEWEST_WORDS and (
            shared > 0.95 * len(theirs) or (shared >= 25 and ours == theirs[:shared])
        )
    return shared >= 0.7 * len(theirs) or shared >= 20 or (shared >= len(ours) - 1 and ours[:4] == theirs[:4])


def _substitutions(ours: list[str], theirs: list[str]) -> int:
    """The places where each has words that are nothing like the other's. Editors misread; they don't swap names."""
    count = 0
    for own, other in unmatched(Indel.editops(ours, theirs).as_matching_blocks()):
        old, new = "".join(ours[own]), "".join(theirs[other])
        # The last word of a text that was cut short may be any part of one.
        count += min(len(old), len(new)) > 2 and ratio(old, new) < 55 and not new.startswith(old[:3])
    return count


def links_by_name(bearers: Mapping[Citation, Sequence[Witness]]) -> Iterator[tuple[str, str]]:
    """Where a name is enough. One that a file or a catalogue gives to several texts needs the text to agree too."""
    for name, witnesses in bearers.items():
        ids = list(dict.fromkeys(each.text_id for each in witnesses))
        if not 1 < len(ids) <= _MOST_BEARERS:
            continue
        catalogued = [[each for each in ids if scheme.fullmatch(each)] for scheme in CATALOGUES]
        if max(map(len, catalogued)) > 1 or len({(each.file, each.label) for each in witnesses}) < len(ids) > 2:
            continue
        # Catalogues cite journals by page or by number, as they please. Two long texts with nothing in common are two.
        short = any(0 < len(each.sketch.split()) < _FEWEST_WORDS for each in witnesses)
        if name.series == P_SERIES or short or not all(catalogued):
            yield from ((ids[0], other) for other in ids[1:])
