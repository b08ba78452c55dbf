"""Find where the prose after a transliteration stops being its translation."""

import math
import re
from collections.abc import Sequence
from itertools import pairwise
from statistics import median_low

from karum.mining.pages import MARK, Word
from karum.mining.parts import Prose, Stretch
from karum.mining.ranges import opening_range
from karum.notation.names import name_likeness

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
_NO_TRANSLATION = re.compile(r"(?i:translat|übersetz|traduction|traduire|çevir|\bduplicate of\b|duplikat)")
_NAME = re.compile(r"\b[A-ZŠṢṬḪĀĒĪŪ][\w-]{3,}")
_NUMBER = re.compile(r"(?<!\S)[0-9]+(?!\S)")
_BRACKETS = re.compile(r"[\[\]⸢⸣{}]")
_SENTENCE_END = re.compile(r"[.!?…:;][\"”’'»)\]]*$")


def translation_length(stretch: Stretch) -> int:
    """How many of the lines after the transliteration are its translation."""
    prose, kept, ranged = stretch.after, 0, None
    source = _BRACKETS.sub("", _text([word for row in stretch.source for word in row.words]))
    so_far = _text([word for each in stretch.beside for word in each.words])
    size = (stretch.beside[-1] if stretch.beside else stretch.source[-1]).line.size
    for start, end, is_set_off in _paragraphs(prose):
        words = [word for each in prose[start:end] for word in each.words]
        text, opening = _text(words), opening_range(words)
        is_smaller = prose[start].line.size < 0.95 * (prose[0].line.size if kept else size)
        if not so_far:
            ranged = opening if opening and (opening.start == 1 or opening.is_sure or not _cues(text)) else None
            if ranged:
                text = _text(words[ranged.words :])
            has_ended = not _begins(source, text, is_smaller, stretch.is_announced or bool(ranged and ranged.is_sure))
        elif ranged and opening and opening.form == ranged.form and opening.start > ranged.start and not is_smaller:
            ranged, has_ended = opening, False
        else:
            has_ended = is_smaller or not _continues(source, so_far, text, is_set_off)
        if has_ended:
            break
        kept, so_far = end, f"{so_far} {text}"
    return kept


def _begins(source: str, text: str, is_smaller: bool, is_announced: bool) -> bool:
    if _NO_TRANSLATION.search(text) and len(text) < 200:
        return False
    cues = _cues(text) + (len(text) > 3 * len(source) + 100)
    if not cues or (is_announced and cues < 3):
        return True
    # A whole translation may be in small type, but then it reads like one.
    return not (is_smaller or _NOTE.match(text)) and _misfit(len(text), len(source)) < 0.5 and _shared(source, text) > 1


def _continues(source: str, so_far: str, text: str, is_set_off: bool) -> bool:
    is_whole = len(so_far) > 0.6 * len(source)
    if _cues(text) >= (1 if is_whole or is_set_off else 2 if len(so_far) > 0.2 * len(source) else 3):
        return False
    if not is_set_off:
        return True
    overshoots = _misfit(len(so_far) + len(text), len(source)) > max(0.35, _misfit(len(so_far), len(source)))
    # The end of a translation has the names and numbers of the source's end. A comment has none that are new.
    tail = source[max(0, len(source) - 2 * len(text) - 40) :]
    is_far_short = len(so_far) + len(text) < 0.9 * len(source) and len(so_far) < 0.7 * len(source)
    return not overshoots and (not is_whole or is_far_short or _shared(tail, text, so_far) > 0)


def _shared(source: str, text: str, known: str = "") -> int:
    """How many of the text's names and numbers the source has too, and the `known` text has not."""
    names = [name for name in set(_NAME.findall(text)) if name not in known]
    spellings = source.replace("ḫ", "h").split()
    found = int((name_likeness(names, spellings).max(1) > 0.75).sum()) if names and spellings else 0
    return found + len(set(_NUMBER.findall(text)) & set(_NUMBER.findall(source)))


def _text(words: Sequence[Word]) -> str:
    return " ".join([word.text for word in words if not word.style & MARK])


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
            or (is_short and _NOTE.match(line.text))
            or (has_ended and (is_short or not same_column or _NOTE.match(line.text)))
        ):
            # A new page hides any space, so there the paragraph is taken to be like the one before.
            may_be_spaced = is_short and not same_column and starts[-1][1]
            starts.append((index, is_spaced or is_indented or is_restyled or may_be_spaced))
    ends = [start for start, _ in starts[1:]] + [len(lines)]
    return [(start, end, is_set_off) for (start, is_set_off), end in zip(starts, ends, strict=False)]
