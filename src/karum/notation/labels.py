"""The names by which a tablet is cited: excavation, publication and museum numbers, and CDLI's P-numbers."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, replace
from string import ascii_lowercase

from karum.notation.characters import strip_accents

_LONGEST_LABEL = 1000
_NUMBERS = r"[0-9]{1,9}(?: ?[a-z]\b)?(?: ?\+ ?(?:[0-9]{1,9}[a-z]?|[a-z])\b)*"
# A file's name can't hold the slash, so after `Kt` anything may stand for it.
_EXCAVATION = re.compile(
    r"(?:\b(?:kt|kultepe)[., -]{0,3}|\b(?=\w+ ?/))(?:19|20)?([0-9]{2}|[a-z])[ /-]{0,3}([kt])(?![a-z])"
    rf"[.,/ -]{{0,3}}({_NUMBERS})?"
)
_LOOSE_LETTER = re.compile(r"(?<=[0-9])[-/](?=[a-e]\b(?![-/ ]?[kt]\b))")
_VOLUME = re.compile(r"[a-z. ]+?(?: ?[0-9]+[-/]?[a-z]?| [ivx]+[-/][a-e])?|kt[., ]*\w+/[kt]")
_P_NUMBER = re.compile(r"\bp[0-9]{6}\b")
_SEPARATOR = re.compile(r"[()|=;&]|\+(?= ?[a-z]{2})")
_FILLER = re.compile(r"\b(?:cuneiform|tablet|tab|tafel|text|nos?|nr|vol|pl|pp?|mirr?or|and)\b\.?(?![0-9]{6})")
_ENVELOPE = re.compile(r"\b(?:envelopp?e|env|case|hulle|zarf)\b\.?")
_ROMAN = ["i", "ii", "iii", "iv", "v", "vi", "vii", "viii", "ix"]
_ROMANS = {"x" * tens + ones: 10 * tens + value for tens in range(4) for value, ones in enumerate(["", *_ROMAN])}
_ROMAN_VOLUME = re.compile(r"(?<=[a-z.] )([ivx]{1,7})(?:[-/ ]?([a-e]))?\b(?=[ ,.:/]{0,3}(?:[0-9]|$))")
_CITATION = re.compile(rf"((?:[a-z]+[ .-]{{0,2}}){{1,6}}+)((?:(?:{_NUMBERS})[ ,.:/-]{{0,4}})+)")
_NUMBER = re.compile(_NUMBERS)
_OTHER_NAMES = {
    ("tcl", "4"): ("tc", "1"),
    ("tcl", "14"): ("tc", "2"),
    **dict.fromkeys([("tcl", "19"), ("tcl", "20"), ("tcl", "21")], ("tc", "3")),
    ("ktbl", ""): ("ktb", ""),
    ("prag", ""): ("prag", "1"),
    ("tpak", ""): ("tpak", "1"),
}
_NO_SERIES = {"letter", "line", "row", "item", "page", "id", "example", "sample", "doc", "document", "f", "ff"}
P_SERIES = "p-number"


@dataclass(frozen=True, slots=True, order=True)
class Citation:
    series: str
    volume: str
    number: str
    envelope: bool = False

    @property
    def family(self) -> "Citation":
        """What a tablet, its envelope and their lettered pieces have in common."""
        return Citation(self.series, self.volume, self.number.rstrip(ascii_lowercase))

    def is_in(self, volume: "Citation") -> bool:
        """AKT 6 takes in AKT 6a to 6e."""
        return self.series == volume.series and volume.volume in ("", self.volume, self.volume.rstrip(ascii_lowercase))


def citations(label: str) -> list[Citation]:
    """Each name that a label gives. `CCT IV, 12a` and `CCT 4 12a` give the same one."""
    text = _plain(label).replace("appendix ", "0-")
    parts = [list(_citations(part)) for part in _SEPARATOR.split(_ENVELOPE.sub(" ", text))]
    found = [each for part in parts for each in part if each.number]
    if found and _ENVELOPE.search(text):
        # A name in parentheses is usually the envelope's own, and needs no such word.
        found = [replace(each, envelope=each.series == found[0].series != P_SERIES) for each in found]
    return list(dict.fromkeys(found))


def volume_named(name: str) -> Citation | None:
    """`AKT 8`, `AKT VIa`, a series such as `ATHE`, or a year's finds such as `Kt 88/k`."""
    if not _VOLUME.fullmatch(_plain(name)):
        return None
    if first := next(_citations(_plain(name)), None):
        return first if first.series == "kt" else Citation(*_usual(first.series, first.number), "")
    return Citation(*_usual(series, ""), "") if (series := re.sub("[^a-z]", "", _plain(name))) else None


def _plain(label: str) -> str:
    return " ".join(re.sub("[‐-―_]", "-", strip_accents(label[:_LONGEST_LABEL])).casefold().split())


def _usual(series: str, volume: str) -> tuple[str, str]:
    return _OTHER_NAMES.get((series, volume), (series, volume))


def _citations(text: str) -> Iterator[Citation]:
    text = _LOOSE_LETTER.sub("", text)
    for year, mound, numbers in _EXCAVATION.findall(text):
        yield from (Citation("kt", f"{year}/{mound}", number) for number in _joined_pieces(numbers))
    p_numbers = _P_NUMBER.findall(text)
    text = " ".join(_FILLER.sub(" ", _P_NUMBER.sub(" ", _EXCAVATION.sub(" ", text))).split())
    text = _ROMAN_VOLUME.sub(lambda match: f"{_ROMANS.get(match[1], match[1])}{match[2] or ''}", text)
    for letters, digits in _CITATION.findall(text):
        first, *rest = _NUMBER.findall(digits)
        if (series := re.sub("[^a-z]", "", letters)) not in _NO_SERIES:
            series, volume = _usual(series, _joined_pieces(first)[0] if rest else "")
            *places, last = rest or [first]
            place = "".join(f"{_joined_pieces(each)[0]}-" for each in places)
            yield from (Citation(series, volume, place + number) for number in _joined_pieces(last))
    yield from (Citation(P_SERIES, "", number[1:]) for number in p_numbers)


def _joined_pieces(numbers: str) -> list[str]:
    """`117+172` and `16a+b` name two pieces each."""
    pieces: list[str] = []
    for piece in numbers.replace(" ", "").split("+"):
        whole = pieces[-1].rstrip(ascii_lowercase) + piece if piece.isalpha() else piece
        pieces.append(re.sub("^0+(?=[0-9])", "", whole))
    return pieces
