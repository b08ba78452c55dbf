"""Name the glyphs of a font whose text layer lies. Their places are exact, and each is printed many times."""

from collections import Counter, defaultdict
from collections.abc import Hashable, Sequence

import numpy as np

from karum.mining.glyphs import Glyphs
from karum.mining.ocr.ink import Picture
from karum.mining.ocr.recognizer import Recognizer
from karum.mining.ocr.scans import Sheet
from karum.mining.ocr.segments import Baseline
from karum.mining.pages import Line
from karum.mining.triage import is_odd

_MOST_CHANGED, _MOST_ASTRAY = 0.4, 0.001  # Shares of a page's glyphs, beyond which its text layer is of no use.
_LOOK_ALIKE = ("Il1|ı![]/", "O0o°", "'’‘ʾʿ\"“”", "-–—", ".,", ":;", "x×", "şṣ")


def name_glyphs(
    glyphs: Glyphs,
    shapes: Sequence[Hashable],
    lines: Sequence[Line],
    grey: Picture,
    points: float,
    recognizer: Recognizer,
) -> list[str] | None:
    """The right character for each glyph, by a vote among those that have its font, code and outline's box."""
    read, astray = _read_in_place(glyphs, lines, grey, points, recognizer)
    keys = list(zip(glyphs.font.tolist(), glyphs.characters, shapes, strict=True))
    votes: dict[Hashable, Counter[str]] = defaultdict(Counter)
    for key, text in zip(keys, read, strict=True):
        if text:
            votes[key][text] += 1
    names = [_chosen(key[1], text, votes[key], recognizer.alphabet) for key, text in zip(keys, read, strict=True)]
    changed = sum(name != character for name, character in zip(names, glyphs.characters, strict=True))
    return None if changed > _MOST_CHANGED * len(names) or astray > 1 + _MOST_ASTRAY * len(names) else names


def _chosen(claimed: str, read: str, votes: Counter[str], alphabet: str) -> str:
    if not claimed or not votes:
        return claimed
    (winner, count), total = votes.most_common(1)[0], votes.total()
    if not is_odd(claimed):
        is_like = claimed.lower() in winner.lower() or any(claimed in each and winner in each for each in _LOOK_ALIKE)
        # One or two readings are too few to overrule a likely character, unless they show what ASCII lacks.
        is_overruled = count > 2 or (not winner.isascii() and winner.isalnum())
        if 4 * votes[claimed] >= total or claimed not in alphabet or is_like or not is_overruled:
            return claimed
    # Letters such as á and à may have one box, and be given one code.
    return read if 4 * votes[read] > total or (len(read) == 1 and votes[read] > 1) else winner


def _read_in_place(
    glyphs: Glyphs, lines: Sequence[Line], grey: Picture, points: float, recognizer: Recognizer
) -> tuple[list[str], int]:
    """What is read at each glyph, and how many letters are read where the text layer has none."""
    read, astray = [""] * len(glyphs.characters), 0
    sheet = Sheet(255 - grey, float(np.median(glyphs.size)) / points, recognizer)
    heights, shown = np.array([line.y for line in lines]), np.array(list(map(bool, glyphs.characters)))
    # Small glyphs are more often raised than lowered.
    row = abs((glyphs.baseline + 0.15 * glyphs.size)[:, None] - heights).argmin(1)
    for number, line in enumerate(lines):
        if not len(own := np.flatnonzero((row == number) & shown)):
            continue
        left, right = glyphs.left[own], glyphs.right[own]
        ends = np.clip((left.min(), right.max()), 0, glyphs.width) / points
        letters = sheet.read(ends[0], ends[1], Baseline.level(line.y / points), max(5, line.size) / points)
        for character, x in zip(letters.text, (letters.x * points).tolist(), strict=True):
            if character != " ":
                distances = np.maximum(left - x, x - right)
                if distances.min() < 0.1 * line.size:
                    read[own[distances.argmin()]] += character
                else:
                    astray += character.isalpha()
    return read, astray
