"""Read a recipe: a TOML file, or the name of a shipped one."""

from pathlib import Path

from pydantic import ValidationError

from karum.datasets.sampling import SamplingSettings
from karum.datasets.settings import DatasetSettings
from karum.errors import InputError, unknown_key
from karum.formats.files import StrPath, read_toml
from karum.settings import Settings
from karum.training.settings import ModelSettings, TrainingSettings

SHIPPED = {path.stem: path for path in sorted((Path(__file__).parent / "recipes").glob("*.toml"))}


class Recipe(Settings):
    dataset: DatasetSettings
    sampling: SamplingSettings
    model: ModelSettings
    training: TrainingSettings


def load_recipe(recipe: StrPath) -> Recipe:
    """Keys that the recipe leaves out come from `default`."""
    path = SHIPPED.get(str(recipe), Path(recipe))
    if not path.is_file():
        raise InputError(f"there is no recipe '{recipe}'. Give a TOML file, or one of: {', '.join(SHIPPED)}.")
    defaults, given = read_toml(SHIPPED["default"]), read_toml(path)
    merged = {name: defaults.get(name, {}) | keys if isinstance(keys, dict) else keys for name, keys in given.items()}
    try:
        return Recipe.model_validate(defaults | merged)
    except ValidationError as error:
        known = [*defaults, *(f"{section}.{key}" for section in defaults for key in defaults[section])]
        faults = [
            _explain(".".join(map(str, fault["loc"])), fault["type"], fault["msg"], known) for fault in error.errors()
        ]
        raise InputError(f"{recipe}: {'; '.join(faults)}") from None


def _explain(key: str, kind: str, message: str, known: list[str]) -> str:
    if kind != "extra_forbidden":
        return f"{key}: {message}"
    return unknown_key(key, known)
