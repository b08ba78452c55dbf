"""Cut a translation, as written, into sentences and clauses."""

import re

from karum.notation.numbers import GLYPHS

_STOP = re.compile(r"""([.!?:;])["'”’)\]]*(?:\s+["”](?=\s))*\s+""")
_ABBREVIATION = re.compile(r"(?:\b(?:s|d|f|w|br|cf|no|ca|lit|fem|masc|plur|pl|sing|i\.e|e\.g)|\.|\. )$")
_SHORTENED_UNIT = re.compile(rf"[0-9{GLYPHS}] [a-z]{{1,3}}\.\s+[a-z0-9]")
_SHORTEST_CLAUSE = 3
_DANGLING = re.compile(r"\b(?:[Tt]he|an?|of|and|or|my|your|his|their|our)$")
_REMARK = re.compile(
    r"^\W*(?:Lines? [0-9]|Starting after)|\b(?:broken|damaged|fragmentary) (?:for|to) translat|^\W*(?:not |un)translat"
    r"|\bno translation\b|^\W*broken (?:section|back|lines?|reverse|obverse)\b|\bsentence\W*$",
    re.IGNORECASE,
)


def split_translation(text: str) -> list[str]:
    """Cut after full stops, and after colons and semicolons that have a clause on both sides."""
    pieces: list[str] = []
    start, previous_stop = 0, "."
    for stop in [*_STOP.finditer(text), None]:
        if stop and not _ends_clause(text, start, stop):
            continue
        end = stop.end() if stop else len(text)
        piece = text[start:end]
        too_short = pieces and min(len(piece.split()), len(pieces[-1].split())) < _SHORTEST_CLAUSE
        opens_entry = previous_stop == ";" and stop and stop[1] == ":"  # As in `…; 4 shekels: Kuliya;`.
        if pieces and (not any(map(str.isalnum, piece)) or (too_short and previous_stop in ":;" and not opens_entry)):
            pieces[-1] += piece
        else:
            pieces.append(piece)
        start, previous_stop = end, stop[1] if stop else ""
    return [piece.strip() for piece in pieces if piece.strip()]


def _ends_clause(text: str, start: int, stop: re.Match[str]) -> bool:
    before = text[max(start, stop.start() - 80) : stop.end()]
    if before.rfind("(") > before.rfind(")"):
        return False
    if stop[1] in ":;":
        return True
    if _SHORTENED_UNIT.search(text, max(0, stop.start() - 5), stop.end() + 1):
        return False
    following = text[stop.end() : stop.end() + 1]
    if stop[0].rstrip() == "?" and following.islower():  # The editor's doubt, not a question.
        return False
    return following != "." and not _ABBREVIATION.search(text[max(0, stop.start() - 6) : stop.start()])


def breaks_off(translation: str) -> bool:
    """Whether it ends on a word that can't end a sentence."""
    return _DANGLING.search(translation[-7:]) is not None


def is_remark(translation: str) -> bool:
    """Whether the editor speaks of the tablet, in place of translating it."""
    return len(translation) < 80 and _REMARK.search(translation) is not None


def is_finished(translation: str) -> bool:
    return translation.rstrip("\"')] ").endswith((*".!?:;", "<gap>"))
