"""The sections of a recipe that shape a model and its training. No torch is needed to read them."""

from typing import Self

from pydantic import Field, model_validator

from karum.settings import Settings


class ModelSettings(Settings):
    vocabulary: int = Field(ge=100)
    width: int = Field(ge=8)
    heads: int = Field(ge=1)
    feed_forward: int = Field(ge=8)
    encoder_layers: int = Field(ge=1)
    decoder_layers: int = Field(ge=1)

    @model_validator(mode="after")
    def _heads_divide_width(self) -> Self:
        if self.width % (2 * self.heads):
            raise ValueError("width must be a multiple of twice the heads")
        return self


class TrainingSettings(Settings):
    seed: int = Field(ge=0, lt=2**31)
    steps: int = Field(ge=1)
    batch_tokens: int = Field(ge=16)
    learning_rate: float = Field(gt=0)
    warmup_share: float = Field(ge=0, lt=1)
    weight_decay: float = Field(ge=0)
    dropout: float = Field(ge=0, lt=1)
    subword_dropout: float = Field(ge=0, lt=1)
    label_smoothing: float = Field(ge=0, lt=1)
    r_drop: float = Field(ge=0)
    checkpoints: int = Field(ge=1)
