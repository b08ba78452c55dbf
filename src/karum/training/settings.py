"""The sections of a recipe that shape a model and its training. No torch is needed to read them."""

from typing import Literal, Self

from pydantic import Field, field_validator, model_validator

from karum.settings import Settings

# Ways of saying one thing. A recipe gives one key of each group.
ALTERNATIVES = (("steps", "epochs"), ("batch_tokens", "batch_size"), ("warmup_share", "warmup_steps", "warmup_epochs"))
_SHORT_PRECISIONS = {"bf16": "bfloat16", "fp16": "float16", "fp32": "float32"}


class ModelSettings(Settings):
    pretrained: str
    prefix: str
    start_from: str
    vocabulary: int = Field(ge=100)
    width: int = Field(ge=8)
    heads: int = Field(ge=1)
    feed_forward: int = Field(ge=8)
    encoder_layers: int = Field(ge=1)
    decoder_layers: int = Field(ge=1)

    @model_validator(mode="after")
    def _is_consistent(self) -> Self:
        if self.width % (2 * self.heads):
            raise ValueError("width must be a multiple of twice the heads")
        if self.prefix and not self.pretrained:
            raise ValueError("a prefix is for a pretrained model")
        if self.start_from and self.pretrained:
            raise ValueError("give pretrained or start_from, not both")
        return self


class TrainingSettings(Settings):
    seed: int = Field(ge=0, lt=2**31)
    steps: int | None = Field(None, ge=1, le=10**8)
    epochs: float | None = Field(None, gt=0, le=10**5)
    batch_tokens: int | None = Field(None, ge=16)
    batch_size: int | None = Field(None, ge=1)
    accumulation: int = Field(ge=1, le=4096)

    optimizer: Literal["muon", "adamw", "adafactor"]
    learning_rate: float = Field(gt=0)
    warmup_share: float | None = Field(None, ge=0, lt=1)
    warmup_steps: int | None = Field(None, ge=0)
    warmup_epochs: float | None = Field(None, ge=0)
    beta1: float = Field(ge=0, lt=1)
    beta2: float = Field(ge=0, lt=1)
    weight_decay: float = Field(ge=0)
    clip: float = Field(ge=0)

    dropout: float = Field(ge=0, lt=1)
    subword_dropout: float = Field(ge=0, lt=1)
    label_smoothing: float = Field(ge=0, lt=1)
    r_drop: float = Field(ge=0)
    pgd_steps: int = Field(ge=0, le=100)
    pgd_step_size: float = Field(gt=0)
    pgd_radius: float = Field(gt=0)
    ema: float = Field(ge=0, lt=1)

    checkpoints: int = Field(ge=1)
    evaluations: int = Field(ge=0)
    keep: Literal["last", "best", "average"]
    average_last: int = Field(ge=1)
    save_epochs: tuple[int, ...]

    precision: Literal["auto", "float32", "bfloat16", "float16"]
    gradient_checkpointing: bool
    compile: bool
    parallel: Literal["ddp", "zero2"]

    @field_validator("precision", mode="before")
    @classmethod
    def _spelt_out(cls, name: object) -> object:
        return _SHORT_PRECISIONS.get(str(name), name)

    @model_validator(mode="after")
    def _is_consistent(self) -> Self:
        for group in ALTERNATIVES:
            if sum(getattr(self, key) is not None for key in group) != 1:
                raise ValueError(f"give just one of {', '.join(group)}")
        if self.parallel == "zero2" and self.optimizer != "adamw":
            raise ValueError(
                f"zero2 cuts the matrices into flat pieces, which {self.optimizer} can't use: choose adamw"
            )
        if self.keep == "best" and not self.evaluations:
            raise ValueError("keep = 'best' needs at least one of `evaluations`")
        if self.keep == "average" and self.average_last > self.checkpoints:
            raise ValueError("average_last can't be more than `checkpoints`")
        if 0 in self.save_epochs:
            raise ValueError("save_epochs count from 1, or back from -1")
        return self
