"""A model folder's files, and the card that describes them."""

import hashlib
import json
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from karum.errors import InputError
from karum.notation import NORMALIZER_VERSION

MODEL_FORMAT = 1
BUNDLED_MODEL = Path(__file__).parent.parent / "models" / "compact"
CARD = "card.json"
TOKENIZER = "tokenizer.model"
SEGMENTER = "segmenter.npy"
_BINARY_FILES = ("model.bin", TOKENIZER, SEGMENTER)


def _checksums(folder: Path) -> dict[str, str]:
    return {name: hashlib.sha256((folder / name).read_bytes()).hexdigest() for name in _BINARY_FILES}


def write_card(folder: Path, facts: Mapping[str, object]) -> None:
    card = {"format": MODEL_FORMAT, "normalizer": NORMALIZER_VERSION, **facts, "sha256": _checksums(folder)}
    (folder / CARD).write_text(json.dumps(card, indent=2, ensure_ascii=False) + "\n", encoding="utf-8")


def read_card(folder: Path) -> dict[str, Any]:
    """The card of a folder that this karum can load and whose files are whole."""
    if not (folder / CARD).is_file():
        raise InputError(
            f"{folder} is not a karum model: " + (f"it has no {CARD}" if folder.is_dir() else "there is no such folder")
        )
    try:
        card: dict[str, Any] = json.loads((folder / CARD).read_bytes())
        for part, known in (("format", MODEL_FORMAT), ("normalizer", NORMALIZER_VERSION)):
            if card[part] > known:
                raise InputError(
                    f"the model {folder} has {part} {card[part]}; this karum reads {known}. Upgrade karum."
                )
        changed = [name for name, checksum in _checksums(folder).items() if card["sha256"][name] != checksum]
    except OSError as error:
        raise InputError(f"the model {folder} is damaged: {error.filename}: {error.strerror}") from None
    except (ValueError, KeyError, TypeError):
        changed = [CARD]
    if changed:
        raise InputError(f"the model {folder} is damaged: {changed[0]} is not as it was saved")
    return card
