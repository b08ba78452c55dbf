"""A model folder's files, and the card that describes them."""

import hashlib
import json
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Any

from karum.errors import InputError
from karum.notation import NORMALIZER_VERSION

MODEL_FORMAT = 4
BUNDLED_MODEL = Path(__file__).parent.parent / "models" / "compact"
CARD = "card.json"
TOKENIZER = "tokenizer.model"
SEGMENTER = "segmenter.npy"
FULL_WEIGHTS = "huggingface"  # A folder in a fine-tuned model, which translating does not need.


def _checksums(folder: Path, names: Iterable[str]) -> dict[str, str]:
    checksums = {}
    for name in names:
        with (folder / Path(name).name).open("rb") as file:
            checksums[name] = hashlib.file_digest(file, "sha256").hexdigest()
    return checksums


def write_card(folder: Path, facts: Mapping[str, object]) -> None:
    names = sorted(path.name for path in folder.iterdir() if path.name != CARD and path.is_file())
    card = {"format": MODEL_FORMAT, "normalizer": NORMALIZER_VERSION, **facts, "sha256": _checksums(folder, names)}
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
        found = _checksums(folder, ["model.bin", *card["sha256"].keys() - {"model.bin"}])
        changed = [name for name, checksum in found.items() if card["sha256"][name] != checksum]
        # Format 1 has no checksums for these.
        changed += [
            name
            for name in ("config.json", "shared_vocabulary.json")
            if name not in found and not _is_json(folder / name)
        ]
    except OSError as error:
        raise InputError(f"the model {folder} is damaged: {error.filename}: {error.strerror}") from None
    except (ValueError, KeyError, TypeError, AttributeError):
        changed = [CARD]
    if changed:
        raise InputError(f"the model {folder} is damaged: {changed[0]} is not as it was saved")
    return card


def _is_json(path: Path) -> bool:
    try:
        return json.loads(path.read_bytes()) is not None
    except ValueError:
        return False
