"""Find the folder of a model that the user names, converting a Hugging Face one the first time."""

import hashlib
import json
import logging
import os
import re
from pathlib import Path

from karum.errors import InputError
from karum.extras import require_extra
from karum.formats.files import StrPath, new_folder, require_vacant
from karum.translation.card import BUNDLED_MODEL, CARD, FULL_WEIGHTS, MODEL_FORMAT

log = logging.getLogger(__name__)
BUNDLED = "bundled"
ENSEMBLE = "ensemble.toml"  # In a folder of models that were trained together.
_HUB_NAME = re.compile(r"\w[\w.-]*/\w[\w.-]*")
_SMALL_FILES = ["*.json", "*.model", "*.spm", "merges.txt"]


def cache_folder(name: str) -> Path:
    from platformdirs import user_cache_path

    return Path(os.environ.get("KARUM_CACHE") or user_cache_path("karum")) / name


def locate(name: StrPath) -> Path:
    """A karum or Hugging Face folder. A hub's model is downloaded unless it has been before."""
    return local_folder(name) or _download(_hub_name(name))


def local_folder(name: StrPath) -> Path | None:
    """None for a hub's model."""
    path = Path(os.path.expanduser(name))  # noqa: PTH111 - pathlib's raises for a user that does not exist.
    if path.exists():
        return path
    if str(name) == BUNDLED:
        return BUNDLED_MODEL
    is_like_one = isinstance(name, str) and _HUB_NAME.fullmatch(name) and not path.parent.is_dir()
    return None if is_like_one or _hub_name(name) != str(name) else path


def _hub_name(name: StrPath) -> str:
    return re.sub(r"^(?=t5-(?:small|base|large|3b|11b)$)", "google-t5/", str(name))


def locate_pretrained(name: StrPath) -> Path:
    """A Hugging Face folder, which may be the one in a model that karum has fine-tuned."""
    _require_extra(name)
    folder = locate(name)
    if not is_foreign(found := folder / FULL_WEIGHTS if (folder / FULL_WEIGHTS).is_dir() else folder):
        raise InputError(f"{name} is not a Hugging Face model" + ": there is no such folder" * (not folder.exists()))
    return found


def is_foreign(folder: Path) -> bool:
    return (folder / "config.json").is_file() and not (folder / CARD).exists() and not (folder / "model.bin").exists()


def converted(name: StrPath, folder: Path, precision: str) -> Path:
    """The cached conversion of a Hugging Face folder, which is made anew when one of its files changes."""
    quantization = "int8" if precision == "int8" else "float32"
    files = [
        (each.name, each.stat().st_size, each.stat().st_mtime_ns) for each in sorted(folder.iterdir()) if each.is_file()
    ]
    key = hashlib.sha256(json.dumps([str(folder.resolve()), files, quantization, MODEL_FORMAT]).encode()).hexdigest()
    target = cache_folder("models") / key[:32]
    if not target.exists():
        try:
            _convert(name, folder, target, quantization, None)
        except InputError:
            if not target.exists():  # Otherwise another job was first.
                raise
    return target


def convert(model: StrPath, out: StrPath, *, prefix: str | None = None, precision: str = "int8") -> None:
    """Save a Hugging Face model as a karum folder, which needs neither torch nor the network."""
    require_vacant(Path(out))
    if precision not in ("int8", "float32"):
        raise InputError(f"a model is stored as int8 or float32, not {precision}")
    _convert(model, locate_pretrained(model), Path(out), precision, prefix)


def _convert(name: StrPath, folder: Path, out: Path, quantization: str, prefix: str | None) -> None:
    _require_extra(name)
    log.info("Converting %s to CTranslate2.", name)
    from karum.training.pretrained import write_converted

    with new_folder(out) as draft:
        write_converted(folder, draft, str(name), quantization, prefix)


def _require_extra(name: StrPath) -> None:
    require_extra("train", f"{name} is no karum folder, and a Hugging Face model")


def _download(name: str) -> Path:
    _require_extra(name)
    from huggingface_hub import snapshot_download

    reason = "it has no weights"
    for offline in (True, False):
        for weights in ("model*.safetensors", "pytorch_model*.bin"):
            try:
                folder = Path(
                    snapshot_download(name, allow_patterns=[*_SMALL_FILES, weights], local_files_only=offline)
                )
            except Exception as error:  # The hub's client passes on those of its HTTP library.
                reason = str(error).strip().partition("\n")[0]
                continue
            if any(folder.glob(weights)):
                return folder
    raise InputError(f"the model {name} is not a folder here, and can't be downloaded: {reason}")
