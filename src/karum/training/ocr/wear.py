"""What presses, paper, scanners and compression do to a line."""

from functools import cache
from random import Random

import cv2
import numpy as np
from numpy.typing import NDArray

from karum.mining.ocr.strips import EM, HEIGHT
from karum.training.ocr.typefaces import FINE, FINE_EM

Ink = NDArray[np.float32]


@cache
def _grain(blur: float) -> Ink:
    field = cv2.GaussianBlur(np.random.default_rng(0).standard_normal((600, 3000), np.float32), (0, 0), blur)
    return np.asarray(field / field.std(), np.float32)


def noise(shape: tuple[int, ...], blur: float, random: Random) -> Ink:
    field = _grain(blur)
    top, left = (random.randrange(room - size) for room, size in zip(field.shape, shape, strict=True))
    return field[top : top + shape[0], left : left + shape[1]]


def worn(fine: NDArray[np.uint8], random: Random) -> Ink:
    """A strip, from a clean one at FINE times its resolution."""
    height, width = fine.shape
    _soil(fine, random)
    ink: cv2.typing.MatLike = fine.astype(np.float32) / 255
    if random.random() < 0.7:  # Ink spreads or starves, and edges fray.
        ink = cv2.GaussianBlur(ink, (0, 0), random.uniform(0.5, 1.5))
        ink = ink + noise(ink.shape, random.choice((0.6, 1.2, 2.5)), random) * random.uniform(0, 0.08)
        ink = ink + noise(ink.shape, 20, random) * random.uniform(0, 0.04)
        ink = np.clip((ink - random.triangular(0.24, 0.6, 0.42)) * random.uniform(2.2, 7) + 0.5, 0, 1)
    em = random.choices((random.uniform(12.5, 20), random.uniform(20, 36), FINE_EM), (14, 56, 30))[0]
    ink = cv2.resize(ink, (round(width * em / FINE_EM), round(height * em / FINE_EM)), interpolation=cv2.INTER_AREA)
    if em > 22 and random.random() < 0.5:
        ink = (ink + noise(ink.shape, 0.3, random) * random.uniform(0, 0.09) > random.uniform(0.33, 0.55)).astype("f")
    elif random.random() < 0.6:
        ink = cv2.GaussianBlur(ink, (0, 0), random.uniform(0.25, 0.3 + em / 45))
        ink = ink + noise(ink.shape, random.choice((0.3, 0.6)), random) * random.uniform(0, 0.06)
        if random.random() < 0.4:
            grey = np.clip(ink * 215 + 20, 0, 255).astype(np.uint8)
            _, packed = cv2.imencode(".jpg", grey, (cv2.IMWRITE_JPEG_QUALITY, random.randint(25, 80)))
            ink = (np.asarray(cv2.imdecode(packed, cv2.IMREAD_GRAYSCALE), np.float32) - 20) / 215
    ink = cv2.resize(ink, (width // FINE, HEIGHT), interpolation=cv2.INTER_AREA if em > EM else cv2.INTER_CUBIC)
    gain = random.uniform(0.8, 1.25) / max(0.5, float(ink.max()))
    return np.clip(ink * gain + random.uniform(-0.06, 0.04), 0, 1).astype(np.float32)


def _soil(fine: NDArray[np.uint8], random: Random) -> None:
    height, width = fine.shape
    for _ in range(random.choice((0, 0, 0, 0, 2, 6, 14))):
        spot = random.randrange(width), random.randrange(height)
        cv2.circle(fine, spot, random.choice((0, 1, 1, 1, 2)), random.choice((0, 255, 255)))
    if random.random() < 0.02:
        y = random.choice((random.randrange(height // 10), height - random.randrange(height // 6)))
        cv2.line(fine, (random.randrange(width) - width // 2, y), (random.randrange(width), y), 255, 2)


def picture(shape: tuple[int, ...], random: Random) -> NDArray[np.uint8]:
    """Blots, grain or pen strokes, such as photographs and drawings of tablets give."""
    if random.random() < 0.6:
        field = noise(shape, random.choice((1.2, 2.5, 5, 9)), random) + noise(shape, 20, random) * random.random()
        return np.clip((field - random.uniform(0, 1.5)) * random.uniform(80, 900), 0, 255).astype(np.uint8)
    sheet = np.zeros(shape, np.uint8)
    for _ in range(random.randint(8, 60)):
        start, reach = (random.randrange(shape[1]), random.randrange(shape[0])), random.choice((8, 15, 30))
        corners = np.cumsum([start, *([random.gauss(0, reach), random.gauss(0, reach)] for _ in range(2))], 0)
        cv2.polylines(sheet, [corners.astype(np.int32)], random.random() < 0.5, 255, random.randint(1, 4))
    return sheet
