"""The steps that fill the corpus: import, mine, enrich and align."""

from collections.abc import Callable, Iterator, Mapping
from functools import partial
from pathlib import Path
from typing import Any
from uuid import uuid4

from karum.corpus.importing import import_files
from karum.corpus.ledger import Ledger
from karum.corpus.state import State
from karum.formats.parallel import SUFFIXES, parallel_files
from karum.formats.rule_files import load_rules
from karum.formats.sources import files_read_from
from karum.mining.series import series_of
from karum.pipeline.aligning import align
from karum.pipeline.enriching import EnrichmentReport, fetch_oare, import_oare, make_labels, make_versions
from karum.pipeline.mining import mine, require_all_read, require_pdf_extra
from karum.pipeline.system.context import Context, require_answered
from karum.pipeline.system.settings import BY_LLM
from karum.pipeline.system.steps import Done, Record, Step, digest

MINING_REPORT = "mined.html"
_WITHDRAWALS = "withdrawals"


def corpus_steps(context: Context) -> Iterator[Step]:
    """Each comes after all the others before it."""
    gatherer, enrich, before = _Gatherer(context), context.system.enrich, list[str]()
    makers: list[tuple[object, Callable[[], Step]]] = [
        (gatherer.stale_files(), gatherer.withdrawing),
        (gatherer.imported, gatherer.importing),
        (gatherer.mined, gatherer.mining),
        (enrich.oare or enrich.oare_replies, gatherer.word_data),
        (context.members or gatherer.imported or gatherer.mined, gatherer.aligning),
        (enrich.versions and context.llm, gatherer.versions),
        (enrich.labels and (enrich.labels != BY_LLM or context.llm), gatherer.labels),
    ]
    for step in (make() for wanted, make in makers if wanted):
        yield Step(step.name, tuple(before), step.basis, step.run, step.lack)
        before.append(step.name)


class _Gatherer:
    def __init__(self, context: Context) -> None:
        self._context, self._system, self._journal = context, context.system, context.journal
        self._own = f"files of {context.out.resolve()}"
        self.imported = self._journal.hashes(
            each for path in self._system.import_.paths for each in files_read_from(Path(path))
        )
        self.mined: dict[str, str] = {}
        if self._system.mine.paths:
            require_pdf_extra()
            from karum.mining.shelf import files_in

            self.mined = self._journal.hashes(each for path in self._system.mine.paths for each in files_in(Path(path)))

    def stale_files(self) -> list[str]:
        """Those that this run once added, and that have since changed or left the recipe."""
        added = self._context.ask_corpus(lambda store: store.note(self._own)) or {}
        return [path for path, content in added.items() if (self.imported | self.mined).get(path) != content]

    def withdrawing(self) -> Step:
        def run(_last: Record | None) -> Done:
            stale = self.stale_files()
            with Ledger(self._context.corpus) as store, store.transaction():
                store.withdraw({name for path in stale for name in _names_in_corpus(Path(path))})
                store.set_note(
                    self._own, {path: each for path, each in store.note(self._own).items() if path not in stale}
                )
                # Another file may have had the same editions, and so must add them now.
                store.set_note(_WITHDRAWALS, {"last": uuid4().hex})
            return Done(f"Withdrew what came from {', '.join(Path(each).name for each in stale)}.")

        return Step("withdraw", (), dict, run, lambda: "files have changed or left the recipe")

    def _adding(
        self, name: str, files: Mapping[str, str], basis: Callable[[], dict[str, object]], add: Callable[[], str]
    ) -> Step:
        """The corpus notes it too, since it may be removed or replaced while the journal stays."""
        key = f"{name} for {self._context.out.resolve()}"

        def whole_basis() -> dict[str, object]:
            withdrawals = self._context.ask_corpus(lambda store: store.note(_WITHDRAWALS)) or {}
            return {"its files": files, **basis(), "what has been withdrawn": withdrawals}

        def run(_last: Record | None) -> Done:
            with (
                Ledger(self._context.corpus, create=True) as store,
                store.transaction(),
            ):  # First, in case it is killed.
                store.set_note(self._own, store.note(self._own) | dict(files))
            summary, done = add(), {"basis": digest(whole_basis())}
            with Ledger(self._context.corpus) as store, store.transaction():
                store.set_note(key, done)
            return Done(summary)

        def lack() -> str:
            noted = self._context.ask_corpus(lambda store: store.note(key))
            return "the corpus is another one" * (noted != {"basis": digest(whole_basis())})

        return Step(name, (), whole_basis, run, lack)

    def importing(self) -> Step:
        own = self._system.import_
        add = partial(
            import_files, encoding=own.encoding, period=own.period or None, rules=load_rules(own.rules or None)
        )
        return self._adding(
            "import",
            self.imported,
            lambda: {"its settings": [own.period, own.encoding, self._journal.contents(own.rules)]},
            lambda: str(add(*own.paths, corpus=self._context.corpus)),
        )

    def mining(self) -> Step:
        own, rules = self._system.mine, load_rules(self._system.mine.rules or None)
        llm = self._context.llm if own.llm else None
        extraction: dict[str, Any] = (
            {"vision": own.vision or None, "windows": own.windows, "images": own.images} if llm else {}
        )

        def basis() -> dict[str, object]:
            settings = [own.period, *map(self._journal.contents, (own.rules, own.fonts, own.ocr)), extraction]
            # OCR's spellings are mended from the imported texts.
            return {
                "its settings": settings,
                "the LLM": self._context.describe(llm),
                "the imported files": self.imported,
            }

        def add() -> str:
            report = mine(
                *own.paths,
                corpus=self._context.corpus,
                report=self._context.out / MINING_REPORT,
                fonts=own.fonts or None,
                ocr=own.ocr or None,
                period=own.period or None,
                rules=rules,
                workers=own.workers or None,
                scheduler=own.scheduler or None,
                llm=llm,
                **extraction,
            )
            require_all_read(report.failures)
            require_answered(report.llm, report.vision)
            return "\n".join(map(str, filter(None, [report, report.vision, report.llm])))

        return self._adding("mine", self.mined, basis, add)

    def _published(self) -> object:
        return self._context.ask_corpus(Ledger.published)

    def word_data(self) -> Step:
        own, corpus = self._system.enrich, self._context.corpus

        def run(_last: Record | None) -> Done:
            reports = [import_oare(*own.oare_replies, corpus=corpus)] if own.oare_replies else []
            return Done("\n".join(map(str, [*reports, fetch_oare(corpus)] if own.oare else reports)))

        def basis() -> dict[str, object]:
            return {
                "its settings": [own.oare, self._journal.contents(*own.oare_replies)],
                "the corpus": self._published(),
            }

        return Step("enrich oare", (), basis, run)

    def aligning(self) -> Step:
        own = self._system.align
        llm = self._context.llm if own.llm else None
        settings = llm and [self._context.describe(llm), own.only_unsure]

        def run(last: Record | None) -> Done:
            forget = bool(last and last.facts["llm"] and last.facts["llm"] != digest(settings))
            report = align(self._context.corpus, llm=llm, only_unsure=bool(llm) and own.only_unsure, forget_llm=forget)
            require_answered(report.llm)
            return Done(str(report), {"llm": settings and digest(settings)})

        def lack() -> str:
            return "the corpus is not aligned" * (self._context.ask_corpus(Ledger.needs_alignment) is not False)

        return Step("align", (), lambda: {"the LLM": settings, "the corpus": self._published()}, run, lack)

    def _rendering(self, name: str, settings: object, make: Callable[[int | None, bool], EnrichmentReport]) -> Step:
        """What is made already stays, unless the settings are new. The corpus is left aligned."""
        limit, key = self._system.enrich.limit or None, f"{name} for {self._context.out.resolve()}"
        done = {"settings": digest([settings, limit])}

        def noted() -> dict[str, str]:
            return self._context.ask_corpus(lambda store: store.note(key)) or {}

        def run(_last: Record | None) -> Done:
            # With a limit, making only what is missing would go on to further tablets each time.
            report = make(limit, bool(limit) or noted() not in ({}, done))
            require_answered(report.llm)
            if self._context.ask_corpus(Ledger.needs_alignment):
                align(self._context.corpus)
            with Ledger(self._context.corpus) as store, store.transaction():
                store.set_note(key, done)
            return Done(str(report))

        def basis() -> dict[str, object]:
            withdrawals = self._context.ask_corpus(lambda store: store.note(_WITHDRAWALS))
            return {"its settings": done, "the corpus": [self._published(), withdrawals]}

        return Step(name, (), basis, run, lambda: "the corpus is another one" * (noted() != done))

    def versions(self) -> Step:
        llm, count, corpus = self._context.llm, self._system.enrich.versions, self._context.corpus
        assert llm
        return self._rendering(
            "enrich english",
            [self._context.describe(llm), count],
            lambda limit, redo: make_versions(llm, corpus=corpus, versions=count, limit=limit, redo=redo),
        )

    def labels(self) -> Step:
        maker, corpus = self._system.enrich.labels, self._context.corpus
        llm, model = (self._context.llm, None) if maker == BY_LLM else (None, maker)
        recipe = next(iter(self._context.members.values()), "default")
        return self._rendering(
            "enrich labels",
            self._context.describe(llm) or [Path(maker).name, self._journal.contents(maker)],
            lambda limit, redo: make_labels(llm=llm, model=model, corpus=corpus, recipe=recipe, limit=limit, redo=redo),
        )


def revision(context: Context) -> object:
    return context.ask_corpus(lambda store: store.state(State.REVISION))


def _names_in_corpus(path: Path) -> list[str]:
    """Numbered images are one document there, and two parallel files are one."""
    return [str(path), str(parallel_files(path)[0] if path.suffix.lower() in SUFFIXES else series_of(path))]
