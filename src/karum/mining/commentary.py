"""Find where the prose after a transliteration stops being its translation."""

import math
import re
from collections.abc import Sequence
from itertools import pairwise
from statistics import median_low

from karum.mining.evidence import leaning
from karum.mining.pages import MARK
from karum.mining.parts import Prose
from karum.mining.ranges import opening_range

_NOTE = re.compile(
    r"(?i:ll?|lines?|z|zeilen?|lignes?|st|satır|sat)\.? ?[0-9]"
    r"|[0-9]{1,3}['’′]?(?:f?f\.|(?:[-–,] ?[0-9]{1,3}['’′]?)*[.:)]) "
)
_SCHOLARLY = re.compile(
    r"\b(?:[cC]f\.|[vV]gl\.|[bB]kz\.|[kK]rş\.|[eE]\.g\.|ibid|pp?\. ?[0-9]|S\. ?[0-9]|CAD|AHw|[sS]iehe"
    r"|(?:19|20)[0-9]{2}[a-z]?[):,]|[kK]t\.? ?\w{1,2}/[kt]|(?:AKT|BIN|CCT|ICK|KTS|TCL?) [0-9IV]"
    r"|(?:no|No|Nr|n°)\. ?[0-9]|(?:in|of|on) lines? [0-9]|[sS]ee (?:also|above|below|the (?:note|remark|comment)))"
)
_ABOUT_THE_TEXT = re.compile(
    r"(?:(?:This|The)(?: \w+)? (?:text|document|memorandum|reading|writer|sender|sign|verb|form|expression|phrase"
    r"|spelling|translation|same \w+)|This (?:letter|note|contract|is an?)|(?:Der|Dieser?) (?:Text|Brief|Schreiber)"
    r"|Die(?:se)? (?:Lesung|Urkunde)|(?:Cette?|Ce|L[ae]) (?:lettre|texte|document|lecture)"
    r"|Bu (?:metin|mektup|belge)\w*|Metin\w*|Belge\w*)\b"
)
_SENTENCE_END = re.compile(r"[.!?…:;][\"”’'»)\]]*$")


def translation_length(prose: Sequence[Prose], source_length: int, known: int, size: float, announced: bool) -> int:
    """How many of the lines are translation. `known` characters of it stood beside the source, in type of `size`."""
    kept, length, ranged = 0, known, None
    for start, end, is_set_off in _paragraphs(prose):
        words = [word for each in prose[start:end] for word in each.words]
        text = " ".join(word.text for word in words if not word.style & MARK)
        opening, cues, is_first = opening_range(words), _cues(text), not length
        is_smaller = prose[start].line.size < 0.95 * (prose[0].line.size if kept else size)
        if is_first:  # A whole translation may be in small type, but then it reads like one.
            ranged = opening if opening and (opening.start == 1 or opening.is_sure or not cues) else None
            cues -= 2 * bool(ranged and _NOTE.match(text))
            cues += len(text) > 3 * source_length + 100
            has_ended = cues + (is_smaller and cues > 0) >= (3 if announced or (ranged and ranged.is_sure) else 1)
        elif ranged and opening and opening.form == ranged.form and opening.start > ranged.start and not is_smaller:
            ranged, has_ended = opening, False
        else:
            cues += sum(word.text.count("-") > 1 and leaning([word]) >= 1 for word in words) > 2 and is_set_off
            is_whole = length > 0.65 * source_length
            overshoots = _misfit(length + len(text), source_length) > max(0.3, _misfit(length, source_length))
            # What spans both columns, or has no range where all had one, is not more of the same.
            is_unlike = (known and not start) or ranged
            is_extra = is_set_off and (overshoots or (is_whole and is_unlike))
            has_ended = is_smaller or cues >= (1 if is_whole or is_set_off else 2) or bool(is_extra)
        if has_ended:
            break
        kept, length = end, length + len(text)
    return kept


def _cues(text: str) -> int:
    return 2 * bool(_NOTE.match(text)) + bool(_ABOUT_THE_TEXT.match(text)) + len(_SCHOLARLY.findall(text))


def _misfit(length: int, source_length: int) -> float:
    return abs(math.log((length + 8) / (1.05 * source_length + 8)))


def _paragraphs(prose: Sequence[Prose]) -> list[tuple[int, int, bool]]:
    """Each from its first line to its end, and whether space or an indent sets it off from the one before."""
    lines = [each.line for each in prose]
    steps = [after.y - before.y for before, after in pairwise(lines) if after.shares_column(before)]
    leading = (
        min(median_low(steps), 1.25 * lines[0].size) if len(steps) < 3 and steps else median_low(steps) if steps else 0
    )
    starts = [(0, True)] * bool(lines)
    for index, (before, line) in enumerate(pairwise(lines), 1):
        margin = max(each.right for each in lines[max(0, index - 8) : index + 8] if each.shares_column(before))
        has_ended = bool(_SENTENCE_END.search(before.text))
        is_short = before.right + line.words[0].right - line.left + line.size < margin
        same_column = line.shares_column(before)
        is_spaced = same_column and line.y - before.y > (1.2 if has_ended or is_short else 1.9) * leading
        indent = (line.left - before.left) / line.size * same_column
        is_indented = (indent > 0.5 and (has_ended or is_short)) or (indent < -0.5 and has_ended and is_short)
        is_restyled = abs(line.size - before.size) > 0.04 * before.size
        if (
            is_spaced
            or is_indented
            or is_restyled
            or (has_ended and (is_short or not same_column or _NOTE.match(line.text)))
        ):
            starts.append((index, is_spaced or is_indented or is_restyled or (is_short and not same_column)))
    ends = [start for start, _ in starts[1:]] + [len(lines)]
    return [(start, end, is_set_off) for (start, is_set_off), end in zip(starts, ends, strict=False)]
