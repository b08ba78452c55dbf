"""Set a transliteration as editions print it, with the editor's own lines, numbers and brackets."""

import re
import unicodedata
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from enum import StrEnum
from typing import NamedTuple

from karum.notation.characters import GAP, SUBSCRIPT_DIGITS
from karum.notation.signs import special_letters
from karum.notation.words import LINE_NUMBER, is_apparatus, opens_line, written_tokens

PRINTED_GAP = "[…]"
_HALF_BRACKETS = str.maketrans("⌈⌉⌜⌝˹˺⌊⌋", "⸢⸣⸢⸣⸢⸣⸤⸥")  # Editors borrow these for want of the right ones.
_LETTERS = r"(?:[^\W\d_½⅓⅔¼¾⅙⅚⁰¹²³⁴-⁹₀-ₓᴬ-ᶻʰ-ʸⁱ]|(?<=[sStT]),(?=[a-zA-Z0-9#]))+"
_REMARK_MARKS = re.compile(r"^[@$ ]+|(?<=^\()\$ ?| ?\$(?=\)$)")
_PIECE = re.compile(
    rf"(?P<gap>{GAP}|<big_gap>)|(?P<switch>_)|(?P<numeral>[0-9/]{{1,9}}\([a-z0-9'@]+\))(?P<chipped>#?)"
    r"|\{(?P<determinative>[^{}]{1,30})\}|\((?P<marked>d|m|f|ki|TÚG|GIŠ)\)"
    r"|(?P<raised>[ᴬ-ᶻʰ-ʸⁱ]+|(?<![^\s\[-])d(?=[A-Z][A-ZŠ]))"
    rf"|(?P<sign>{_LETTERS})(?P<close>[\]⸣]?)(?P<index>[0-9{SUBSCRIPT_DIGITS}ₓ]{{0,2}})(?P<damaged>#?)"
    r"|(?P<flag>[?!*]+|#)|.",
    re.DOTALL,
)


class Style(StrEnum):
    PLAIN = "plain"
    SYLLABLE = "syllable"
    LOGOGRAM = "logogram"
    DETERMINATIVE = "determinative"
    INDEX = "index"
    FLAG = "flag"
    APPARATUS = "apparatus"


class Piece(NamedTuple):
    text: str
    style: Style


@dataclass(frozen=True, slots=True)
class Token:
    """What stands between two spaces. `words` are the indices of the sentence's normalised words that it gave."""

    pieces: list[Piece]
    words: list[int]


@dataclass(slots=True)
class Line:
    number: str
    tokens: list[Token]


class Typesetter:
    """For the sentences of one text, in order, since ATF's `_logograms_` may run on into the next."""

    def __init__(self) -> None:
        self._in_logogram = False

    def lines(self, written: str, words: Sequence[str]) -> list[Line]:
        tokens, places = written_tokens(written, words)
        given = defaultdict(list)
        for word, place in enumerate(places):
            for index in place:
                given[index].append(word)
        lines: list[Line] = []
        for index, token in enumerate(tokens):
            text = unicodedata.normalize("NFC", token[0])
            if opens_line(tokens, index):
                lines.append(Line("", []))
                self._in_logogram &= not index
            line, is_wordless = lines[-1].tokens, index not in given
            if is_wordless and LINE_NUMBER.match(text) and not (lines[-1].number or any(each.words for each in line)):
                lines[-1].number = text  # A side may stand before it.
                continue
            if text.startswith(("@", "$", "($")) or (is_wordless and is_apparatus(text)):
                pieces = [Piece(_REMARK_MARKS.sub("", text), Style.APPARATUS)]
            else:
                pieces = self.pieces(text)
            if line and given.get(index) == line[-1].words:  # As in `2 ½`.
                line[-1].pieces.extend([Piece(" ", Style.PLAIN), *pieces])
            else:
                line.append(Token(pieces, given.get(index, [])))
        return lines

    def pieces(self, text: str) -> list[Piece]:
        merged: list[Piece] = []
        for piece in (
            piece
            for match in _PIECE.finditer(text.translate(_HALF_BRACKETS))
            for piece in self._pieces(match)
            if piece.text
        ):
            if merged and merged[-1].style == piece.style:
                merged[-1] = Piece(merged[-1].text + piece.text, piece.style)
            else:
                merged.append(piece)
        return merged

    def _pieces(self, match: re.Match[str]) -> Iterator[Piece]:
        if match["switch"]:
            self._in_logogram = not self._in_logogram
        elif raised := match["determinative"] or match["marked"] or match["raised"]:
            sign = special_letters(unicodedata.normalize("NFKC", raised))
            yield Piece(f"⸢{sign.replace('#', '')}⸣" if "#" in sign else sign, Style.DETERMINATIVE)
        elif match["chipped"]:
            yield Piece(f"⸢{special_letters(match['numeral'])}⸣", Style.PLAIN)
        elif sign := match["sign"]:
            sign = special_letters(sign)
            is_unread = not sign.strip("xX")
            sign = sign.upper() if self._in_logogram and not is_unread else sign
            yield Piece("⸢" * bool(match["damaged"]), Style.PLAIN)
            yield Piece(sign, Style.PLAIN if is_unread else Style.LOGOGRAM if sign.isupper() else Style.SYLLABLE)
            yield Piece(match["close"], Style.PLAIN)
            yield Piece(unicodedata.normalize("NFKC", match["index"]), Style.INDEX)
            yield Piece("⸣" * bool(match["damaged"]), Style.PLAIN)
        elif match["flag"]:
            yield Piece(match[0], Style.FLAG)
        elif match[0] == "-" and self._in_logogram:
            yield Piece(".", Style.PLAIN)
        else:
            yield Piece(PRINTED_GAP if match["gap"] else special_letters(match[0]), Style.PLAIN)


def printed_english(text: str) -> str:
    return text.replace(GAP, PRINTED_GAP)


def plain_lines(text: str) -> list[Line]:
    """For a heading or a remark, which counts as one word."""
    return [Line("", [Token([Piece(line, Style.PLAIN)], [0])]) for line in text.splitlines()]
