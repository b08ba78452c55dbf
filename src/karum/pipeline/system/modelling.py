"""The steps that make datasets and models. Each lies in a folder named for what it rests on, and is never replaced."""

import json
import shutil
import subprocess
import sys
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from typing import Any

import ctranslate2

from karum.corpus.state import State
from karum.datasets.dataset import Dataset
from karum.errors import InputError, KarumError
from karum.formats.files import remove_dead_drafts
from karum.pipeline.building import build
from karum.pipeline.recipe import Recipe
from karum.pipeline.system.context import Context
from karum.pipeline.system.steps import SETTINGS, Done, Parts, Step, digest, parts_of
from karum.pipeline.training import train
from karum.pipeline.workspace import FREE, Workspace
from karum.translation.card import CARD, read_card

DATASETS, MODELS = "datasets", "models"
_STARTS = ("pretrained", "start_from")
_MANIFEST = "dataset.json"


class Member:
    """Members with the same dataset settings share a dataset, which is named for the first."""

    def __init__(self, context: Context, name: str) -> None:
        self._context, self._name, self._recipe = context, name, (recipe := context.members[name])
        self._first_alike = next(other for other, each in context.members.items() if each.dataset == recipe.dataset)
        self._building_step, self.training_step = f"build {self._first_alike}".strip(), f"train {name}".strip()
        tests = {"the files to score": context.journal.contents(*context.system.score.files)}
        self._for_dataset = {SETTINGS: recipe.dataset, **tests}
        # The model that it starts from counts by its content, so that moving it trains nothing again.
        self._for_model = {
            SETTINGS: recipe.model_dump(exclude={"training": set(FREE), "model": set(_STARTS)}),
            "the model that it starts from": [context.model_contents(getattr(recipe.model, key)) for key in _STARTS],
        }

    def _dataset_basis(self) -> dict[str, object]:
        return {"the corpus": self._context.ask_corpus(lambda store: store.state(State.REVISION))}

    def _dataset_for(self, parts: Parts) -> Path:
        return self._context.out / DATASETS / digest(parts)

    @property
    def dataset(self) -> Path:
        """As it was built. The corpus may have changed since."""
        return self._dataset_for(self._context.journal.records[self._building_step].parts)

    def _model_basis(self) -> dict[str, object]:
        return {"the dataset": json.loads((self.dataset / _MANIFEST).read_bytes())["signature"]}

    @property
    def model(self) -> Path:
        key = digest(parts_of(self._for_model | self._model_basis()))
        return self._context.out / MODELS / f"{self._name or 'model'}-{key}"

    def building(self, after: tuple[str, ...]) -> Iterator[Step]:
        def lack() -> str:
            return _missing(self.dataset / _MANIFEST)

        if self._first_alike == self._name:
            yield Step(self._building_step, self._for_dataset, self._build, self._dataset_basis, lack, after)

    def training(self) -> Step:
        def lack() -> str:
            return _missing(self.model / CARD) or f"{self.model} is damaged" * (not self._is_whole())

        return Step(self.training_step, self._for_model, self._train, self._model_basis, lack, (self._building_step,))

    def _is_whole(self) -> bool:
        """As `read_card` would say, but without reading gigabytes for each plan."""
        try:
            checksums = json.loads((self.model / CARD).read_bytes())["sha256"]
            return all(self._context.journal.contents(self.model / name) == [checksums[name]] for name in checksums)
        except (ValueError, KeyError, TypeError):
            return False

    def _require_dataset_as_built(self) -> None:
        """A model is named for the dataset as it was built."""
        with suppress(InputError):
            if Dataset.load(self.dataset).summary()["signature"] == self._model_basis()["the dataset"]:
                return
        raise InputError(f"{self.dataset} is not as it was built. Move or remove it, and it is built again.")

    def _build(self) -> Done:
        context, basis = self._context, self._dataset_basis()
        if not (folder := self._dataset_for(parts_of(self._for_dataset | basis))).exists():
            remove_dead_drafts(folder.parent)
            build(self._recipe, folder, corpus=context.corpus, holdout=context.system.score.files)
            if basis != self._dataset_basis():
                shutil.rmtree(folder)
                raise KarumError("the corpus changed while the dataset was built. Run the command again.")
        if missing := _missing(folder / _MANIFEST):
            raise InputError(f"{missing}. Move or remove that folder, and it is built again.")
        sizes = json.loads((folder / _MANIFEST).read_bytes())
        return Done("{pairs:,} pairs from {tablets:,} tablets, and {heldout_pairs:,} held out.".format_map(sizes))

    def _train(self) -> Done:
        folder, system = self.model, self._context.system
        if was_there := any(folder.glob("*")):
            if not ((folder / CARD).exists() and self._is_whole()):
                raise InputError(f"the model {folder} is damaged. Move or remove it, and it is trained again.")
            Workspace(folder).remove()  # A kill may have come just before that.
        else:
            self._require_dataset_as_built()
            processes = system.ensemble.processes or ctranslate2.get_cuda_device_count()
            job: dict[str, Any] = {"out": str(folder), "data": str(self.dataset)}
            if processes > 1:
                _train_in(processes, self._recipe, job)
            else:
                train(self._recipe, **job)
        scores = (f"{name} {each['score']:.1f}" for name, each in read_card(folder)["scores"].items())
        where = f"{folder.relative_to(self._context.out)}{', trained earlier' * was_there}"
        return Done(f"{where}. Scores: {', '.join(scores) or 'none'}.")


def _missing(path: Path) -> str:
    return f"{path if path.parent.exists() else path.parent} is missing" * (not path.exists())


def _train_in(processes: int, recipe: Recipe, job: dict[str, Any]) -> None:
    launcher = [sys.executable, "-m", "torch.distributed.run", "--standalone", "--local-addr", "127.0.0.1"]
    worker = ["--nproc-per-node", str(processes), "-m", "karum.pipeline.system.worker", recipe.model_dump_json()]
    # The workers end when this pipe closes, and so don't outlive a run that is killed.
    with subprocess.Popen([*launcher, *worker, json.dumps(job)], stdin=subprocess.PIPE) as process:
        try:
            process.wait()
        finally:
            process.terminate()  # It stops its workers, which killing it would not.
    if process.returncode:
        raise KarumError(f"training {job['out']} failed; the messages above say why")
