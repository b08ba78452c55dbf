"""What the recogniser is given and what it gives back. Training and reading share these."""

from enum import IntEnum

OCR_FORMAT = 1
NETWORK_FILE, CARD_FILE = "network.onnx", "card.json"

# A strip is one line of print, with ink as 1 and paper as 0. These are in its pixels.
HEIGHT, BASELINE, EM = 40, 28, 26
FRAME = 4  # The network answers once for each so many columns.
CAP_HEIGHT = 0.66  # In ems. A size is worked out from it, since a font's own em can't be seen.


class Trait(IntEnum):
    """What is told of each frame beside its character. The first five are logits."""

    ITALIC = 0
    BOLD = 1
    RAISED = 2
    LOWERED = 3
    LEGIBLE = 4  # It is upright print, not a picture or a line upside down.
    LOG_SIZE = 5  # Of the line's em over EM.
    DROP = 6  # How far the line's baseline is below BASELINE, in EMs.
