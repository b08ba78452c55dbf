"""Train one model into its folder."""

import logging
import shutil
from contextlib import ExitStack
from functools import partial
from pathlib import Path
from typing import Any

from karum.datasets.dataset import Dataset
from karum.errors import KarumError
from karum.formats.files import require_vacant
from karum.pipeline.cards import HELDOUT_SENTENCES, TestSet, describe_run, fit_confidence, heldout_sets, score_model
from karum.pipeline.models import locate_pretrained
from karum.pipeline.recipe import Recipe
from karum.pipeline.starts import Start
from karum.pipeline.workspace import Workspace
from karum.training.backends import Backend
from karum.training.estimates import Estimate, estimate
from karum.training.history import CURVES, LOG
from karum.training.job import Job
from karum.training.loop import DivergedError, Loop, Outcome
from karum.training.network import Weights
from karum.translation.card import write_card

log = logging.getLogger(__name__)
_MOST_JUDGED = 1000  # Sentences, while training. The card scores them all.


class Run:
    def __init__(self, recipe: Recipe, dataset: Dataset, tests: dict[str, TestSet], backend: Backend) -> None:
        self._start = Start(recipe.model.start_from) if recipe.model.start_from else None
        recipe = self._start.shaping(recipe) if self._start else recipe
        self._recipe, self._dataset, self._backend = recipe, dataset, backend
        self._test_sets = heldout_sets(dataset.heldout) | tests
        self.description = describe_run(recipe, dataset)
        if self._start:
            self.description |= self._start.lineage(self.description)

    def _job(self) -> Job:
        recipe = self._recipe
        with self._backend.leader_first():
            pretrained = locate_pretrained(recipe.model.pretrained) if recipe.model.pretrained else None
        start = self._start.folder if self._start else None
        return Job(self._dataset, recipe.sampling, recipe.model, recipe.training, pretrained, start)

    def estimate(self) -> Estimate:
        result = estimate(self._job(), self._backend)
        self._backend.release()
        return result

    def train(self, out: Path) -> None:
        job, workspace, backend = self._job(), Workspace(out), self._backend
        try:
            with ExitStack() as stack:
                with backend.leader_first():
                    if backend.leads:
                        stack.enter_context(workspace.claimed(self.description))
                outcome = self._fit(job, workspace)
                backend.release()
                if outcome:
                    self._publish(job, outcome, workspace, out)
        except OSError as error:
            raise KarumError(
                f"cannot write in {workspace.folder}: {error.strerror or error}. "
                "If the disk is full, free some space; the same command then resumes."
            ) from None
        if backend.leads:
            workspace.remove()
        backend.wait()

    def _fit(self, job: Job, workspace: Workspace) -> Outcome | None:
        heldout = self._test_sets.get(HELDOUT_SENTENCES, [])
        if not heldout and job.settings.keep == "best":
            log.warning("nothing is held out to choose the best weights by, so the last are kept")
        sample = heldout[:: 1 + len(heldout) // (_MOST_JUDGED + 1)]
        loop = Loop(
            job, self._backend, workspace.folder, partial(self._judge, job, workspace, sample) if sample else None
        )
        try:
            loop.run()
        except DivergedError:
            workspace.note_divergence()
            raise
        return loop.outcome() if self._backend.leads else None

    def _judge(self, job: Job, workspace: Workspace, pairs: TestSet, weights: Weights) -> dict[str, float]:
        with workspace.draft() as draft:
            write_card(draft, job.write(weights, draft, final=False) | self.description)
            result = score_model(draft, pairs, beams=1, details=False)
        return {key: result[key] for key in ("score", "bleu", "chrf", "empty")}

    def _publish(self, job: Job, outcome: Outcome, workspace: Workspace, out: Path) -> None:
        with workspace.draft() as draft:
            self._write(job, outcome.weights, draft, {"steps": outcome.steps, "seconds": round(outcome.seconds)})
            for epoch, weights in outcome.epochs.items():
                log.info("Saving epoch %d.", epoch)
                (folder := draft / f"epoch-{epoch}").mkdir()
                self._write(job, weights(), folder, {"steps": [job.schedule.saved_epochs[epoch]]})
            for name in (LOG, CURVES):  # After the card, so that the model is whole without them.
                shutil.copyfile(workspace.folder / name, draft / name)
            require_vacant(out)
            if out.exists():
                out.rmdir()
            draft.rename(out)

    def _write(self, job: Job, weights: Weights, folder: Path, kept: dict[str, Any]) -> None:
        how = {"backend": self._backend.name, "processes": self._backend.size, **kept}
        facts = job.write(weights, folder, final=True) | self.description | {"training": how}
        write_card(folder, facts)
        if self._start:
            self._start.lend_confidence(folder)
        else:
            fit_confidence(folder, self._dataset)
        write_card(folder, facts)
        scores = {name: score_model(folder, pairs) for name, pairs in self._test_sets.items()}
        for name, result in scores.items():
            log.info("%s: score %.2f (BLEU %.2f, chrF++ %.2f)", name, result["score"], result["bleu"], result["chrf"])
        write_card(folder, facts | {"scores": scores})
