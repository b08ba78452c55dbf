"""Numerals: one spelling for each value, and the value of each spelling."""

import re
from fractions import Fraction
from functools import lru_cache

FRACTIONS = {
    "½": Fraction(1, 2),
    "⅓": Fraction(1, 3),
    "⅔": Fraction(2, 3),
    "¼": Fraction(1, 4),
    "¾": Fraction(3, 4),
    "⅙": Fraction(1, 6),
    "⅚": Fraction(5, 6),
}
GLYPHS = "".join(FRACTIONS)
MINUS = (" LÁ ", " less ", " minus ")
_GLYPH_OF = {value: glyph for glyph, value in FRACTIONS.items()}

_DECIMAL = re.compile(r"(?<![\w.,/])([0-9]{1,9})(?:\.([0-9]{1,20})|,([0-9]{1,2}|[0-9]{4,20}))(?![0-9/]|[.,][0-9])")
_SLASHED = re.compile(r"(?<![\w/])(?<![0-9][.,])([1-9][0-9]?) ?/ ?([1-9][0-9]?)(?![0-9/]|[.,][0-9])")
_GLUED_GLYPH = re.compile(f"([0-9])\\+?(?=[{GLYPHS}])|([{GLYPHS}])(?=\\w)")
_CDLI_UNITS = {"disz": 1, "diš": 1, "asz": 1, "aš": 1, "u": 10, "gesz2": 60, "geš2": 60, "gesz'u": 600, "szar2": 3600}
_TURKISH_I = str.maketrans("İı", "ii")  # A pattern that ignores case takes both for an i.
_CDLI_NUMERAL = re.compile(
    rf"(?<![^\W_])(?<!/)([0-9]{{1,3}})(/[0-9])?\(((?i:{'|'.join(_CDLI_UNITS)}))(?:@[a-z])?\)",
)
_CDLI_RUN = re.compile(rf"{_CDLI_NUMERAL.pattern}(?:(?: +|[-.]){_CDLI_NUMERAL.pattern})*")
_UNREAD_NUMERAL = re.compile(rf"(?<![^\W_])(?i:[nx]\((?:{'|'.join(_CDLI_UNITS)})\))")
_COMPOUND = re.compile(
    r"(?<!\S)(?=[0-9]{1,2} (?:li-im|me-at))"
    r"(?:([0-9]{1,2}) li-im(?!\S))?(?: ?([0-9]{1,2}) me-at(?!\S))?(?: ([0-9]{1,2})(?!\S| li-im| me-at))?"
)
# Editors write `10+[5]` for a numeral that is partly restored.
_SUM = re.compile(r"(?<![\w/+])(?<![0-9][.,])[0-9]{1,4}(?:\+[0-9]{1,4}){1,5}(?![0-9/+]|[.,][0-9])")
_WHOLE_OR_MIXED = f"[0-9]{{1,9}}(?:\\.[0-9]{{1,9}}|(?: [0-9]{{1,2}})?/[1-9][0-9]?| [{GLYPHS}])?|[{GLYPHS}]"
NUMBER = re.compile(f"(?<![\\w/])(?<![0-9]\\.)(?:{_WHOLE_OR_MIXED})(?![0-9])")


def unify_fractions(text: str) -> str:
    """Write `2.5`, `2 1/2` and `2½` as `2 ½`. A fraction with no glyph stays as it is."""
    text = _DECIMAL.sub(_decimal_to_glyph, text)
    if "/" in text:
        text = _SLASHED.sub(_slashed_to_glyph, text)
    return _GLUED_GLYPH.sub(r"\1\2 ", text)


def _decimal_to_glyph(match: re.Match[str]) -> str:
    whole, glyph = int(match[1]), _glyph_of_decimals(match[2] or match[3])
    return match[0] if not glyph else f"{whole} {glyph}" if whole else glyph


@lru_cache(maxsize=1024)
def _glyph_of_decimals(digits: str) -> str:
    # 0.333 is a third, cut or rounded; 0.3 is not.
    tolerance = Fraction(1, 10 ** min(len(digits), 4)) if len(digits) >= 3 else Fraction(1, 10**9)
    return next((glyph for glyph, value in FRACTIONS.items() if abs(Fraction(f"0.{digits}") - value) < tolerance), "")


def _slashed_to_glyph(match: re.Match[str]) -> str:
    numerator, denominator = int(match[1]), int(match[2])
    if numerator >= denominator:
        return match[0]
    return _GLYPH_OF.get(Fraction(numerator, denominator), f"{numerator}/{denominator}")


def sum_cdli_numerals(text: str) -> str:
    """Write CDLI's sign-by-sign numerals, such as `1(u) 5(disz)`, as values."""
    return _CDLI_RUN.sub(_sum_run, _UNREAD_NUMERAL.sub("x", text)) if "(" in text else text


def _sum_run(run: re.Match[str]) -> str:
    numbers: list[str] = []
    last_unit = 0
    for count, denominator, name in _CDLI_NUMERAL.findall(run[0]):
        unit = _CDLI_UNITS[name.translate(_TURKISH_I).casefold()]
        if denominator:
            numbers.append(count + denominator)
        elif unit < last_unit:  # Within one number the signs descend.
            numbers[-1] = str(int(numbers[-1]) + int(count) * unit)
        else:
            numbers.append(str(int(count) * unit))
        last_unit = 0 if denominator else unit
    return " ".join(numbers) + " " * run.string[run.end() : run.end() + 1].isalpha()


def fold_compounds(source: str) -> str:
    """Write `2 me-at 45` as `245` and `10+5` as `15`, so that a model has only to copy it."""

    def fold(match: re.Match[str]) -> str:
        thousands, hundreds, rest = (int(group or 0) for group in match.groups())
        return str(1000 * thousands + 100 * hundreds + rest) if match[1] or match[2] else match[0]

    if "+" in source:
        source = _SUM.sub(lambda match: str(sum(map(int, match[0].split("+")))), source)
    return _COMPOUND.sub(fold, source) if "me-at" in source or "li-im" in source else source


def number_value(numeral: str) -> Fraction:
    """The value of a match of `NUMBER`."""
    return sum((FRACTIONS.get(part) or Fraction(part) for part in numeral.split()), Fraction(0))


def quantities(text: str) -> list[Fraction]:
    """The numbers of a normalised text, by value: `6 me-at 3` is 603, and `12 LÁ ¼` is 11 ¾."""
    text = fold_compounds(text)
    values: list[Fraction] = []
    end = 0
    for match in NUMBER.finditer(text):
        value = number_value(match[0])
        if values and text[end : match.start()] in MINUS:
            values[-1] -= value
        else:
            values.append(value)
        end = match.end()
    return values
