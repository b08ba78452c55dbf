"""The `train` step: from a recipe to a model's folder, or to a folder of models."""

import logging
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING, Any

from karum.datasets.dataset import Dataset
from karum.datasets.holdout import read_test_texts
from karum.datasets.selection import holding_out_fold, without_overlap
from karum.errors import InputError
from karum.extras import require_extra
from karum.formats.files import DEFAULT_ENCODING, StrPath, open_output, require_vacant
from karum.pipeline.building import dataset_from_corpus
from karum.pipeline.cards import read_test_set
from karum.pipeline.models import ENSEMBLE, locate_pretrained
from karum.pipeline.recipe import Overrides, Recipe, RecipeLike, load_members, override_layers
from karum.pipeline.workspace import Workspace, first_difference
from karum.translation.card import CARD, read_card

if TYPE_CHECKING:
    from karum.pipeline.runs import Run
    from karum.training.backends import Backend
    from karum.training.estimates import Estimate

log = logging.getLogger(__name__)


def train(
    recipe: RecipeLike | None,
    out: StrPath,
    *,
    data: StrPath | None = None,
    corpus: StrPath | None = None,
    tests: Sequence[StrPath] = (),
    overrides: Overrides = (),
    folds: int | None = None,
) -> dict[str, Any]:
    """Train a model into the new folder `out`, and return its card. The same call resumes a run that was stopped.

    With no recipe it is `byt5` where there is a GPU, else `default`. `tests` are tables of transliterations and
    translations, which are scored for the card and never trained on: their tablets are left out, with their copies and
    envelopes. An ensemble's members, or `folds` models, each get a folder in `out`, and their cards come by name.
    """
    plan, folder = _Plan(recipe, data, corpus, tests, overrides, folds), Path(out)
    plan.require_free(folder)
    with plan.started() as backend:
        for name in plan.members:
            run = plan.run(name, backend)
            with backend.leader_first():
                finished = _is_finished(run, folder / name)
            if not finished:
                run.train((folder / name).resolve())
            elif backend.leads:
                log.info("%s is trained already.", folder / name)
                Workspace(folder / name).remove()
        if "" in plan.members:
            return read_card(folder)
        if backend.leads:
            with open_output(folder / ENSEMBLE) as file:
                file.write("\n".join(f'[[models]]\nname = "{name}"\n' for name in plan.members))
    return {name: read_card(folder / name) for name in plan.members}


def estimate_training(
    recipe: RecipeLike | None,
    *,
    data: StrPath | None = None,
    corpus: StrPath | None = None,
    tests: Sequence[StrPath] = (),
    overrides: Overrides = (),
    folds: int | None = None,
) -> dict[str, "Estimate"]:
    """The steps, memory, disk and time that `train` would take, by member. A lone model has the empty name."""
    plan = _Plan(recipe, data, corpus, tests, overrides, folds)
    with plan.started() as backend:
        return {name: plan.run(name, backend).estimate() for name in plan.members}


class _Plan:
    """All that can be checked before the first model is built."""

    def __init__(
        self,
        recipe: RecipeLike | None,
        data: StrPath | None,
        corpus: StrPath | None,
        tests: Sequence[StrPath],
        overrides: Overrides,
        folds: int | None,
    ) -> None:
        require_extra("train", "training")
        self.members = load_members(_default_recipe() if recipe is None else recipe, overrides)
        if folds is not None:
            self.members = in_folds(self.members, folds)
        if len({each.training.parallel for each in self.members.values()}) > 1:
            raise InputError("all the members of an ensemble must have the same training.parallel")
        self._tests = {Path(path).name: read_test_set(path) for path in tests}
        if len(self._tests) < len(tests):
            raise InputError("two --test files have one name, which the card could not tell apart")
        self._test_texts = read_test_texts(tests, DEFAULT_ENCODING) if tests else None
        self._corpus, self._given = corpus, Dataset.load(Path(data)) if data else None
        if self._given:
            insisted = {key.rstrip(".") for layer in override_layers(overrides) for key in layer.get("dataset", ())}
            _check_fit(self._given, list(self.members.values()), insisted)
        for name in (
            dict.fromkeys(each.model.pretrained for each in self.members.values()) if len(self.members) > 1 else ()
        ):
            if name:  # Not days later, when that member's turn comes.
                locate_pretrained(name)

    def require_free(self, out: Path) -> None:
        """Anything in `out` must be from a stopped run, which is then compared with this one."""
        if "" in self.members:
            # The finished model takes the folder's place in one move.
            if out.is_mount() or out.resolve() == Path.cwd():
                raise InputError(
                    f"--out can't be the current folder or a mount point. Name one in it, such as {out / 'model'}."
                )
            if not ((out / CARD).is_file() and Workspace(out).folder.exists()):
                require_vacant(out)
        elif not (out.is_dir() and all(self._is_own(each.name) for each in out.iterdir())):
            require_vacant(out)

    def _is_own(self, name: str) -> bool:
        return name.removesuffix(".partial") in self.members or name.startswith(f".{ENSEMBLE}.")

    @contextmanager
    def started(self) -> Iterator["Backend"]:
        from karum.training.backends import start_backend

        backend, messages = (
            start_backend(next(iter(self.members.values())).training.parallel),
            logging.getLogger("karum"),
        )
        level = messages.level
        messages.setLevel(level if backend.leads else logging.ERROR)
        try:
            yield backend
        finally:
            messages.setLevel(level)

    def run(self, name: str, backend: "Backend") -> "Run":
        from karum.pipeline.runs import Run

        recipe, dataset = self.members[name], self._given
        if dataset is None:
            with backend.leader_first():
                dataset = dataset_from_corpus(recipe, self._corpus)
        elif recipe.dataset.heldout_fold:
            dataset = holding_out_fold(dataset, recipe.dataset.heldout_fold, recipe.dataset.folds)
        if self._test_texts:
            dataset = without_overlap(dataset, self._test_texts)
        log.info("%s%s", name and f"{name}: ", dataset)
        return Run(recipe, dataset, self._tests, backend)


def _default_recipe() -> str:
    from karum.training.devices import best_device

    name = "byt5" if best_device().type == "cuda" else "default"
    log.info("Using the recipe %s.", name)
    return name


def in_folds(members: dict[str, Recipe], count: int) -> dict[str, Recipe]:
    if not 2 <= count <= 100:
        raise InputError(f"there can be from 2 to 100 folds, not {count}")
    return {
        f"{name}-fold-{fold}".lstrip("-"): recipe.model_copy(
            update={"dataset": recipe.dataset.model_copy(update={"folds": count, "heldout_fold": fold})}
        )
        for name, recipe in members.items()
        for fold in range(1, count + 1)
    }


def _check_fit(dataset: Dataset, recipes: Sequence[Recipe], insisted: set[str]) -> None:
    """A dataset that is given has been selected already. Only its fold can still be chosen."""
    wanted, built = [dict(each.dataset) for each in recipes], dict(dataset.settings)
    differing = [
        key for key in built if key not in ("folds", "heldout_fold") if any(each[key] != built[key] for each in wanted)
    ]
    for key in differing:
        if key in insisted or any(each[key] != wanted[0][key] for each in wanted):
            raise InputError(f"dataset.{key} can't change a dataset that is built. Leave out --data, or build another.")
    if differing:
        log.warning(
            "the dataset was built with other values of %s than the recipe has; its own hold", ", ".join(differing)
        )


def _is_finished(run: "Run", out: Path) -> bool:
    if (out / CARD).is_file() and not first_difference(read_card(out), run.description):
        return True
    require_vacant(out)
    return False
