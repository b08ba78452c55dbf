"""Normalise a translation."""

import re
from enum import StrEnum

from karum.notation.characters import (
    DAMAGE_BRACKETS,
    GAP,
    GAP_MARK,
    SUPERSCRIPT_DIGITS,
    unify_characters,
    until_stable,
    write_gaps,
)
from karum.notation.numbers import GLYPHS, unify_fractions


class Profile(StrEnum):
    """`competition` keeps parentheses and quotation marks, as the challenge's references do; `plain` drops them."""

    COMPETITION = "competition"
    PLAIN = "plain"


_GRAMMAR = r"(?:fem|masc|plur|plural|pl|sing|singular|sg|dual|sic)\b[.,!]? ?"
_REMARK = re.compile(rf" ?\((?:(?:{_GRAMMAR}){{1,3}}|[?!]*|(?:lit\.|literally|i\.e\.|or:)[^()]{{0,200}})\)")
_DAMAGE_REMARK = re.compile(
    r"[(\[](?:[\w ]{1,20} )?(?:broken|break|lines? (?:missing|lost)|illegible|lacuna)(?: off| away)?[)\]]",
    re.IGNORECASE,
)
_UNREAD = re.compile(r"P(?<!\wP)N\b|x(?<!\wx)x*\b|X(?<!\wX)(?<![Mm]onth X)(?<![Mm]onth: X)\b|\[ *\]|\.\.")
_MARKS = re.compile(f"[{re.escape(DAMAGE_BRACKETS)}<>*{SUPERSCRIPT_DIGITS}]")
# Hebrew and Arabic letters are what a PDF's special signs become when they are copied out.
_STRAY_LETTER = re.compile("[\u0590-\u06ff\ufffd]")
_ATF_MARKUP = re.compile(
    r"@(?:i|akk|sux|b|r)\{([^{}]{0,500})\}|@\?|\?@|\^[0-9]{1,3}\^"
    r'|@bib\{[^{}]{0,500}\}|(?<!\S)@(?=["A-ZŠ])|(?<=")@'
)
_STOP_BEFORE_GAP = re.compile(r"(?<=[\w)?])\.(?= (?:\.\.\.|…))")
_SPACED_COMMA = re.compile(r" ,(?=[^\W\d])")
_MORE_THAN = re.compile(f"(?<=[0-9])( ?)\\+ ?(?={GAP_MARK})|(?<={GAP_MARK})( ?)\\+ ?(?=[0-9{GLYPHS}{GAP_MARK}])")
_ROMAN = ["I", "II", "III", "IV", "V", "VI", "VII", "VIII", "IX", "X", "XI", "XII"]
# In "this month I paid", the I is a pronoun.
_MONTH = re.compile(rf"\b([Mm]onth:?) ({'|'.join(_ROMAN[1:])}|I(?= I\b| of\b| in\b|[,.;:)]|$))\b")
_TWELFTHS = re.compile(r"(?<![\w/.])(?:([0-9]{1,9}) )?(1|5|7|11)/12 (?:of a )?(shekels?)\b")
_RATE = re.compile(r"\b(shekels?|minas?) ?/ ?(?=month|year|mina|talent)")
_ALTERNATIVE = re.compile(r"(?<=[^\W\d_½⅓⅔¼¾⅙⅚]) ?/ ?[^\W\d_½⅓⅔¼¾⅙⅚][\w'ʾ-]*")
_LOST_WORD_HYPHEN = re.compile(r"(?<!\S)-(?=[a-z])")
_SPACE_BEFORE_STOP = re.compile(r" (?=[.,;:!?](?:[\s\"']|$))")
_PARENTHESIS = re.compile(r"\([^()]*\)")


def normalize_target(text: str, profile: Profile = Profile.COMPETITION) -> str:
    """The translation on one line, without the editor's apparatus."""
    return until_stable(_rewrite_plain if profile == Profile.PLAIN else _rewrite, text)


def _rewrite(text: str) -> str:
    text = _ATF_MARKUP.sub(r"\1", text)
    text = " ".join(_STRAY_LETTER.sub(" ", unify_characters(_STOP_BEFORE_GAP.sub(f". {GAP}", text))).split())
    text = _DAMAGE_REMARK.sub(GAP_MARK, _REMARK.sub("", text))
    text = _MARKS.sub("", _UNREAD.sub(GAP_MARK, text))
    text = _MONTH.sub(lambda match: f"{match[1]} {_ROMAN.index(match[2]) + 1}", text)
    text = _TWELFTHS.sub(_twelfths_to_grains, unify_fractions(text))
    text = _ALTERNATIVE.sub("", _RATE.sub(r"\1 per ", text))
    text = _SPACE_BEFORE_STOP.sub("", _LOST_WORD_HYPHEN.sub("", _SPACED_COMMA.sub(", ", text)))
    text = _MORE_THAN.sub(lambda match: match[1] or match[2] or "-", text)
    return write_gaps(_drop_stray_quotes(text))


def _rewrite_plain(text: str) -> str:
    return _rewrite(_PARENTHESIS.sub("", text).replace('"', ""))


def _twelfths_to_grains(match: re.Match[str]) -> str:
    """A twelfth of a shekel is 15 grains, which is what the tablets say."""
    whole, twelfths, unit = match.groups()
    if twelfths == "11":
        shekels = int(whole or 0) + 1
        return f"{shekels} shekel{'s' if shekels > 1 else ''} less 15 grains"
    amount = " ".join(filter(None, [whole, {"1": "", "5": "⅓", "7": "½"}[twelfths]]))
    return f"{amount} {unit} 15 grains" if amount else "15 grains"


def _drop_stray_quotes(text: str) -> str:
    """Of doubled or detached quotation marks at the end, keep one only if it closes a quotation."""
    body = text.rstrip('" ')
    if text[len(body) :].rstrip() in ("", '"'):
        return text
    return body + '"' * (body.count('"') % 2)
