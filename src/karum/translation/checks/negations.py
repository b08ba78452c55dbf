"""Negations that a translation drops or invents."""

import re
from collections.abc import Iterator

from karum.notation.characters import strip_accents
from karum.notation.negations import ENGLISH_NEGATION, SOURCE_NEGATION
from karum.translation.checks.findings import Finding, Kind, dropped, invented

# Each language has other ways to deny, which excuse a negation in the other and don't demand one.
_MAY_DENY = re.compile(
    r"(?:^|[ -])(?:la|ul)(?: |$)|(?:^| )(?:la-(?:a-|as-)?su|ba-lum|la-ma|a-di-ni|e |a-i |u-la|mi-ma|ma-ma-an)"
)
_MAY_DENY_IN_ENGLISH = re.compile(
    r"\b(?:without|unless|lest|only|except|apart|besides?|but for|other than|fail\w*|refus\w+|avoid\w*|instead|lack\w*"
    r"|otherwise|or else|false\w*|\w+less|un(?!der|til|it|cle)\w{3,}|i(?:m(?:poss|prop)|n(?:corr|suff|val))\w+"
    r"|beware|stop\w*|noone|sadly|alas)\b",
    re.IGNORECASE,
)
_EITHER_WAY = re.compile(r"(?<!\S)(\S+) l[aá] \1(?!\S)")  # As in `a-ni-tám lá a-ni-tám`, "whatever it is".
_OR = re.compile(r"\bor\b", re.IGNORECASE)


def negation_findings(source: str, english: str) -> Iterator[Finding]:
    ours, theirs = SOURCE_NEGATION.findall(source), ENGLISH_NEGATION.findall(english)
    if len(ours) > len(theirs):
        alternatives = min(sum("-l" in word for word in ours), len(_OR.findall(english)))  # `ú-lá` is "or" too.
        excused = alternatives + len(_MAY_DENY_IN_ENGLISH.findall(english)) + len(_EITHER_WAY.findall(source))
        if len(ours) > len(theirs) + excused:
            yield dropped(Kind.NEGATION, ours[-1], f"the negation {ours[-1]}")
    elif theirs and not ours and not _MAY_DENY.search(strip_accents(source)):
        yield invented(Kind.NEGATION, theirs[0], f"the negation '{theirs[0]}'")
