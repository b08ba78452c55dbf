"""The apparatus around a tablet's lines: their numbers, side marks and notes on damage."""

import re
import unicodedata
from itertools import pairwise

from karum.notation.characters import GAP_MARK, SUPERSCRIPT_DIGITS, tells_of_damage

_SIDE = (
    r"(?i:obverse|reverse|envelope|(?:lower |upper |left |right )?edge|(?:obv|rev|vs|rs)(?=\b[^-]|$)"
    r"|(?:lo|le|up|[lur])\. ?e(?:dge|d)?\.|[ulo]\. ?rd\.|(?:öy|ay|tr)\.)|(?:[ore]|K)\.(?=\s|$)"
)
_UNIT = r"(?:ma-na|me-at|li-im|G[ÍI]N|GÚ|ŠE|TÚG)"
_IN_PARENTHESES = rf"\([0-9]{{1,3}}'*\)(?! {_UNIT})"  # Before a unit it is a number that the editor supplied.
_LINE_NUMBER = rf"[0-9]{{1,3}}[a-c]?(?:'*[.)]|'+:?|:)|{_IN_PARENTHESES}"
_ATF_NUMBER = r"(?:[A-Za-z]\+?)?[0-9]{1,4}'*+[a-z]?'*(?:-[0-9]{1,4}'*[a-z]?|\.[a-z][0-9]?)?\."
_LABELS = re.compile(
    rf"^(?:\s*(?:(?:{_SIDE})[.:]?(?=[\s0-9]|$)|(?:{_ATF_NUMBER}|{_LINE_NUMBER})(?=\s|$)|[0-9]{{1,3}}'*\.(?=[a-zš\[])))+"
)
_RUNNING_LABEL = re.compile(
    rf"(?<!\S)(?:[0-9]{{1,3}}'*\.(?= \S)|[0-9]{{1,3}}'+(?!\S)|{_IN_PARENTHESES}|(?i:obv|rev|lo\.e|[ul]\.e)\.(?!\S))"
    rf"|[{SUPERSCRIPT_DIGITS}]+"
)
_RAISED_INDEX = re.compile(rf"(?<=[A-Za-zšŠ])[{SUPERSCRIPT_DIGITS}]{{1,2}}(?=[-.]\w)")
_LAST_UNDERSCORE = re.compile(r"(?<![^\s_])[^\s_]*_[^\s_]*+(?=[^_]*$)")
_LETTER = "[A-Za-zÀ-žṢṣṬṭ]"
_WORD_GOES_ON = re.compile(rf"[\[⸢<]?-[\[⸢<]?{_LETTER}")
_ENDS_IN_A_SIGN = re.compile(rf"{_LETTER}[0-9]{{0,2}}[\]⸣>#?!*]*$")
_BARE_NUMBER = re.compile(r"([0-9]{1,3})\s+(\S+)")
_UNCOUNTABLE = re.compile(r"a-na|i-na|um-ma|šu-ma|ki-ma|iš-t[ùí]|i-ṣé-er|[uùú]|l[aá]|\S+-ma|IGI|KIŠIB|[0-9][0-9./]*")


def strip_apparatus(text: str) -> str:
    """Join a text's lines into one, without line numbers, side marks or ATF's structure lines."""
    lines = [stripped for line in text.splitlines() if (stripped := _strip_line(line.strip()))]
    for index in _bare_line_numbers(lines) if len(lines) > 1 else ():
        lines[index] = lines[index].split(maxsplit=1)[1]
    joined = "".join(line + " " * (not runs_on(line, after)) for line, after in pairwise([*lines, ""]))
    return _RUNNING_LABEL.sub(" ", _RAISED_INDEX.sub(lambda match: unicodedata.normalize("NFKC", match[0]), joined))


def runs_on(line: str, after: str) -> bool:
    """Whether the editor split a word between two lines, with the hyphen on either."""
    return line.endswith("-") or bool(_WORD_GOES_ON.match(after) and _ENDS_IN_A_SIGN.search(line[-8:]))


def _strip_line(line: str) -> str:
    if line.startswith("$"):
        return GAP_MARK if tells_of_damage(line) else ""
    if line.startswith(("@", "&P", "&X", "#", ">>", "//", "==", "=:")):
        return ""
    if line.count("_") % 2:  # Left open, it would turn the next lines inside out.
        line = _LAST_UNDERSCORE.sub(lambda match: f"_{match[0].replace('_', '')}_", line)
    return _LABELS.sub("", line).strip()


def _bare_line_numbers(lines: list[str]) -> list[int]:
    """The lines whose first number is the editor's: on every line, or on every fifth."""
    openings = {index: match for index, line in enumerate(lines) if (match := _BARE_NUMBER.match(line))}
    every = [index for index, line in enumerate(lines) if any(map(str.isdigit, line)) or "-" in line]
    numbers = [int(openings[index][1]) for index in every if index in openings]
    if len(every) > 1 and numbers and numbers == list(range(numbers[0], numbers[0] + len(every))):
        numbered = every
    else:
        numbered = list(range(4, len(lines), 5))
        if not all(index in openings and int(openings[index][1]) == index + 1 for index in numbered):
            return []
        numbered += [0] * (bool(numbered) and 0 in openings and openings[0][1] == "1")
        # Editors also number the first line of a side.
        own = (index for index, match in openings.items() if int(match[1]) == index + 1 and index not in numbered)
        numbered += [index for index in own if _UNCOUNTABLE.fullmatch(openings[index][2])] * bool(numbered)
    # A list could have 2 of one thing and 3 of the next, and a lost quantity is the worse mistake.
    words = [openings[index][2] for index in numbered]
    weighs = any(
        re.match(_UNIT, word) and not (index and lines[index - 1][-1].isnumeric())
        for index, word in zip(numbered, words, strict=True)
    )
    return numbered if any(map(_UNCOUNTABLE.fullmatch, words)) and not weighs else []
