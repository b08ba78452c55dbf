"""The steps that use the models: the ensemble, the submission and the scores."""

from collections.abc import Iterator, Sequence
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
from karum.pipeline.system.steps import SETTINGS, Done, Step
from karum.pipeline.translating import Translator
from karum.translation.card import CARD
from karum.translation.files import write_drafts

SUBMISSION, SCORES, HELDOUT = "submission.csv", "scores", "heldout.csv"
_HOLD_OUT = "hold out"


class Answerer:
    def __init__(self, context: Context, members: Sequence[Member]) -> None:
        self._context, self._members, self._system, self._out = context, members, context.system, context.out
        own = self._system.ensemble
        self._given = {
            "the members": list(context.members),
            "the finished models": list(map(context.model_contents, own.also)),
            "the ensemble's settings": [own.beams, own.samples, own.utility],
        }

    def steps(self) -> Iterator[Step]:
        training = tuple(each.training_step for each in self._members)
        listing = {**self._given, "the finished models' folders": self._finished_models()}
        yield Step("ensemble", listing, self._write_ensemble, self._basis, after=training, writes=self._out / ENSEMBLE)
        if self._system.translate.test:
            yield self._translating("translate", Path(self._system.translate.test), self._out / SUBMISSION)
        for path in map(Path, self._system.score.files):
            yield from self._scoring(path)
        if self._members and not self._system.score.files:
            yield Step(_HOLD_OUT, {}, self._write_heldout, self._basis, after=training, writes=self._out / HELDOUT)
            yield from self._scoring(self._out / HELDOUT)

    def _trained_models(self) -> list[str]:
        return [each.model.relative_to(self._out).as_posix() for each in self._members]

    def _finished_models(self) -> list[str]:
        return [str(Path(each).resolve()) if Path(each).exists() else each for each in self._system.ensemble.also]

    def _basis(self) -> dict[str, object]:
        cards = self._context.journal.contents(*(each.model / CARD for each in self._members))
        return {"the models": [self._trained_models(), cards]}

    def _write_ensemble(self) -> Done:
        own, models = self._system.ensemble, self._trained_models() + self._finished_models()
        shared = {"beams": own.beams, "samples": own.samples, "utility": own.utility}
        with open_output(self._out / ENSEMBLE) as file:
            file.writelines(f"{key} = {toml_value(value)}\n" for key, value in shared.items() if value)
            file.writelines(f"\n[[models]]\nname = {toml_value(name)}\n" for name in models)
        return Done(f"Listed {', '.join(models)} in {ENSEMBLE}.")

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

    def _on_file(self, step: Step, path: Path) -> Step:
        """The user's file is given, and the run's own is left by an earlier step."""

        def content() -> dict[str, object]:
            return {"its file": self._context.journal.contents(path)}

        if path != self._out / HELDOUT:
            return replace(step, given={**step.given, **content()})
        return replace(step, basis=lambda: {**step.basis(), **content()}, after=(*step.after, _HOLD_OUT))

    def _translating(self, name: str, source: Path, target: Path) -> Step:
        budget = self._system.translate.time_budget or None

        def write() -> Done:
            texts, translator = self._read(source), Translator(self._out, time_budget=budget)
            write_drafts(texts, translator, target, "csv")
            dropped = f" The time budget left out {', '.join(translator.dropped)}." * bool(translator.dropped)
            return Done(f"Wrote {len(texts.texts):,} translations to {target.relative_to(self._out)}.{dropped}")

        def basis() -> dict[str, object]:
            return self._basis() | {ENSEMBLE: self._context.journal.contents(self._out / ENSEMBLE)}

        step = Step(name, {**self._given, SETTINGS: budget}, write, basis, after=("ensemble",), writes=target)
        return self._on_file(step, source)

    def _scoring(self, table: Path) -> Iterator[Step]:
        drafts, page = (self._out / SCORES / f"{table.stem}.{suffix}" for suffix in ("csv", "html"))
        translating = self._translating(f"translate {table.name}", table, drafts)

        def write() -> Done:
            if not (texts := self._read(table).texts):
                page.write_text("There is nothing to score.", encoding="utf-8")
                return Done("There is nothing to score. Name a table in score.files.")
            analysis = analyze_files(drafts, table, report=page)
            facts = analysis.as_dict() | {"file": table.name, "texts": len(texts), "page": f"{SCORES}/{page.name}"}
            return Done("{}, 95% interval {:.1f} to {:.1f}".format(analysis.score, *analysis.interval), facts)

        def basis() -> dict[str, object]:
            return {"the drafts": self._context.journal.contents(drafts)}

        yield translating
        scoring = Step(f"score {table.name}", {}, write, basis, after=(translating.name,), writes=page)
        yield self._on_file(scoring, table)
