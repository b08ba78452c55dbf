"""The steps that make datasets and models. Each lies in a folder named for what it rests on, and is never replaced."""

import json
import shutil
import subprocess
import sys
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import ctranslate2

from karum.errors import KarumError
from karum.pipeline.building import build
from karum.pipeline.recipe import Recipe
from karum.pipeline.system.context import Context
from karum.pipeline.system.gathering import revision
from karum.pipeline.system.steps import Done, Record, Step, digest, parts_of
from karum.pipeline.training import train
from karum.pipeline.workspace import FREE
from karum.translation.card import CARD, read_card

DATASETS, MODELS = "datasets", "models"
_MANIFEST = "dataset.json"


@dataclass(frozen=True, slots=True)
class Member:
    """Members with the same dataset settings share a dataset, which is named for the first."""

    context: Context
    name: str
    recipe: Recipe

    @property
    def _first_alike(self) -> str:
        return next(name for name, each in self.context.members.items() if each.dataset == self.recipe.dataset)

    @property
    def training_step(self) -> str:
        return f"train {self.name}".strip()

    def _dataset_basis(self) -> dict[str, object]:
        return {"its settings": self.recipe.dataset, "the corpus": revision(self.context)}

    @property
    def _building_step(self) -> str:
        return f"build {self._first_alike}".strip()

    @property
    def dataset(self) -> Path:
        """As it was built. The corpus may have changed since."""
        return self.context.out / DATASETS / digest(self.context.journal.records[self._building_step].parts)

    def _model_basis(self) -> dict[str, object]:
        model, journal = self.recipe.model, self.context.journal
        return {
            "its settings": self.recipe.model_dump(exclude={"training": set(FREE)}),
            "the dataset": json.loads((self.dataset / _MANIFEST).read_bytes())["signature"],
            "the files to score": journal.contents(*self.context.system.score.files),
            "the model that it starts from": journal.contents(model.pretrained, model.start_from),
        }

    @property
    def model(self) -> Path:
        return self.context.out / MODELS / f"{self.name or 'model'}-{digest(parts_of(self._model_basis()))}"

    def steps(self, after: tuple[str, ...]) -> Iterator[Step]:
        building = self._building_step
        if self._first_alike == self.name:
            yield Step(building, after, self._dataset_basis, self._build, lambda: _missing(self.dataset / _MANIFEST))
        yield Step(self.training_step, (building,), self._model_basis, self._train, lambda: _missing(self.model / CARD))

    def _build(self, _last: Record | None) -> Done:
        key = digest(parts_of(self._dataset_basis()))
        if not (folder := self.context.out / DATASETS / key).exists():
            build(self.recipe, folder, corpus=self.context.corpus)
        if key != digest(parts_of(self._dataset_basis())):
            shutil.rmtree(folder)
            raise KarumError("the corpus changed while the dataset was built. Run the command again.")
        sizes = json.loads((folder / _MANIFEST).read_bytes())
        return Done("{pairs:,} pairs from {tablets:,} tablets, and {heldout_pairs:,} held out.".format_map(sizes))

    def _train(self, _last: Record | None) -> Done:
        folder, tests = self.model, self.context.system.score.files
        if not (folder / CARD).exists():
            processes = self.context.system.ensemble.processes or ctranslate2.get_cuda_device_count()
            job: dict[str, Any] = {"out": str(folder), "data": str(self.dataset), "tests": tests}
            if processes > 1:
                _train_in(processes, self.recipe, job)
            else:
                train(self.recipe, **job)
        scores = (f"{name} {each['score']:.1f}" for name, each in read_card(folder)["scores"].items())
        return Done(f"{folder.relative_to(self.context.out)}. Scores: {', '.join(scores) or 'none'}.")


def _missing(path: Path) -> str:
    return f"{path.parent} is missing" * (not path.exists())


def _train_in(processes: int, recipe: Recipe, job: dict[str, Any]) -> None:
    launcher = [sys.executable, "-m", "torch.distributed.run", "--standalone", "--local-addr", "127.0.0.1"]
    worker = ["--nproc-per-node", str(processes), "-m", "karum.pipeline.system.worker", recipe.model_dump_json()]
    with subprocess.Popen([*launcher, *worker, json.dumps(job)]) as process:
        try:
            process.wait()
        finally:
            process.terminate()  # It stops its workers, which killing it would not.
    if process.returncode:
        raise KarumError(f"training {job['out']} failed; the messages above say why")
