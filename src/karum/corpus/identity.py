"""Decide which editions are one tablet, and which tablets are a family that no split may part."""

import re
from collections import defaultdict
from collections.abc import Hashable, Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from itertools import pairwise

from karum.corpus.overlap import Overlap, overlaps, shared_words
from karum.notation.labels import P_SERIES, Citation, citations
from karum.notation.words import is_numeral

OARE_ID = re.compile(r"[0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12}")
CDLI_ID = re.compile(r"P[0-9]{6}")
_MADE_UP_ID = re.compile(r"[0-9a-f]{12}")
FORMULA = 50  # A run of words that more texts have says nothing of any.
_KIN_RUNS, _KIN_SHARE = 4, 0.3
_FEWEST_WORDS = 12  # Shorter texts can be equal by chance.
_LARGEST_FAMILY_BY_NAME = 12  # A name that more ids bear is that of a volume.


@dataclass(frozen=True, slots=True)
class Witness:
    """What identifies one edition. A text with no sketch is not searched for copies."""

    text_id: str
    file: str
    label: str
    aliases: Sequence[str]
    sketch: str


@dataclass(frozen=True, slots=True)
class Identity:
    tablet: str
    family: str


@dataclass
class _Tablet:
    ids: list[str]
    names: set[Citation] = field(default_factory=set)

    def catalogues(self) -> set[re.Pattern[str]]:
        return {scheme for scheme in (OARE_ID, CDLI_ID) if any(map(scheme.fullmatch, self.ids))}

    def could_be(self, other: "_Tablet", by_text: bool) -> bool:
        """Two entries of one catalogue are two objects, and so are a tablet and its envelope."""
        if self.catalogues() & other.catalogues():
            return False
        ours, theirs = self.names - other.names, other.names - self.names
        if {(name.series, name.volume, name.number) for name in ours} & {
            (name.series, name.volume, name.number) for name in theirs
        }:
            return False
        # Like texts under two numbers of one series are duplicates, which the scribes did make.
        return (
            not by_text
            or bool(self.names & other.names)
            or not {name.series for name in ours} & {name.series for name in theirs}
        )


def names_of(text_id: str, label: str, aliases: Sequence[str]) -> list[Citation]:
    """An id such as `t1` names nothing outside its own file."""
    telling_id = text_id * bool(CDLI_ID.fullmatch(text_id) or " " in text_id or "/" in text_id)
    return citations(" | ".join(filter(None, [label, *aliases, telling_id])))


def identify(witnesses: Sequence[Witness]) -> dict[str, Identity]:
    """For each text id. The surest links are made first, and none that joins what can't be one tablet."""
    tablets = {each.text_id: _Tablet([each.text_id]) for each in witnesses}
    bearers: dict[Citation, list[Witness]] = defaultdict(list)
    for witness in witnesses:
        for name in names_of(witness.text_id, witness.label, witness.aliases):
            tablets[witness.text_id].names.add(name)
            bearers[name].append(witness)
    texts = list({(each.text_id, each.sketch): each for each in witnesses if each.sketch}.values())
    similar = list(overlaps([each.sketch for each in texts], None, _KIN_RUNS, _KIN_SHARE, FORMULA))
    equal = list(_chains((each.sketch, each.text_id) for each in texts))

    links = [
        *_links_by_text(texts, similar, tablets),
        *((1.0, True, *pair) for pair in equal if any(map(_MADE_UP_ID.fullmatch, pair))),
        *((0.0, False, *pair) for pair in _links_by_name(bearers, texts)),
    ]
    for _, by_text, first, second in sorted(links, key=lambda link: -link[0]):
        ours, theirs = tablets[first], tablets[second]
        if ours is not theirs and ours.could_be(theirs, by_text):
            ours.ids += theirs.ids
            ours.names |= theirs.names
            tablets.update(dict.fromkeys(theirs.ids, ours))

    order = {text_id: index for index, text_id in enumerate(tablets)}
    heads = {
        id(tablet): min(tablet.ids, key=lambda each: (_rank(each), order[each]))
        for tablet in {id(each): each for each in tablets.values()}.values()
    }
    kin = [
        *((text_id, heads[id(tablet)]) for text_id, tablet in tablets.items()),
        *((texts[each.first].text_id, texts[each.second].text_id) for each in similar),
        *equal,
        *_chains(((name.family, each.text_id) for name in bearers for each in bearers[name]), _LARGEST_FAMILY_BY_NAME),
    ]
    families = _components(kin)
    return {text_id: Identity(heads[id(tablet)], families[text_id]) for text_id, tablet in tablets.items()}


def _rank(text_id: str) -> int:
    """A tablet goes by a catalogue's id if it has one."""
    return (
        0
        if OARE_ID.fullmatch(text_id)
        else 1
        if CDLI_ID.fullmatch(text_id)
        else 2 + bool(_MADE_UP_ID.fullmatch(text_id))
    )


def _chains(keyed: Iterable[tuple[Hashable, str]], most: int | None = None) -> Iterator[tuple[str, str]]:
    """Links enough to connect the ids that share a key."""
    groups: dict[Hashable, dict[str, None]] = defaultdict(dict)
    for key, text_id in keyed:
        groups[key][text_id] = None
    return (pair for ids in groups.values() if most is None or len(ids) <= most for pair in pairwise(ids))


def _links_by_text(
    texts: Sequence[Witness], similar: Sequence[Overlap], tablets: dict[str, _Tablet]
) -> Iterator[tuple[float, bool, str, str]]:
    for overlap in similar:
        first, second = texts[overlap.first], texts[overlap.second]
        ours, theirs = tablets[first.text_id], tablets[second.text_id]
        if ours is theirs or not ours.could_be(theirs, by_text=True):
            continue
        shared = shared_words(first.sketch, second.sketch)
        shorter, longer = sorted((first.sketch, second.sketch), key=lambda each: each.count(" "))
        likeness = shared / (longer.count(" ") + 1)
        if ours.names & theirs.names:
            yield 1 + likeness, False, first.text_id, second.text_id
        elif _is_copy(shorter, longer, shared, one_file=first.file == second.file):
            yield likeness, True, first.text_id, second.text_id


def _is_copy(shorter: str, longer: str, shared: int, one_file: bool) -> bool:
    """Whether the shorter is the longer, or the longer damaged or cut short, and not its like with other amounts."""
    ours, theirs = shorter.split(), longer.split()
    numbers = [" ".join(filter(is_numeral, words)) for words in (ours, theirs)]
    count = len(numbers[0].split())
    if shared_words(*numbers) < count - count // 5:
        return False
    if one_file:  # The file tells the two apart, so only the plainest likeness can say otherwise.
        return len(ours) >= _FEWEST_WORDS and (
            shared > 0.95 * len(theirs) or (shared >= 25 and longer.startswith(shorter))
        )
    if shared < max(8, 0.8 * len(ours)):
        return False
    return shared >= 0.7 * len(theirs) or shared >= 20 or (shared >= len(ours) - 1 and ours[:4] == theirs[:4])


def _links_by_name(bearers: dict[Citation, list[Witness]], texts: Sequence[Witness]) -> Iterator[tuple[str, str]]:
    """Where a name is enough. One that a file or a catalogue gives to several texts needs the text to agree too."""
    lengths = {each.text_id: each.sketch.count(" ") for each in texts}
    for name, witnesses in bearers.items():
        ids = list(dict.fromkeys(each.text_id for each in witnesses))
        if len(ids) < 2:
            continue
        catalogued = [[each for each in ids if scheme.fullmatch(each)] for scheme in (OARE_ID, CDLI_ID)]
        spellings = {(each.file, each.label, *each.aliases) for each in witnesses}
        if max(map(len, catalogued)) > 1 or len(spellings) < len(ids) > 2:
            continue
        # Catalogues cite journals by page or by number, as they please. Two long texts with nothing in common are two.
        if name.series != P_SERIES and all(catalogued) and all(lengths.get(each, 0) >= _FEWEST_WORDS for each in ids):
            continue
        yield from ((ids[0], other) for other in ids[1:])


def _components(links: Iterable[tuple[str, str]]) -> dict[str, str]:
    """For each id, the least one that it is linked to."""
    parents: dict[str, str] = {}

    def root(node: str) -> str:
        while (parent := parents.setdefault(node, node)) != node:
            parents[node] = parents[parent]
            node = parent
        return node

    for link in links:
        least, other = sorted(map(root, link))
        parents[other] = least
    return {node: root(node) for node in parents}
