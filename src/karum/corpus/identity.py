"""Decide which editions are one tablet, and which tablets are a family that no split may part."""

from collections import defaultdict
from collections.abc import Hashable, Iterable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from itertools import pairwise
from typing import TypeVar

from karum.corpus.links import Witness, differ, is_copy, links_by_name
from karum.corpus.overlap import FORMULA, overlaps, shared_words
from karum.formats.records import CATALOGUES, MADE_UP_ID
from karum.notation.labels import Citation

_Key = TypeVar("_Key", bound=Hashable)
_KIN_RUNS, _KIN_SHARE = 4, 0.3
_LARGEST_FAMILY_BY_NUMBER = 12  # If more ids bear a name of one number, such as `AKT 8`, that is a volume's.


@dataclass(frozen=True, slots=True)
class Identity:
    tablet: str
    family: str


@dataclass(eq=False)
class _Tablet:
    ids: list[str]
    names: set[Citation] = field(default_factory=set)

    def could_be(self, other: "_Tablet", by_text: bool) -> bool:
        """Two entries of one catalogue are two objects, and so are a tablet and its envelope."""
        if any(all(any(map(scheme.fullmatch, each.ids)) for each in (self, other)) for scheme in CATALOGUES):
            return False
        ours, theirs = self.names - other.names, other.names - self.names
        if any(replace(name, envelope=not name.envelope) in theirs for name in ours):
            return False
        # Like texts under two numbers of one series are duplicates, which the scribes did make.
        one_series = {name.series for name in ours} & {name.series for name in theirs}
        return not (by_text and one_series) or bool(self.names & other.names)


def identify(witnesses: Sequence[Witness]) -> list[Identity]:
    """For each witness. The surest links are made first, and none that joins what can't be one tablet."""
    witnesses = list(_with_distinct_ids(witnesses))
    tablets = {each.text_id: _Tablet([each.text_id]) for each in witnesses}
    bearers: dict[Citation, list[Witness]] = defaultdict(list)
    for witness in witnesses:
        tablets[witness.text_id].names |= witness.names
        for name in sorted(witness.names):
            bearers[name].append(witness)
    texts = list({(each.text_id, each.sketch): each for each in witnesses if each.sketch}.values())
    found = overlaps([each.sketch for each in texts], None, _KIN_RUNS, _KIN_SHARE, FORMULA)
    similar = [(texts[each.first], texts[each.second]) for each in found]
    equal = [pair for ids in _groups((each.sketch, each.text_id) for each in texts).values() for pair in pairwise(ids)]

    links = [
        *_links_by_text(similar, tablets),
        *((1.0, True, *pair) for pair in equal if any(map(MADE_UP_ID.fullmatch, pair))),
        *((0.0, False, *pair) for pair in links_by_name(bearers)),
    ]
    for _, by_text, first, second in sorted(links, key=lambda link: -link[0]):
        ours, theirs = tablets[first], tablets[second]
        if ours is not theirs and ours.could_be(theirs, by_text):
            ours.ids += theirs.ids
            ours.names |= theirs.names
            tablets.update(dict.fromkeys(theirs.ids, ours))

    heads: dict[_Tablet, str] = {}
    for text_id in sorted(tablets, key=_rank):
        heads.setdefault(tablets[text_id], text_id)
    namesakes = _groups((name.family, each.text_id) for name in bearers for each in bearers[name])
    families = _components(
        [
            *((text_id, heads[tablet]) for text_id, tablet in tablets.items()),
            *((first.text_id, second.text_id) for first, second in similar),
            *equal,
            *(
                pair
                for name, ids in namesakes.items()
                if name.volume or len(ids) <= _LARGEST_FAMILY_BY_NUMBER
                for pair in pairwise(ids)
            ),
        ]
    )
    return [Identity(heads[tablets[each.text_id]], families[each.text_id]) for each in witnesses]


def _with_distinct_ids(witnesses: Sequence[Witness]) -> Iterator[Witness]:
    """Where a later file uses an id for another tablet, that one becomes `id#2`."""
    meanings: dict[str, list[list[Witness]]] = defaultdict(list)
    for witness in witnesses:
        known = meanings[witness.text_id]
        universal = any(scheme.fullmatch(witness.text_id) for scheme in CATALOGUES)
        own_file = (index for index, others in enumerate(known) if any(each.file == witness.file for each in others))
        fitting = (
            index
            for index, others in enumerate(known)
            if universal or not all(differ(witness, each) for each in others)
        )
        number = next(own_file, next(fitting, len(known)))
        if number == len(known):
            known.append([])
        known[number].append(witness)
        yield replace(witness, text_id=f"{witness.text_id}#{number + 1}") if number else witness


def _rank(text_id: str) -> list[bool]:
    """A tablet goes by a catalogue's id if it has one."""
    return [*(not scheme.fullmatch(text_id) for scheme in CATALOGUES), bool(MADE_UP_ID.fullmatch(text_id))]


def _groups(keyed: Iterable[tuple[_Key, str]]) -> dict[_Key, dict[str, None]]:
    """The distinct ids under each key, in order."""
    groups: dict[_Key, dict[str, None]] = defaultdict(dict)
    for key, text_id in keyed:
        groups[key][text_id] = None
    return groups


def _links_by_text(
    similar: Iterable[tuple[Witness, Witness]], tablets: dict[str, _Tablet]
) -> Iterator[tuple[float, bool, str, str]]:
    """How sure each link is, and whether it rests on the text alone."""
    for first, second in similar:
        ours, theirs = tablets[first.text_id], tablets[second.text_id]
        named = bool(ours.names & theirs.names)
        if ours is not theirs and ours.could_be(theirs, by_text=True) and (named or is_copy(first, second)):
            longest = max(first.sketch.count(" "), second.sketch.count(" ")) + 1
            yield named + shared_words(first.sketch, second.sketch) / longest, not named, first.text_id, second.text_id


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
