"""A dataset, and its folder of JSONL files."""

import hashlib
import json
from collections.abc import Sequence
from dataclasses import dataclass, field
from itertools import groupby
from operator import attrgetter
from pathlib import Path
from typing import Any, Self

from pydantic import TypeAdapter

from karum.datasets.quality import Quality
from karum.datasets.settings import DatasetSettings
from karum.errors import InputError
from karum.formats.files import new_folder, read_text, split_lines
from karum.notation import NORMALIZER_VERSION

DATASET_FORMAT = 2


@dataclass(frozen=True, slots=True)
class Example:
    """A normalised pair. Neighbours with the same `run` follow each other on the tablet, and may be joined.

    `fold`, `stages` and `style` count from 1. The style is 0 if the recipe has none.
    """

    text_id: str
    run: int
    transliteration: str
    translation: str
    origin: str
    rejection: str
    kind: str
    family: str
    fold: int
    weight: float
    stages: tuple[int, ...]
    quality: Quality | None
    style: int = 0


@dataclass(frozen=True, slots=True)
class Name:
    spelling: str
    reading: str


@dataclass(frozen=True, slots=True)
class Gloss:
    spelling: str
    senses: str


@dataclass(frozen=True, slots=True)
class Dataset:
    settings: DatasetSettings
    train: Sequence[Example]
    heldout: Sequence[Example]
    names: Sequence[Name]
    rejected: Sequence[Example]
    chunks: Sequence[Example]
    untranslated: Sequence[Example]
    glosses: Sequence[Gloss] = field(default_factory=list)

    def __post_init__(self) -> None:
        if empty := set(range(1, len(self.settings.stages) + 2)).difference(*{each.stages for each in self.train}):
            raise InputError(
                f"no pair is left for stage {min(empty)} to train on; see the origins, and what is held out"
            )

    def summary(self) -> dict[str, str | int]:
        """Sizes, and a signature of all that training and scoring read."""
        facts = attrgetter(
            "transliteration", "translation", "weight", "stages", "fold", *["style"] * bool(self.settings.styles)
        )
        stages = [stage.share or [stage.epochs] for stage in self.settings.stages]
        words = [(each.spelling, each.reading) for each in self.names]
        words += [(each.spelling, each.senses) for each in self.glosses]
        digest = hashlib.sha256(json.dumps([stages, words]).encode())
        for part in (self.train, self.heldout, self.chunks):
            digest.update(json.dumps([list(map(facts, run)) for run in runs_of(part)]).encode())
        return {
            "signature": digest.hexdigest()[:16],
            "tablets": len({each.text_id for each in self.train}),
            "pairs": len(self.train),
            "chunks": len(self.chunks),
            "heldout_pairs": len(self.heldout),
            "names": len(self.names),
            "glosses": len(self.glosses),
        }

    def __str__(self) -> str:
        return (
            "Dataset {signature}: {pairs:,} pairs from {tablets:,} tablets, {chunks:,} chunks, "
            "{heldout_pairs:,} pairs held out, {names:,} names."
        ).format_map(self.summary())

    def save(self, folder: Path) -> None:
        with new_folder(folder) as draft:
            for part, adapter in _PARTS.items():
                with (draft / f"{part}.jsonl").open("wb") as stream:
                    stream.writelines(adapter.dump_json(record) + b"\n" for record in getattr(self, part))
            versions = {"format": DATASET_FORMAT, "normalizer": NORMALIZER_VERSION}
            manifest = {**versions, **self.summary(), "settings": self.settings.model_dump(mode="json")}
            (draft / "dataset.json").write_text(json.dumps(manifest, indent=2) + "\n", encoding="utf-8")

    @classmethod
    def load(cls, folder: Path) -> Self:
        try:
            manifest = json.loads(read_text(folder / "dataset.json"))
            if (manifest["format"], manifest["normalizer"]) != (DATASET_FORMAT, NORMALIZER_VERSION):
                raise InputError(f"{folder} was built by another version of karum. Build it again.")
            parts = {
                part: list(map(adapter.validate_json, split_lines(read_text(folder / f"{part}.jsonl"))))
                for part, adapter in _PARTS.items()
                if part != "glosses" or manifest.get("glosses")
            }
            return cls(DatasetSettings.model_validate(manifest["settings"]), **parts)
        except (ValueError, KeyError, TypeError) as error:
            raise InputError(f"{folder} is not a dataset from `karum build`, or is damaged: {error}") from None


_PARTS: dict[str, TypeAdapter[Any]] = {
    **dict.fromkeys(["train", "heldout", "rejected", "chunks", "untranslated"], TypeAdapter(Example)),
    "names": TypeAdapter(Name),
    "glosses": TypeAdapter(Gloss),
}


def runs_of(examples: Sequence[Example]) -> list[list[Example]]:
    return [list(run) for _, run in groupby(examples, key=lambda example: example.run)]
