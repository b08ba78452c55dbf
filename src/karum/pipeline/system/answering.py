"""The steps that use the models: the ensemble, the submission and the scores."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from pathlib import Path

from karum.datasets.dataset import Dataset
from karum.evaluation.analysis import analyze_files
from karum.formats.files import DEFAULT_ENCODING, open_output
from karum.formats.texts import Texts, read_texts
from karum.formats.toml import toml_value
from karum.formats.writers import write_records
from karum.pipeline.models import ENSEMBLE
from karum.pipeline.system.context import Context
from karum.pipeline.system.modelling import Member
from karum.pipeline.system.steps import Done, Record, Step
from karum.pipeline.translating import Translator
from karum.translation.card import CARD
from karum.translation.files import write_drafts

SUBMISSION, SCORES, HELDOUT = "submission.csv", "scores", "heldout.csv"


class Answerer:
    def __init__(self, context: Context, members: Sequence[Member]) -> None:
        self._context, self._members, self._system, self._out = context, members, context.system, context.out

    def steps(self) -> Iterator[Step]:
        training = tuple(each.training_step for each in self._members)
        yield self._writing("ensemble", training, self._out / ENSEMBLE, self._ensemble_basis, self._write_ensemble)
        if self._system.translate.test:
            yield self._translating("translate", Path(self._system.translate.test), self._out / SUBMISSION)
        for path in map(Path, self._system.score.files):
            yield from self._scoring(path, ("ensemble",))
        if self._members and not self._system.score.files:
            yield self._writing("hold out", training, self._out / HELDOUT, self._ensemble_basis, self._write_heldout)
            yield from self._scoring(self._out / HELDOUT, ("ensemble", "hold out"))

    def _writing(
        self,
        name: str,
        after: tuple[str, ...],
        path: Path,
        basis: Callable[[], dict[str, object]],
        write: Callable[[], Done],
    ) -> Step:
        def run(_last: Record | None) -> Done:
            path.parent.mkdir(exist_ok=True)
            return write()

        return Step(name, after, basis, run, lambda: f"{path} is missing" * (not path.exists()))

    def _models(self) -> list[str]:
        trained = [each.model.relative_to(self._out).as_posix() for each in self._members]
        return trained + [
            str(Path(each).resolve()) if Path(each).exists() else each for each in self._system.ensemble.also
        ]

    def _ensemble_basis(self) -> dict[str, object]:
        own = self._system.ensemble
        trained = [each.model / CARD for each in self._members]
        models = [self._models(), self._context.journal.contents(*trained, *own.also)]
        return {"the models": models, "the ensemble's settings": [own.beams, own.samples, own.utility]}

    def _write_ensemble(self) -> Done:
        own, models = self._system.ensemble, self._models()
        shared = {"beams": own.beams, "samples": own.samples, "utility": own.utility}
        with open_output(self._out / ENSEMBLE) as file:
            file.writelines(f"{key} = {toml_value(value)}\n" for key, value in shared.items() if value)
            file.writelines(f"\n[[models]]\nname = {toml_value(name)}\n" for name in models)
        return Done(f"Use it with karum translate --model {self._out}. It has {', '.join(models)}.")

    def _write_heldout(self) -> Done:
        """The sentences that no member has been trained on, nor any of their tablet's family."""
        first, *others = dict.fromkeys(each.dataset for each in self._members)
        heldout = Dataset.load(first).heldout
        for seen in ({each.family for each in Dataset.load(folder).train} for folder in others):
            heldout = [each for each in heldout if each.family not in seen]
        columns = ("id", "transliteration", "translation", "origin")
        rows = ((number, each.transliteration, each.translation, each.origin) for number, each in enumerate(heldout, 1))
        write_records((dict(zip(columns, row, strict=True)) for row in rows), columns, "csv", self._out / HELDOUT)
        return Done(f"{len(heldout):,} sentences are held out from every model that was trained here.")

    def _read(self, path: Path) -> Texts:
        return read_texts(path, lines=False, encoding=DEFAULT_ENCODING)

    def _translating(self, name: str, source: Path, target: Path) -> Step:
        budget = self._system.translate.time_budget or None

        def basis() -> dict[str, object]:
            return {
                **self._ensemble_basis(),
                "its file": self._context.journal.contents(source),
                "its settings": budget,
            }

        def write() -> Done:
            texts, translator = self._read(source), Translator(self._out, time_budget=budget)
            write_drafts(texts, translator, target, "csv")
            dropped = f" The time budget left out {', '.join(translator.dropped)}." * bool(translator.dropped)
            return Done(f"Wrote {len(texts.texts):,} translations to {target}.{dropped}")

        return self._writing(name, ("ensemble",), target, basis, write)

    def _scoring(self, table: Path, after: tuple[str, ...]) -> Iterator[Step]:
        drafts, page = (self._out / SCORES / f"{table.stem}.{suffix}" for suffix in ("csv", "html"))
        translating = replace(self._translating(f"translate {table.name}", table, drafts), after=after)

        def write() -> Done:
            if not self._read(table).texts:
                page.write_text("There is nothing to score.", encoding="utf-8")
                return Done("There is nothing to score. Name a table in score.files.")
            analysis = analyze_files(drafts, table, report=page)
            facts = analysis.as_dict() | {"file": table.name, "page": f"{SCORES}/{page.name}"}
            return Done("{}, 95% interval {:.1f} to {:.1f}".format(analysis.score, *analysis.interval), facts)

        def basis() -> dict[str, object]:
            return {
                "the drafts": self._context.journal.contents(drafts),
                "its file": self._context.journal.contents(table),
            }

        yield translating
        yield self._writing(f"score {table.name}", (translating.name,), page, basis, write)
