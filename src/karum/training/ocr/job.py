"""From fonts and words to a recogniser's folder."""

import hashlib
import json
import logging
from collections.abc import Sequence
from pathlib import Path

from karum.errors import InputError
from karum.formats.files import open_output, require_vacant
from karum.mining.ocr.strips import CARD_FILE, NETWORK_FILE, OCR_FORMAT
from karum.training.ocr.examples import Examples
from karum.training.ocr.loop import export, fit
from karum.training.ocr.texts import ALPHABET, Writer
from karum.training.ocr.typefaces import find_families

log = logging.getLogger(__name__)
_CHECKPOINT = "checkpoint.safetensors"


def train_recognizer(out: Path, writer: Writer, fonts: Sequence[Path], steps: int, lines: int) -> None:
    checkpoint = out / _CHECKPOINT
    if not checkpoint.exists():
        require_vacant(out)
    if not (families := find_families(fonts)):
        raise InputError("--fonts: no family there has a roman and an italic with the usual Latin characters")
    log.info("Training on %d font families", len(families))
    out.mkdir(parents=True, exist_ok=True)
    export(fit(Examples(writer, families, lines), steps, checkpoint), out / NETWORK_FILE)
    signature = hashlib.sha256((out / NETWORK_FILE).read_bytes()).hexdigest()
    card = {"format": OCR_FORMAT, "sha256": signature, "alphabet": ALPHABET, "steps": steps, "lines": lines}
    with open_output(out / CARD_FILE) as stream:
        json.dump({**card, "fonts": [family.name for family in families]}, stream, ensure_ascii=False, indent=1)
