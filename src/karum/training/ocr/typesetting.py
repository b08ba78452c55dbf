"""Set a line of words in type, and note where each character stands."""

import re
from collections.abc import Iterable
from random import Random
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from karum.training.ocr.texts import BOLD, ITALIC, LOWERED, RAISED, SMALL_CAPS, SPACED, Piece
from karum.training.ocr.typefaces import FINE_EM, Family, stamp

SHEET_HEIGHT, SHEET_BASELINE = 4 * FINE_EM, 5 * FINE_EM // 2
_LIGATURES = {"ffi": "ﬃ", "ff": "ﬀ", "fi": "ﬁ", "fl": "ﬂ"}
_SORTS = re.compile("ffi|ff|fi|fl|.")
_READ_AS = {"…": "...", "′": "'"}


class Letter(NamedTuple):
    character: str
    x: float  # Its middle.
    look: int


def set_line(
    words: Iterable[list[Piece]], family: Family, width: int, random: Random
) -> tuple[NDArray[np.uint8], list[Letter]]:
    """As many characters as fit."""
    sheet, letters = np.zeros((SHEET_HEIGHT, width + FINE_EM), np.uint8), list[Letter]()
    tracking = FINE_EM * max(-0.035, random.gauss(0.003, 0.016))
    space = family.faces[0].glyph(" ").advance * random.choice((0.5, 0.75, 0.9, 1, 1, 1, 1, 1.15, 1.4, 1.8))
    script, small_caps = random.choice((0.6, 0.68, 0.76, 0.84)), random.choice((0.76, 0.84))
    rise, fall = random.uniform(0.28, 0.52) * FINE_EM, random.uniform(0.11, 0.34) * FINE_EM
    pieced, has_ligatures, wobble = random.random() < 0.25, random.random() < 0.6, random.choice((0, 0, 0.3, 0.7))
    x = random.uniform(0.15, 0.8) * FINE_EM
    for word in words:
        for text, look in word:
            look &= ~BOLD if look & (BOLD | ITALIC) not in family.faces else ~0
            face = family.faces[look & (BOLD | ITALIC)]
            scale = script if look & (RAISED | LOWERED) else small_caps if look & SMALL_CAPS else 1
            y = SHEET_BASELINE - rise * bool(look & RAISED) + fall * bool(look & LOWERED)
            for sort in _SORTS.findall(text) if has_ligatures and not look & SPACED else text:
                if sort == " ":
                    letters.append(Letter(" ", x + space / 2, look))
                    x += space + 2 * max(0, tracking)
                    continue
                glyph, read = face.glyph(_LIGATURES.get(sort, sort), scale, pieced), _READ_AS.get(sort, sort)
                if x + glyph.advance > width - 0.15 * FINE_EM:
                    return sheet, letters[:-1] if letters[-1].character == " " else letters
                stamp(sheet, glyph, round(x + 0.5 * random.random()), round(y + wobble * random.gauss()))
                step = glyph.advance / len(read)
                letters += [Letter(each, x + (index + 0.5) * step, look) for index, each in enumerate(read)]
                x += glyph.advance + tracking + wobble * random.gauss() + 0.1 * FINE_EM * bool(look & SPACED)
        gap = random.choices((space * random.uniform(0.85, 1.15), random.uniform(0.5, 2) * FINE_EM), (19, 1))[0]
        gap += 2 * max(0, tracking) + 0.12 * FINE_EM * bool(look & SPACED)
        if look & RAISED and len(word) == 1 and random.random() < 0.4:  # A line number may touch its word.
            continue
        letters.append(Letter(" ", x + min(gap, space) / 2, look))
        x += gap
    return sheet, letters
