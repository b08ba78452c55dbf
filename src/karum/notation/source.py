"""Normalise a transliteration from any editor's notation."""

import re
import unicodedata
from functools import lru_cache

from karum.notation.characters import (
    DAMAGE_BRACKETS,
    GAP_MARK,
    tells_of_damage,
    unify_characters,
    until_stable,
    write_gaps,
)
from karum.notation.conventions import as_logogram, join_compounds
from karum.notation.lines import strip_apparatus
from karum.notation.numbers import GLYPHS, sum_cdli_numerals, unify_fractions
from karum.notation.signs import spell_word

_DELETED_SIGNS = re.compile(r"<<[^<>]{0,200}>>|⟦[^⟦⟧]{0,200}⟧|«[^«»]{0,200}»|\[\[[^\[\]]{0,200}\]\]|°[^°\\]{0,200}\\|°")
# ATF's blank spaces, glosses, shifts of language and marks between columns.
_ATF_MARKUP = re.compile(
    r"\(\$[^$]{0,100}\$\)|\{\([^{}]{0,100}\)\}|\{\{[^{}]{0,100}\}\}|\[o\]"
    r"|(?<![^\s\[])(?:%[a-z0-9]+|&[0-9]*)(?![^\s\]])|(?<=[ \[])o(?![^\s\]])"
)
_MISWRITTEN_SIGN = re.compile(r"!\([^()]{1,30}\)")  # `5!(4)` is a 5 for which the scribe wrote 4.
_MEASURE = re.compile(r"ban2|bán|barig|iku|bur3|bur'u|esze3", re.IGNORECASE)
_EMPTY_BREAK = re.compile(r"\[[ .]*\]")
_DAMAGE_MARKS = re.compile(f"[{re.escape(DAMAGE_BRACKETS)}#?!*<>]")
_RAISED_LETTERS = re.compile("[ᵃᵇᵈᵉᶠᵍʰⁱᵏˡᵐⁿᵖʳˢᵗᵘᶻᴬᴮᴰᴱᴳᴴᴵᴷᴸᴹᴺᴾᴿᵀᵁ]+")
_DETERMINATIVE = re.compile(
    r"\((d|m|f|ki|TÚG|túg|TUG2|GIŠ|giš|DINGIR|MUNUS|LÚ|NA4|na4|URUDU|URU|KUR)\)(?:(?<=ki\))|(?=\S))"
)
_LOOSE_DETERMINATIVE = re.compile(r"(?:d(?<!\Sd)|\{d\}) +(?=[^\W\d])|d(?<![^ -]d)(?=[A-Z][A-ZŠ])")
_LOGOGRAM_SPAN = re.compile(r"_([^_]{1,300})_")
_NOTE = re.compile(r"\(([^()]{0,200})\)|\{([^{} ]{1,30} [^{}]{1,60})\}")
_TRANSLITERATED = re.compile(rf"(?=\S*[-0-9{GLYPHS}{GAP_MARK}])\S+|[A-ZŠṢṬÀ-Ú.]+|[šl][aá]|[aiuùúx]")
# One sign is both "less" and "not". CDLI may set it as a syllable between amounts, and as a logogram before a verb.
_SUBTRACTION = re.compile(
    rf"(?<!\S)([0-9]+|[{GLYPHS}]|(?:GÚ|ma-na|GÍN)(?= lá [0-9{GLYPHS} ]{{2,9}}(?:ma-na|GÍN|ŠE)\b)) lá (?=[0-9{GLYPHS}])"
)
_NEGATION = re.compile(
    rf"(?<!\S)(?<![0-9{GLYPHS}] )LÁ (?!ma-na|me-at|li-im)(?=[a-zšṣṭà-ú]+[0-9]*-|KÙ\.|AN\.NA|URUDU|SÍG|DUMU|DAM\.GÀR)"
)


@lru_cache(maxsize=256)  # Comparing a tablet's editions asks for each several times.
def normalize_source(text: str) -> str:
    """The text on one line, in the notation that models are trained on."""
    return until_stable(_rewrite, text)


def _rewrite(text: str) -> str:
    text = unify_characters(text).replace("–", "-").replace("—", "-")
    if any(mark in text for mark in ("$", "{(", "{{", "%", "&", "o")):  # Looking is much faster than the pattern.
        text = _ATF_MARKUP.sub("", text)
    text = strip_apparatus(text)
    text = _EMPTY_BREAK.sub(GAP_MARK, _DELETED_SIGNS.sub("", text))
    text = _DAMAGE_MARKS.sub("", _MISWRITTEN_SIGN.sub("", text))
    text = sum_cdli_numerals(_LOGOGRAM_SPAN.sub(lambda match: as_logogram(match[1]), text))
    text = _RAISED_LETTERS.sub(lambda match: "{" + unicodedata.normalize("NFKC", match[0]) + "}", text)
    text = _DETERMINATIVE.sub(r"{\1}", text)
    text = _NOTE.sub(_resolve_note, text)
    text = _LOOSE_DETERMINATIVE.sub("{d}", text)
    text = join_compounds(" ".join(map(spell_word, unify_fractions(text).split())))
    text = _NEGATION.sub("lá ", text) if "LÁ " in text else text
    return write_gaps(_SUBTRACTION.sub(r"\1 LÁ ", text) if " lá " in text else text)


def _resolve_note(match: re.Match[str]) -> str:
    """Parentheses hold a gap, signs to keep, or a remark to drop."""
    note = match[1] or match[2] or ""
    before = match.string[match.start() - 1 : match.start()]
    if tells_of_damage(note):
        return f" {GAP_MARK} "
    if before.isalpha() and note.isupper():  # `sulx(DUN)` names the sign that has this reading.
        return ""
    if before.isdigit() and (_MEASURE.fullmatch(note) or note.isdigit()):  # Neither may fuse with the number.
        return " " + note.upper()
    within_word = before == "-" or match.string[match.end() : match.end() + 1] == "-"
    return note if within_word or all(map(_TRANSLITERATED.fullmatch, note.split())) else ""
