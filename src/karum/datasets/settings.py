"""The section of a recipe that says what goes into a dataset. `default.toml` explains each key."""

from typing import Annotated, Self

from pydantic import Field, NonNegativeFloat, field_validator, model_validator

from karum.notation import Profile
from karum.notation.labels import volume_named
from karum.settings import Settings


class Stage(Settings):
    origins: tuple[str, ...] = Field(min_length=1)
    share: float | None = Field(None, gt=0, lt=1)
    epochs: float | None = Field(None, gt=0, le=10**5)
    filtered: bool = True

    @model_validator(mode="after")
    def _has_one_length(self) -> Self:
        if (self.share is None) == (self.epochs is None):
            raise ValueError("a stage needs either a share or epochs")
        return self


class DatasetSettings(Settings):
    origins: tuple[str, ...] = Field(min_length=1)
    exclude: tuple[str, ...]
    weights: dict[str, NonNegativeFloat]
    stages: tuple[Stage, ...]
    profile: Profile
    chunk_bytes: int = Field(ge=0)
    styles: tuple[Annotated[tuple[str, ...], Field(min_length=1)], ...] = Field((), max_length=20)

    min_confidence: float = Field(ge=0, le=1)
    min_fit: float
    min_length_ratio: float = Field(ge=0)
    max_length_ratio: float = Field(gt=0)
    min_number_agreement: float = Field(ge=0, le=1)
    max_gap_difference: int = Field(ge=0)
    min_english: float = Field(ge=0, le=1)
    max_words: int = Field(ge=1)

    heldout_share: float = Field(ge=0, lt=1)
    heldout_volumes: tuple[str, ...]
    folds: int = Field(ge=2)
    heldout_fold: int = Field(ge=0)

    @field_validator("heldout_volumes")
    @classmethod
    def _are_volumes(cls, names: tuple[str, ...]) -> tuple[str, ...]:
        if not all(map(volume_named, names)):
            raise ValueError("each must name one volume, as 'AKT 8' does; 'AKT 6' is all of 6a to 6e")
        return names

    @field_validator("styles")
    @classmethod
    def _are_lists_of_volumes(cls, styles: tuple[tuple[str, ...], ...]) -> tuple[tuple[str, ...], ...]:
        return tuple(map(cls._are_volumes, styles))

    @model_validator(mode="after")
    def _is_consistent(self) -> Self:
        if self.heldout_fold > self.folds:
            raise ValueError(f"heldout_fold must be from 1 to {self.folds}, or 0 for none")
        if sum(stage.share or 0 for stage in self.stages) >= 1:
            raise ValueError("the stages' shares must leave some steps for the last stage, which is `origins`")
        if not all(weight == 0 or 0.01 <= weight <= 100 for weight in self.weights.values()):
            raise ValueError("a weight must be 0, or from 0.01 to 100")
        return self
