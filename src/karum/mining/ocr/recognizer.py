"""Run the line recogniser on a strip."""

import hashlib
import json
from dataclasses import dataclass, field
from functools import lru_cache
from pathlib import Path
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from karum.errors import InputError
from karum.formats.files import StrPath, read_bytes
from karum.mining.ocr.strips import BASELINE, CARD_FILE, FRAME, NETWORK_FILE, OCR_FORMAT, Trait

BUNDLED = Path(__file__).parents[2] / "models" / "ocr"


@dataclass(frozen=True, slots=True)
class OcrModel:
    """It travels to the workers, which may not see the user's disk. The bundled network they have already."""

    signature: str
    alphabet: str = field(repr=False)
    network: bytes | None = field(repr=False, compare=False)


def load_model(folder: StrPath | None = None) -> OcrModel:
    path = BUNDLED if folder is None else Path(folder)
    try:
        card = json.loads(read_bytes(path / CARD_FILE))
        version, alphabet, signature = int(card["format"]), str(card["alphabet"]), card["sha256"]
    except (ValueError, KeyError, TypeError):
        raise InputError(f"{path} is not a recogniser from `karum train-ocr`") from None
    if version > OCR_FORMAT:
        raise InputError(f"{path} was made by a newer karum; upgrade karum to use it")
    network = None if folder is None else read_bytes(path / NETWORK_FILE)
    if network is not None and hashlib.sha256(network).hexdigest() != signature:
        raise InputError(f"{path / NETWORK_FILE} is damaged: its checksum is not the one in {CARD_FILE}")
    return OcrModel(signature, alphabet, network)


class Letters(NamedTuple):
    """What was read, spaces included."""

    text: str
    x: NDArray[np.float64]  # Each one's middle.
    sureness: NDArray[np.float64]
    traits: NDArray[np.float32]  # [letters, Trait]
    stems: NDArray[np.float64]  # The width of the strokes around each, in pixels.

    def typical(self, trait: Trait) -> float:
        return float(np.median(self.traits[:, trait])) if self.text else 0.0


class Recognizer:
    def __init__(self, model: OcrModel) -> None:
        import onnxruntime

        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads = options.inter_op_num_threads = 1  # Pages are shared out, not lines.
        network = model.network or read_bytes(BUNDLED / NETWORK_FILE)
        self._session = onnxruntime.InferenceSession(network, options, providers=["CPUExecutionProvider"])
        self.alphabet = model.alphabet

    def read(self, strip: NDArray[np.uint8]) -> Letters:
        classes, traits = (each[0] for each in self._session.run(None, {"strip": strip[None, None] / np.float32(255)}))
        chances = np.exp(classes)
        best = chances.argmax(1)
        # CTC: a run of frames with one class is one character, and class 0 is none.
        starts = np.flatnonzero(np.diff(best, prepend=-1))
        shown = best[starts] > 0
        starts, ends = starts[shown], np.append(starts[1:], len(best))[shown]
        text = "".join([self.alphabet[label - 1] for label in best[starts].tolist()])
        sureness = _sureness(chances, starts, best[starts]) if text else np.zeros(0)
        middles = (starts + ends) / 2 * FRAME
        return Letters(text, middles, sureness, traits[(starts + ends - 1) // 2], _stems(strip, middles))


def _stems(strip: NDArray[np.uint8], places: NDArray[np.float64]) -> NDArray[np.float64]:
    """Twice the ink over its edges, in rows that miss most serifs and hyphens."""
    rows = strip[[BASELINE - 10, BASELINE - 4, BASELINE - 3]].astype(np.float64)
    ink, edges = (np.append(0, each.sum(0).cumsum()) for each in (rows, abs(np.diff(rows, prepend=0))))
    left, right = np.clip([places - 8, places + 8], 0, strip.shape[1]).astype(int)
    return np.asarray(2 * (ink[right] - ink[left]) / np.maximum(255, edges[right] - edges[left]))


def _sureness(chances: NDArray[np.float32], starts: NDArray[np.intp], labels: NDArray[np.intp]) -> NDArray[np.float64]:
    """Each character's best chance; or less, if a frame between it and the next nearly showed some other."""
    frames = np.arange(len(chances))
    owner = np.maximum(0, np.searchsorted(starts, frames, "right") - 1)
    own, following = labels[owner], labels[np.minimum(owner + 1, len(labels) - 1)]
    expected = chances[:, 0] + chances[frames, own] + chances[frames, following] * (following != own)
    edges = np.append(0, starts[1:])
    sureness = np.minimum(np.maximum.reduceat(chances[frames, own], edges), np.minimum.reduceat(expected, edges))
    return np.asarray(sureness, np.float64)


@lru_cache(maxsize=1)
def recognizer_for(model: OcrModel) -> Recognizer:
    return Recognizer(model)
