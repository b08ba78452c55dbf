"""Batches of worn strips with their answers. A batch depends on its number alone."""

import math
from collections.abc import Sequence
from itertools import accumulate
from random import Random
from typing import NamedTuple

import cv2
import numpy as np
import torch
from torch import Tensor

from karum.mining.ocr.strips import BASELINE, EM, FRAME, HEIGHT
from karum.training.ocr.texts import ALPHABET, BOLD, ITALIC, LOWERED, RAISED, Writer
from karum.training.ocr.typefaces import FINE, FINE_EM, Family
from karum.training.ocr.typesetting import SHEET_BASELINE, set_line
from karum.training.ocr.wear import Ink, picture, worn

WIDTH = 384
_CLASSES = {character: number for number, character in enumerate(ALPHABET, 1)}  # 0 is CTC's blank.
_ILLEGIBLE = 0.03


class Batch(NamedTuple):
    strips: Tensor  # [lines, 1, HEIGHT, WIDTH]
    lengths: Tensor  # [lines]: how many of the following belong to each.
    classes: Tensor  # [characters]
    frames: Tensor  # [characters]: the one at its middle.
    traits: Tensor  # [characters, Trait]


class Examples(torch.utils.data.Dataset[Batch]):
    def __init__(self, writer: Writer, families: Sequence[Family], lines: int) -> None:
        self._writer, self._families, self._lines = writer, families, lines
        self._shares = list(accumulate(5 if family.is_bookish else 1 for family in families))

    def __getitem__(self, number: int) -> Batch:
        cv2.setNumThreads(0)
        random = Random(number)
        strips, answers = zip(*(self._line(random) for _ in range(self._lines)), strict=True)
        rows = torch.tensor([row for answer in answers for row in answer])
        lengths = torch.tensor(list(map(len, answers)))
        classes, frames = rows[:, :2].long().T.contiguous()  # torch's CTC silently misreads strided targets.
        return Batch(torch.from_numpy(np.stack(strips))[:, None], lengths, classes, frames, rows[:, 2:])

    def _line(self, random: Random) -> tuple[Ink, list[tuple[float, ...]]]:
        size, drop = math.exp(random.triangular(-0.27, 0.24, 0)), random.triangular(-0.14, 0.14)
        stretch, slope = size * math.exp(random.gauss(0, 0.07)), random.gauss(0, 0.003)
        # A line number or a last word has paper beside it.
        width = FINE * WIDTH / stretch * (1 if random.random() < 0.92 else random.uniform(0.25, 1))
        (family,) = random.choices(self._families, cum_weights=self._shares)
        sheet, letters = set_line(self._writer.line(random), family, int(width), random)
        line = sheet.copy()
        for side in (-1, 1):  # The lines above and below reach into the strip.
            if random.random() < 0.55:
                shift = side * round(FINE_EM * random.uniform(1.08, 1.45)), random.randrange(sheet.shape[1])
                np.maximum(sheet, np.roll(line, shift, (0, 1)), out=sheet)
        slant = random.gauss(0, 0.03)
        down = FINE * (BASELINE + drop * EM - slope * WIDTH / 2) - size * SHEET_BASELINE
        matrix = np.array([[stretch, slant, -slant * SHEET_BASELINE], [slope * stretch, size, down]])
        fine = np.asarray(cv2.warpAffine(sheet, matrix, (FINE * WIDTH, FINE * HEIGHT)), np.uint8)
        places = [letter.x * stretch / FINE for letter in letters]
        if not (is_legible := random.random() > _ILLEGIBLE):
            fine = picture(fine.shape, random) if random.random() < 0.5 else np.roll(fine[::-1, ::-1], 4 * FINE, 0)
            places = [WIDTH - x for x in places]
        answers = []
        for letter, x in zip(letters, places, strict=True):
            looks = (float(bool(letter.look & each)) for each in (ITALIC, BOLD, RAISED, LOWERED))
            traits = (*looks, float(is_legible), math.log(size), drop + slope * (x - WIDTH / 2) / EM)
            answers.append((_CLASSES[letter.character], min(x, WIDTH - 1) // FRAME, *traits))
        return worn(fine, random), answers
