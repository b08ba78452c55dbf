"""Put back the Akkadian word that a translation lost with its italics, as in `2 -textiles`."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator
from dataclasses import dataclass

from karum.notation.characters import strip_accents
from karum.notation.numbers import NUMBER, fold_compounds, unify_fractions
from karum.notation.source import normalize_source

# For each English noun, the words that can qualify it, and how they begin in a source without its accents.
_TEXTILES = {
    "kutānu": "ku-t[au]-(?:a-)?n",
    "pirikannu": "p[ie]-ri-[kg]a-n",
    "abarnium": "a-bar-ni",
    "šurum": "su-r(?:u-(?:um|t)|a-am|i-im)",
    "kusītum": "ku-si-(?:a-)?t",
    "nibrārum": "ni-ib-ra-r",
    "raqqutum": "ra-qa?u?-t",
    "makūhu": "ma-ku-h",
    "tisābu": "ti-sa-b",
    "šulhu": "su-ul-h",
    "šitrum": "si-i?t-r",
    "kamsum": "kam-s",
    "sapdinnu": "sa-ap-[td]i-n",
    "takkušta'um": "ta-ku-us-ta",
    "šilipka'um": "si-li-ip-k",
    "burā'um": "bu-ra-(?:um|am|e|u)",
    "epišum": "e-pi-s[aiu]",
}
_QUALIFIERS = {
    "textile": _TEXTILES,
    "garment": _TEXTILES,
    "gold": {"pašallum": "pa-sa-l", "kuburšinnu": "ku-[bp]ur-si-n"},
    "copper": {"šikkum": r"si-k(?:um|am|i-im|u-um|a-am)\b"},
    "silver": {"litum": r"li-ti\b", "tirum": r"ti-r[ia](?:-[ia]m)?\b", "amurru": "a-mu-r[uai]-[uai]m"},
    "tax": {"šadduātum": "sa-du-(?:w?a|u|i)", "nishatum": "ni-is-ha-", "dātum": r"da-(?:a-)?(?:at|t[aiu]m?|s[ua])\b"},
}
_SPELLINGS = {
    noun: {word: re.compile(rf"(?<!\S){start}") for word, start in words.items()} for noun, words in _QUALIFIERS.items()
}
LOST_WORD = re.compile(rf"(?<![^\s(\"])-({'|'.join(_QUALIFIERS)})")
_COUNT = re.compile(rf"({NUMBER.pattern}) (?:tug(?:\.hi(?:\.a)?)? )?$")
_REACH = 24  # Characters before a word in which its count is looked for.


@dataclass(frozen=True, slots=True)
class _Mention:
    word: str
    count: str


def restore_lost_words(transliteration: str, translation: str) -> str:
    """A word is put back only where the source shows it. Elsewhere the translation stays as it is."""
    places = list(LOST_WORD.finditer(translation))
    if not places:
        return translation
    source = strip_accents(fold_compounds(normalize_source(transliteration))).lower()
    numbers = set(NUMBER.findall(source))
    counts = {
        start: _count_before(unify_fractions(translation[max(0, start - 2 * _REACH) : start]))
        for start in map(re.Match.start, places)
    }
    # Both are by noun and count, where None stands for any count.
    lacking = Counter((each[1], count) for each in places for count in (counts[each.start()], None))
    shown: dict[tuple[str, str | None], Counter[str]] = defaultdict(Counter)
    for noun in {each[1] for each in places}:
        for mention in _mentions(source, noun):
            for count in (mention.count, None):
                shown[noun, count][mention.word] += 1

    def restore(lost: re.Match[str]) -> str:
        noun, count = lost[1], counts[lost.start()]
        if count in numbers:
            words, rivals = shown[noun, count], lacking[noun, count]
        else:  # If it has a count, the tablet writes that as a word, or not at all.
            words, rivals = shown[noun, "" if count else None], lacking[noun, None]
        # One kind must be named, and often enough for each place that lacks a word.
        return min(words) + lost[0] if len(words) == 1 and words.total() >= rivals else lost[0]

    return LOST_WORD.sub(restore, translation)


def _mentions(source: str, noun: str) -> Iterator[_Mention]:
    for word, spelling in _SPELLINGS[noun].items():
        for match in spelling.finditer(source):
            yield _Mention(word, _count_before(source[max(0, match.start() - 2 * _REACH) : match.start()]))


def _count_before(text: str) -> str:
    count = _COUNT.search(text, max(0, len(text) - _REACH))
    return count[1] if count else ""
