"""Put accents that a PDF draws as glyphs of their own onto their letters."""

import unicodedata

import numpy as np

from karum.mining.glyphs import Glyphs

_ABOVE = {"´": "\u0301", "`": "\u0300", "ˊ": "\u0301", "ˋ": "\u0300", "ˇ": "\u030c", "¯": "\u0304", "ˉ": "\u0304"}
_ABOVE |= {"ˆ": "\u0302", "¨": "\u0308", "˘": "\u0306", "˙": "\u0307", "˜": "\u0303", "¸": "\u0327"}
_BELOW = {".": "\u0323", "˙": "\u0323", "˘": "\u032e", "¯": "\u0331", ",": "\u0327"}
_COMBINING = {chr(code) for code in range(0x300, 0x370)}
_ACCENTS = {*_ABOVE, *_COMBINING}
_TAKES = {"\u030c": "scgzSCGZ", "\u0327": "cstCST", "\u0306": "ghGH"}  # Any other accent goes on a vowel.


def compose_accents(glyphs: Glyphs) -> None:
    """An accent's own character is left empty."""
    characters, size = glyphs.characters, glyphs.size
    # TeX makes a dot below from a full stop, which it lowers.
    drop = np.diff(glyphs.baseline, prepend=0) / size
    lowered = [index for index in np.flatnonzero((drop > 0.08) & (drop < 0.9)).tolist() if characters[index] in _BELOW]
    above = [] if _ACCENTS.isdisjoint(characters) else [i for i, each in enumerate(characters) if each in _ACCENTS]
    for index in sorted({*lowered, *above}):
        if (letter := _letter_of(glyphs, index)) is None:
            continue
        accent = characters[index]
        is_below = glyphs.baseline[index] - glyphs.baseline[letter] > 0.08 * size[letter]
        if mark := accent if accent in _COMBINING else (_BELOW if is_below else _ABOVE).get(accent):
            base = characters[letter].replace("ı", "i")
            mark = "\u032e" if mark == "\u0306" and base in "hH" else mark
            characters[letter], characters[index] = unicodedata.normalize("NFC", base + mark), ""
            if letter == index + 1 and glyphs.right[index] < glyphs.left[letter] + 0.15 * size[letter]:
                glyphs.left[letter] = glyphs.left[index]  # It stood before its letter, and must leave no gap.


def _letter_of(glyphs: Glyphs, index: int) -> int | None:
    """The letter that it stands on or under; else the next one, if that can bear it."""
    characters, accent = glyphs.characters, glyphs.characters[index]
    if accent in _COMBINING and index and not glyphs.spaced[index] and characters[index - 1].isalpha():
        return index - 1
    middle = (glyphs.left[index] + glyphs.right[index]) / 2
    rise = (glyphs.baseline - glyphs.baseline[index]) / glyphs.size
    near = np.flatnonzero((glyphs.left < middle) & (middle < glyphs.right) & (rise > -0.95) & (rise < 0.5)).tolist()
    if letters := [
        each for each in near if each != index and characters[each].isalpha() and characters[each] not in _ABOVE
    ]:
        return min(
            letters, key=lambda each: abs(glyphs.left[each] + glyphs.right[each] - 2 * middle) + abs(rise[each]) * 9
        )
    after = "".join(characters[index + 1 : index + 2])
    if accent in _ABOVE and after and after in _TAKES.get(_ABOVE[accent], "aeiouıAEIOU"):
        return index + 1 if abs(glyphs.left[index + 1] - glyphs.right[index]) < 0.15 * glyphs.size[index] else None
    return None
