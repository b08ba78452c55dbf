"""Character-level cleaning that transliterations and translations share."""

import re
import unicodedata
from collections.abc import Callable

GAP = "<gap>"
# While rules run, a gap is one private character, which rules about brackets and letters cannot touch.
GAP_MARK = "\ue000"
SUPERSCRIPT_DIGITS = "⁰¹²³⁴⁵⁶⁷⁸⁹"
SUBSCRIPT_DIGITS = "₀₁₂₃₄₅₆₇₈₉"
DAMAGE_BRACKETS = "[]⸢⸣⸤⸥⌈⌉⌊⌋˹˺⌜⌝"
NO_BREAK_SPACES = "\u00a0\u202f"
_NO_BREAK_SPACE = re.compile(f"[{NO_BREAK_SPACES}]")

_INVISIBLE = re.compile("[\x00-\x08\x0e-\x1b\x7f\u00ad\u200b-\u200f\u202a-\u202e\u2060\ufeff\ue000]")
_LOOK_ALIKES = {
    **dict.fromkeys("ḫẖȟḥ", "h"),
    **dict.fromkeys("ḪȞḤ", "H"),
    **dict.fromkeys("‐‑‒−", "-"),
    **dict.fromkeys("“”„‟", '"'),
    **dict.fromkeys("‘’‚′", "'"),
    **dict(zip(SUBSCRIPT_DIGITS, "0123456789", strict=True)),
    "⁄": "/",
    "…": "...",
    "ﬁ": "fi",
    "ﬂ": "fl",
}
_LOOK_ALIKE = re.compile(f"[{''.join(_LOOK_ALIKES)}]")
_TYPESET_FRACTION = re.compile(
    f"[{SUPERSCRIPT_DIGITS}]{{1,2}}[/⁄][0-9{SUPERSCRIPT_DIGITS}{SUBSCRIPT_DIGITS}]{{1,2}}|[⅐-⅒⅕-⅘⅛-⅞]"
)
# The dot of `5. ...` is the line number's.
_GAP_TAG = re.compile(r"<(?i:(?:big[_ ])?gap)>|\.(?<![0-9']\.)(?: ?\.){2,}|\.\.\.+")
_GAP_RUN = re.compile(f"{GAP_MARK}(?:[ +-]*{GAP_MARK})+")
_DAMAGE_NOTE = re.compile(
    r"\b(?:broken|breaks?|missing|lost|destroyed|damaged|illegible|effaced|lacuna|traces|gap"
    r"|abgebrochen|zerstört|lücke|kırık|cassé|lacune)\b",
    re.IGNORECASE,
)
# Composing sorts the marks on a letter, in quadratic time. Unicode's stream-safe format (UAX 15) allows 30.
_MOST_MARKS = 30
_PILE_OF_MARKS = re.compile(rf"([^\w\x00-\u02ff]{{{_MOST_MARKS}}})([^\w\x00-\u02ff]+)")


def composed(text: str) -> str:
    """The text with each accented letter as one character."""
    if unicodedata.is_normalized("NFC", text):
        return text
    return unicodedata.normalize("NFC", _PILE_OF_MARKS.sub(_without_surplus_marks, text))


def _without_surplus_marks(pile: re.Match[str]) -> str:
    return pile[1] + "".join(char for char in pile[2] if unicodedata.category(char)[0] != "M")


def plain_spaces(text: str) -> str:
    return _NO_BREAK_SPACE.sub(" ", text)


def unify_characters(text: str) -> str:
    """Compose accents, drop what is invisible, choose one of each set of look-alikes and mark gaps."""
    text = composed(_INVISIBLE.sub("", text))
    text = _TYPESET_FRACTION.sub(lambda match: " " + unicodedata.normalize("NFKC", match[0]), text)
    text = _LOOK_ALIKE.sub(lambda match: _LOOK_ALIKES[match[0]], text)
    return _GAP_TAG.sub(GAP_MARK, text)


def write_gaps(text: str) -> str:
    """Collapse spaces, and write each run of gap marks as one tag."""
    return _GAP_RUN.sub(GAP_MARK, " ".join(text.split())).replace(GAP_MARK, GAP)


def tells_of_damage(note: str) -> bool:
    return _DAMAGE_NOTE.search(note) is not None


def until_stable(rewrite: Callable[[str], str], text: str) -> str:
    """Repeat a rewrite, since removing one mark can uncover another. Real text settles in one pass."""
    for _ in range(20):
        rewritten = rewrite(text)
        if rewritten == text:
            break
        text = rewritten
    return text


def strip_accents(text: str) -> str:
    return "".join(char for char in unicodedata.normalize("NFD", composed(text)) if not unicodedata.combining(char))
