"""Decide whether a hyphen at the end of a line of prose belongs to the word, by the document's other words."""

import re
from collections.abc import Iterable

BREAK = "\u00ad"  # Stands for such a hyphen until it is decided.
_WORD = re.compile(rf"[^\W\d_]+(?:[-{BREAK}][^\W\d_]+)*")
_AKKADIAN = re.compile("[āēīūšṣṭḫĀĒĪŪŠṢṬḪ]")
# How the second half of a name begins.
_ELEMENT = re.compile(
    r"(?:a[bhḫ][uiīa]m?|il[iīu]m?|malik|b[aā]ni|n[aā]d[aā]|rabi|[tṭ][aā]b|id[iī]|b[eē]l[iīu]m?|[sš]alim|k[eē]n|q[eē]p(?:um)?"
    r"|imitt[iī]|r[eē].?[iī]|ennam|dam[iq]+|dan|[sš]am[sš][iī]|takl[aā]ku|pil[aā][hḫ]|[sṣ]ul[uū]l[iī]|ellat|mahir|alum)s?"
)


class Hyphens:
    def __init__(self, texts: Iterable[str]) -> None:
        self._known = {word.lower() for text in texts for word in _WORD.findall(text) if BREAK not in word}

    def decide(self, text: str) -> str:
        return _WORD.sub(self._word, text).replace(BREAK, "-") if BREAK in text else text

    def _word(self, match: re.Match[str]) -> str:
        if BREAK not in match[0]:
            return match[0]
        joined, parted = match[0].replace(BREAK, ""), match[0].replace(BREAK, "-")
        if (joined.lower() in self._known) != (parted.lower() in self._known):
            return joined if joined.lower() in self._known else parted
        first, _, second = match[0].partition(BREAK)
        if "-" in match[0] and second[0].islower():  # A name has two parts, and this one has both already.
            return parted if first.islower() else joined
        is_name = first[0].isupper() and (_ELEMENT.fullmatch(second) or first.lower() in ("aššur", "ištar", "šu", "lā"))
        is_compound = min(len(first), len(second)) > 3 and second in self._known
        is_compound = is_compound and (first.lower() in self._known or bool(_AKKADIAN.search(first)))
        return parted if second[0].isupper() or is_name or is_compound else joined
