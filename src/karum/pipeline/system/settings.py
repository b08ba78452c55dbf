"""The sections of a recipe that only `karum run` reads. `defaults.toml` explains each key."""

import os
from pathlib import Path
from typing import Annotated, Any

from pydantic import AfterValidator, BeforeValidator, Field, JsonValue

from karum.settings import Settings

DEFAULTS = Path(__file__).with_name("defaults.toml")
BY_LLM = "llm"
_Path = Annotated[str, AfterValidator(os.path.expanduser)]  # A shell leaves the ~ in --set KEY=~/FILE.
_Paths = Annotated[tuple[_Path, ...], BeforeValidator(lambda one: [one] * bool(one) if isinstance(one, str) else one)]


class ImportSettings(Settings):
    paths: _Paths
    period: str
    rules: _Path
    encoding: str


class MineSettings(Settings):
    paths: _Paths
    period: str
    rules: _Path
    fonts: _Path
    ocr: _Path
    workers: int = Field(ge=0)
    scheduler: str
    llm: bool
    windows: bool
    images: bool
    vision: str


class AlignSettings(Settings):
    llm: bool
    only_unsure: bool


class EnrichSettings(Settings):
    oare: bool
    oare_replies: _Paths
    versions: int = Field(ge=0, le=20)
    labels: str
    limit: int = Field(ge=0)


class LlmSettings(Settings):
    concurrency: int
    budget: int = Field(ge=0)
    max_tokens: int = Field(ge=0)
    attempts: int
    retries: int
    timeout: float
    batch: bool
    prompts: _Path
    options: dict[str, JsonValue]


class EnsembleSettings(Settings):
    train: bool
    folds: int = Field(ge=0)
    processes: int = Field(ge=0, le=1024)
    also: _Paths
    beams: int
    samples: int
    utility: str


class TranslateSettings(Settings):
    test: _Path
    time_budget: str


class ScoreSettings(Settings):
    files: _Paths


class System(Settings):
    import_: ImportSettings = Field(alias="import")
    mine: MineSettings
    align: AlignSettings
    enrich: EnrichSettings
    llm: LlmSettings
    ensemble: EnsembleSettings
    translate: TranslateSettings
    score: ScoreSettings


SECTIONS: dict[str, Any] = {field.alias or name: field.annotation for name, field in System.model_fields.items()}
PATHS = (
    *("import.paths", "import.rules", "mine.paths", "mine.rules", "mine.fonts", "mine.ocr"),
    *("enrich.oare_replies", "llm.prompts", "translate.test", "score.files"),
)
MODELS = ("enrich.labels", "ensemble.also")  # A folder if there is one, and else a name.


def with_paths_from(folder: Path, layer: dict[str, Any]) -> dict[str, Any]:
    def located(value: object, key: str) -> object:
        if isinstance(value, list):
            return [located(each, key) for each in value]
        if not (value and isinstance(value, str)):
            return value
        path = folder / os.path.expanduser(value)  # noqa: PTH111 - pathlib's raises for a user that does not exist.
        return str(path) if key in PATHS or (value != BY_LLM and path.exists()) else value

    for key in (*PATHS, *MODELS):
        section, name = key.split(".")
        if isinstance(layer.get(section), dict) and name in layer[section]:
            layer = layer | {section: layer[section] | {name: located(layer[section][name], key)}}
    return layer
