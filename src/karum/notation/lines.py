"""The apparatus around a tablet's lines: their numbers, side marks and notes on damage."""

import re
from itertools import pairwise

from karum.notation.characters import GAP_MARK, SUPERSCRIPT_DIGITS, tells_of_damage

_SIDE = (
    r"(?i:obverse|reverse|envelope|(?:lower |upper |left |right )?edge|(?:obv|rev|vs|rs)(?=\b[^-]|$)"
    r"|(?:lo|le|up|[lur])\. ?e(?:dge|d)?\.|[ulo]\. ?rd\.|(?:öy|ay|tr)\.)|(?:[ore]|K)\.(?=\s|$)"
)
_LINE_NUMBER = r"[0-9]{1,3}[a-c]?(?:'*[.)]|'+:?|:)|\([0-9]{1,3}'*\)"
_LABELS = re.compile(
    rf"^(?:\s*(?:(?:{_SIDE})[.:]?(?=[\s0-9]|$)|(?:{_LINE_NUMBER})(?=\s|$)|[0-9]{{1,3}}'*\.(?=[a-zš\[])))+"
)
_RUNNING_LABEL = re.compile(
    rf"(?<!\S)(?:[0-9]{{1,3}}'*\.(?= \S)|[0-9]{{1,3}}'+(?!\S)|\([0-9]{{1,3}}'*\)|(?i:obv|rev|lo\.e|[ul]\.e)\.(?!\S))"
    rf"|[{SUPERSCRIPT_DIGITS}]+"
)
_BARE_NUMBER = re.compile(r"([0-9]{1,3})\s+(\S+)")
_COUNTED = re.compile(r"ma-na|me-at|li-im|na-ru-uq|(?!IGI|DUMU|KIŠIB|PUZUR|ITU)[A-ZŠÙÚÍ]{2}")
_UNCOUNTABLE = re.compile(r"a-na|i-na|um-ma|šu-ma|qí-bi4?-ma|IGI|KIŠIB|[0-9]+")


def strip_apparatus(text: str) -> str:
    """Join a text's lines into one, without line numbers, side marks or ATF's structure lines."""
    lines = [stripped for line in text.splitlines() if (stripped := _strip_line(line.strip()))]
    if _numbered_without_dots(lines):
        lines = [line.split(maxsplit=1)[1] for line in lines]
    # A word that the editor split at a line's end is one word.
    joined = "".join(line if line.endswith("-") else line + " " for line in lines)
    return _RUNNING_LABEL.sub(" ", joined)


def _strip_line(line: str) -> str:
    if line.startswith("$"):
        return GAP_MARK if tells_of_damage(line) else ""
    if line.startswith(("@", "&P", "&X", "#tr", "#atf", "# ")):
        return ""
    return _LABELS.sub("", line).strip()


def _numbered_without_dots(lines: list[str]) -> bool:
    """Whether every line opens with the next number, and those numbers mostly count nothing."""
    openings = [match for line in lines if (match := _BARE_NUMBER.match(line))]
    if len(lines) < 2 or len(openings) < len(lines):
        return False
    consecutive = all(int(second[1]) == int(first[1]) + 1 for first, second in pairwise(openings))
    counted = sum(bool(_COUNTED.match(opening[2])) for opening in openings)
    # A short list could be 2 of one thing and 3 of the next, and a lost quantity is the worse mistake.
    telling = len(lines) >= 4 or any(_UNCOUNTABLE.fullmatch(opening[2]) for opening in openings)
    return consecutive and telling and 2 * counted < len(lines)
