"""A dataset, and its folder of JSONL files."""

import hashlib
import json
from collections.abc import Iterator, Sequence
from dataclasses import asdict, dataclass
from itertools import groupby
from pathlib import Path
from typing import Self

from pydantic import TypeAdapter

from karum.errors import InputError
from karum.formats.files import new_folder, read_text, split_lines
from karum.formats.writers import write_json_lines
from karum.notation import NORMALIZER_VERSION

DATASET_FORMAT = 1


@dataclass(frozen=True, slots=True)
class Example:
    """A normalised pair. Neighbours with the same `run` follow each other on the tablet, and may be joined."""

    text_id: str
    run: int
    transliteration: str
    translation: str
    origin: str
    rejection: str = ""


@dataclass(frozen=True, slots=True)
class Name:
    spelling: str
    reading: str


@dataclass(frozen=True, slots=True)
class Dataset:
    train: Sequence[Example]
    heldout: Sequence[Example]
    names: Sequence[Name]
    rejected: Sequence[Example]

    def summary(self) -> dict[str, str | int]:
        """Sizes, and a signature that is equal for datasets that train the same model."""
        content = [
            [[(each.transliteration, each.translation) for each in run] for run in runs_of(part)]
            for part in (self.train, self.heldout)
        ]
        names = [(name.spelling, name.reading) for name in self.names]
        return {
            "signature": hashlib.sha256(json.dumps([content, names]).encode()).hexdigest()[:16],
            "tablets": len({each.text_id for each in self.train}),
            "pairs": len(self.train),
            "heldout_pairs": len(self.heldout),
            "names": len(self.names),
        }

    def __str__(self) -> str:
        return (
            "Dataset {signature}: {pairs:,} pairs from {tablets:,} tablets, {heldout_pairs:,} pairs held out, "
            "{names:,} names."
        ).format_map(self.summary())

    def save(self, folder: Path) -> None:
        with new_folder(folder) as draft:
            for part, records in asdict(self).items():
                with (draft / f"{part}.jsonl").open("w", encoding="utf-8", newline="") as stream:
                    write_json_lines(stream, records)
            manifest = {"format": DATASET_FORMAT, "normalizer": NORMALIZER_VERSION, **self.summary()}
            (draft / "dataset.json").write_text(json.dumps(manifest, indent=2) + "\n", encoding="utf-8")

    @classmethod
    def load(cls, folder: Path) -> Self:
        def records(part: str) -> Iterator[dict[str, object]]:
            return map(json.loads, split_lines(read_text(folder / f"{part}.jsonl")))

        def examples(part: str) -> list[Example]:
            return TypeAdapter(list[Example]).validate_python(records(part))

        try:
            manifest = json.loads(read_text(folder / "dataset.json"))
            if (manifest["format"], manifest["normalizer"]) != (DATASET_FORMAT, NORMALIZER_VERSION):
                raise InputError(f"{folder} was built by another version of karum. Build it again.")
            names = TypeAdapter(list[Name]).validate_python(records("names"))
            return cls(examples("train"), examples("heldout"), names, examples("rejected"))
        except (ValueError, KeyError, TypeError) as error:
            raise InputError(f"{folder} is not a dataset from `karum build`, or is damaged: {error}") from None


def runs_of(examples: Sequence[Example]) -> list[list[Example]]:
    return [list(run) for _, run in groupby(examples, key=lambda example: example.run)]
