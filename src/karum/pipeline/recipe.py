"""Read a recipe: a TOML file or the name of a shipped one, what it extends, and the user's overrides."""

import re
import tomllib
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any, TypeVar

from pydantic import ValidationError

from karum.datasets.sampling import SamplingSettings
from karum.datasets.settings import DatasetSettings
from karum.errors import InputError, unknown_key
from karum.formats.files import StrPath
from karum.formats.typed_files import read_toml
from karum.pipeline.system.settings import DEFAULTS, MODELS, PATHS, SECTIONS, System, with_paths_from
from karum.settings import Settings
from karum.training.settings import ALTERNATIVES, ModelSettings, TrainingSettings

SHIPPED = {path.stem: path for path in sorted((Path(__file__).parent / "recipes").glob("*.toml"))}
Overrides = Mapping[str, Any] | Sequence[str] | str
_Layer = dict[str, Any]
_PATH_KEYS = {*PATHS, *MODELS, "extends", "model.pretrained", "model.start_from"}
_MEMBER_NAME = re.compile(r"[a-z0-9][a-z0-9_-]{0,63}")


class Recipe(Settings):
    dataset: DatasetSettings
    sampling: SamplingSettings
    model: ModelSettings
    training: TrainingSettings


RecipeLike = StrPath | Recipe
_Checked = TypeVar("_Checked", Recipe, System)
_SECTIONS: dict[str, Any] = {name: field.annotation for name, field in Recipe.model_fields.items()} | SECTIONS
_KEYS = [f"{section}.{key}" for section, settings in _SECTIONS.items() for key in settings.model_fields]


def load_recipe(recipe: RecipeLike, overrides: Overrides = ()) -> Recipe:
    members = load_members(recipe, overrides)
    if "" not in members:
        raise InputError(f"{recipe} is an ensemble of {len(members)} recipes; name one recipe")
    return members[""]


def load_members(recipe: RecipeLike, overrides: Overrides = ()) -> dict[str, Recipe]:
    """Each member of an ensemble by name. A plain recipe is one member, with the empty name."""
    if isinstance(recipe, Recipe):
        return {"": recipe}
    layers, last = _layers(recipe, Path(), ()), override_layers(overrides)
    # Those of the nearest recipe that has any. What extends that recipe holds for them all.
    place = max((index for index, layer in enumerate(layers) if "members" in layer), default=None)
    if place is None:
        return {"": _validated(str(recipe), [*layers, *last])}
    members = {}
    for name, (inherited, own) in layers[place]["members"].items():
        stack = [*(layers[:place] if inherited is None else inherited), layers[place], own, *layers[place + 1 :], *last]
        members[name] = _validated(f"{recipe}: {name}", stack)
    return members


def load_system(recipe: StrPath, overrides: Overrides = ()) -> System:
    values = read_toml(DEFAULTS)
    for layer in [*_layers(recipe, Path(), ()), *override_layers(overrides)]:
        values = _merged(values, {name: keys for name, keys in layer.items() if name in SECTIONS})
    return _checked(str(recipe), System, values)


def override_layers(overrides: Overrides) -> list[_Layer]:
    """From `{"training.steps": 5}` or `["training.steps=5"]`."""
    if isinstance(overrides, str):
        overrides = [overrides]
    layers = []
    for key, value in overrides.items() if isinstance(overrides, Mapping) else map(_assignment, overrides):
        if key not in _KEYS and not key.startswith("dataset.weights."):
            raise InputError(_unknown(key))
        section, name, *inner = key.split(".", 2)
        value = str(value) if isinstance(value, Path) else value
        layers.append({section: {"weights.": {inner[0].strip("\"'"): value}} if inner else {name: value}})
    return layers


def _assignment(text: str) -> tuple[str, Any]:
    key, equals, value = (part.strip() for part in text.partition("="))
    if not equals:
        raise InputError(f"--set takes KEY=VALUE, such as training.steps=100, not '{text}'")
    try:
        return key, tomllib.loads(f"value = {value}")["value"]
    except tomllib.TOMLDecodeError:
        return key, text.partition("=")[2]  # A shell has taken the quotes off, and a prefix ends in a space.


def _layers(recipe: StrPath, folder: Path, below: tuple[Path, ...]) -> list[_Layer]:
    """What the recipe extends, then its own keys. `default` is under every recipe, and so is left out."""
    path = SHIPPED.get(str(recipe), folder / recipe)
    if not path.is_file():
        within = f"{below[-1]}: " if below else ""
        raise InputError(f"{within}there is no recipe '{recipe}'. Give a TOML file, or one of: {', '.join(SHIPPED)}.")
    if any(map(path.samefile, below)):
        raise InputError(f"the recipe {path} extends itself")
    if path == SHIPPED["default"]:
        return []
    layer, below = read_toml(path, _PATH_KEYS), (*below, path)
    if "members" in layer:
        layer["members"] = _members(layer["members"], below)
    if str(recipe) not in SHIPPED:  # A shipped one's paths are found from the current folder.
        layer = with_paths_from(path.parent, layer)
    return [*(_inherited(layer, below) or ()), _located(layer, path.parent)]


def _inherited(layer: _Layer, below: tuple[Path, ...]) -> list[_Layer] | None:
    if (parent := layer.pop("extends", None)) is None:
        return None
    if not isinstance(parent, str):
        raise InputError(f"{below[-1]}: `extends` must name one recipe")
    return _layers(parent, below[-1].parent, below)


def _members(tables: object, below: tuple[Path, ...]) -> dict[str, tuple[list[_Layer] | None, _Layer]]:
    path, members = below[-1], {}
    if not (isinstance(tables, list) and tables and all(isinstance(each, dict) for each in tables)):
        raise InputError(f"{path}: an ensemble needs a [[members]] table for each model")
    for table in tables:
        name = table.pop("name", None)
        if not (isinstance(name, str) and _MEMBER_NAME.fullmatch(name)) or name in members:
            raise InputError(f"{path}: each member needs a name of its own, in small letters, digits and hyphens")
        if shared := next((each for each in table if each in SECTIONS), None):
            raise InputError(f"{path}: [{shared}] holds for all members, and can't be set for {name}")
        members[name] = _inherited(table, below), _located(table, path.parent)
        if any("members" in layer for layer in (*(members[name][0] or ()), table)):
            raise InputError(f"{path}: the member {name} can't be an ensemble itself")
    return members


def _located(layer: _Layer, folder: Path) -> _Layer:
    """A model's folder is found from the recipe's own."""
    for key in ("pretrained", "start_from"):
        if (name := _model_named(layer, key)) and (folder / name).is_dir():
            layer = _merged(layer, {"model": {key: str((folder / name).resolve())}})
    return layer


def _model_named(layer: _Layer, key: str = "pretrained") -> str | None:
    name = layer["model"].get(key) if isinstance(layer.get("model"), dict) else None
    return name if isinstance(name, str) else None


def _merged(base: _Layer, layer: _Layer) -> _Layer:
    merged = base | layer
    for section, keys in layer.items():
        if isinstance(keys, dict) and isinstance(inherited := base.get(section), dict) and section != "members":
            replaced = {key for group in ALTERNATIVES if keys.keys() & group for key in group}
            merged[section] = {key: value for key, value in inherited.items() if key not in replaced} | keys
            if one_weight := merged[section].pop("weights.", None):  # In front, since the first that fits counts.
                merged[section]["weights"] = (
                    one_weight | known | one_weight if isinstance(known := inherited["weights"], dict) else known
                )
    return merged


def _validated(name: str, layers: Sequence[_Layer]) -> Recipe:
    # What suits a small model from scratch would ruin a pretrained one.
    fine_tunes = next((each for each in map(_model_named, reversed(layers)) if each is not None), "")
    values = read_toml(SHIPPED["default"])
    for layer in [read_toml(SHIPPED["byt5"]), *layers] if fine_tunes else layers:
        values = _merged(values, layer)
    return _checked(name, Recipe, {key: each for key, each in values.items() if key not in ("members", *SECTIONS)})


def _checked(name: str, settings: type[_Checked], values: _Layer) -> _Checked:
    try:
        return settings.model_validate(values)
    except ValidationError as error:
        faults = [
            _unknown(key)
            if fault["type"] == "extra_forbidden"
            else f"{key}: {fault['msg'].removeprefix('Value error, ')}"
            for fault in error.errors()
            for key in [".".join(map(str, fault["loc"]))]
        ]
        raise InputError(f"{name}: {'; '.join(faults)}") from None


def _unknown(key: str) -> str:
    if misplaced := [known for known in _KEYS if known.partition(".")[2] == key.rpartition(".")[2]]:
        return f"unknown key {key} (did you mean {misplaced[0]}?)"
    return unknown_key(key, ["extends", "members", *_SECTIONS, *_KEYS])
