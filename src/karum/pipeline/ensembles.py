"""Read an ensemble from a TOML file."""

from dataclasses import dataclass, fields
from pathlib import Path
from typing import Any

from karum.errors import InputError, unknown_key
from karum.formats.files import StrPath
from karum.formats.typed_files import read_toml
from karum.pipeline.models import BUNDLED
from karum.translation.members import Model

_MODEL_KEYS = [field.name for field in fields(Model)]


@dataclass(frozen=True, slots=True)
class EnsembleFile:
    models: list[Model]
    utility: str | None


def read_ensemble(path: StrPath) -> EnsembleFile:
    """A key above the models holds for each that lacks it. Folders are found from the file's own."""
    shared = read_toml(path, ["models.name"])
    try:
        _check_keys(shared, [*_MODEL_KEYS[1:], "models", "utility"])
        tables, utility = shared.pop("models", None), shared.pop("utility", None)
        if not (isinstance(tables, list) and tables and all(isinstance(each, dict) for each in tables)):
            raise InputError("it needs a [[models]] table for each model")
        if not isinstance(utility, str | None):
            raise InputError("the utility must be text")
        return EnsembleFile([_model(shared | table, Path(path).parent) for table in tables], utility)
    except InputError as error:
        raise InputError(f"{path}: {error}") from None


def _model(table: dict[str, Any], folder: Path) -> Model:
    _check_keys(table, _MODEL_KEYS)
    if not isinstance(name := table.pop("name", None), str) or not name:
        raise InputError("each model needs a name: its folder, or its name on the hub")
    # What begins with a folder that is here is a path, even if the rest of it is missing.
    local = (folder / name.partition("/")[0]).exists() or not ("/" in name or name == BUNDLED)
    return Model(folder / name if local else name, **table)


def _check_keys(table: dict[str, Any], known: list[str]) -> None:
    for key in table.keys() - set(known):
        raise InputError(unknown_key(key, known))
