"""The steps that fill the corpus: withdraw, import, mine, enrich and align."""

from collections.abc import Callable, Iterator, Mapping
from dataclasses import replace
from functools import partial
from importlib.metadata import version
from pathlib import Path
from typing import Any

from karum.corpus.importing import import_files
from karum.corpus.ledger import Ledger
from karum.formats.records import Made
from karum.formats.rule_files import load_rules
from karum.formats.sources import read_sources
from karum.llm.usage import Usage
from karum.pipeline.aligning import align
from karum.pipeline.enriching import EnrichmentReport, fetch_oare, import_oare, make_labels, make_versions
from karum.pipeline.mining import mine
from karum.pipeline.shelves import require_all_read
from karum.pipeline.system import inputs
from karum.pipeline.system.claims import Claims, last_withdrawal
from karum.pipeline.system.context import Context, encoding_named_by, finished
from karum.pipeline.system.settings import BY_LLM
from karum.pipeline.system.steps import SETTINGS, Done, Step, digest

MINING_REPORT = "mined.html"
_VERSIONS, _LABELS = "enrich english", "enrich labels"
_HELD_OUT = {"heldout_share", "heldout_volumes", "folds", "heldout_fold"}


class Gatherer:
    def __init__(self, context: Context) -> None:
        self._context, self._system, self._journal = context, context.system, context.journal
        shelves = {"import": inputs.imported(context), "mine": inputs.mined(context)}
        self._files = {
            step: {path: content for files in each.values() for path, content in files.items()}
            for step, each in shelves.items()
        }
        self._settings = {"import": self._import_settings(), "mine": self._mine_settings()}
        self._renderings = {_VERSIONS: self._version_settings(), _LABELS: self._label_settings()}
        files = {
            path: (content, self._settings[step])
            for step, each in self._files.items()
            for path, content in each.items()
        }
        self._claims = Claims(context.out, context.corpus, files, self._renderings)
        added = context.ask_corpus(self._claims.own) or []
        for step, each in shelves.items():
            inputs.require_still_there(f"{step}.paths", each, added)

    def steps(self) -> Iterator[Step]:
        """Each comes after all the others before it."""
        enrich, before = self._system.enrich, list[str]()
        makers: list[tuple[object, Callable[[], Step]]] = [
            (self._context.ask_corpus(self._claims.changes), self._withdrawing),
            (self._files["import"], self._importing),
            (self._files["mine"], self._mining),
            (enrich.oare or enrich.oare_replies, self._word_data),
            (self._context.members or any(self._files.values()), self._aligning),
            (self._renderings[_VERSIONS], self._versions),
            (self._renderings[_LABELS], self._labels),
        ]
        for step in (make() for wanted, make in makers if wanted):
            yield replace(step, after=tuple(before))
            before.append(step.name)

    def _withdrawing(self) -> Step:
        own, changes = self._system.import_, self._context.ask_corpus(self._claims.changes)

        def run() -> Done:
            # A file that has been spoilt must stop the run while the corpus still has its texts.
            stale = changes.stale if changes else []
            if self._files["import"].keys() & stale:
                with encoding_named_by("import.encoding"):
                    for _ in read_sources(own.paths, own.encoding):
                        pass
            inputs.require_minable(sorted(self._files["mine"].keys() & stale))
            with self._context.changing_corpus() as store:
                return Done(str(self._claims.withdraw(store)) or "Another run was first.")

        return Step("withdraw", {}, run, lack=lambda: str(changes), why=str(changes))

    def _adding(self, name: str, given: Mapping[str, object], add: Callable[[], Done]) -> Step:
        """The corpus notes it too, since it may be removed or replaced while the journal stays."""
        given = {"its files": _by_name(self._files[name]), SETTINGS: self._settings[name], **given}
        key, done = self._claims.key(name), {"given": digest(given)}

        def run() -> Done:
            with self._context.changing_corpus() as store:  # First, in case it is killed.
                self._claims.claim(store, self._files[name])
            result = add()
            with self._context.changing_corpus() as store:
                store.restore_renderings()
                store.set_note(key, done)
            return result

        def lack() -> str:
            return "the corpus is another one" * (self._context.ask_corpus(lambda store: store.note(key)) != done)

        return Step(name, given, run, lambda: self._withdrawn(of_files=True), lack)

    def _withdrawn(self, of_files: bool = False) -> dict[str, object]:
        return {"what has been withdrawn": self._context.ask_corpus(lambda store: last_withdrawal(store, of_files))}

    def _import_settings(self) -> str:
        own = self._system.import_
        return digest([own.period, own.encoding, self._journal.contents(own.rules)])

    def _importing(self) -> Step:
        own, rules = self._system.import_, load_rules(self._system.import_.rules or None)

        @encoding_named_by("import.encoding")
        def add() -> Done:
            corpus, period = self._context.corpus, own.period or None
            return finished(import_files(*own.paths, corpus=corpus, encoding=own.encoding, period=period, rules=rules))

        return self._adding("import", {}, add)

    def _extraction(self) -> dict[str, Any]:
        own, llm = self._system.mine, self._context.llm
        options = {"llm": llm, "vision": own.vision or None, "windows": own.windows, "images": own.images}
        return options if llm and own.llm else {}

    def _mine_settings(self) -> str:
        own, extraction = self._system.mine, self._extraction()
        files = [self._journal.contents(each) for each in (own.rules, own.fonts, own.ocr)]
        return digest([own.period, files, extraction | {"llm": self._context.describe(extraction.get("llm"))}])

    def _mining(self) -> Step:
        own, rules = self._system.mine, load_rules(self._system.mine.rules or None)

        def add() -> Done:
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
                **self._extraction(),
            )
            require_all_read(report.failures)
            usages: list[Usage] = [each for each in (report.llm, report.vision) if each]
            return finished("\n".join(map(str, [report, *usages])), *usages)

        # OCR's spellings are mended from the imported texts.
        step = self._adding("mine", {"the imported files": _by_name(self._files["import"])}, add)
        return replace(step, writes=self._context.out / MINING_REPORT)

    def _published(self) -> dict[str, object]:
        return {"the corpus": self._context.ask_corpus(Ledger.published)}

    def _with_word_data(self) -> dict[str, object]:
        return self._published() | {"OARE's word data": self._context.ask_corpus(Ledger.count_parses)}

    def _word_data(self) -> Step:
        own, corpus = self._system.enrich, self._context.corpus

        def run() -> Done:
            reports = [import_oare(*own.oare_replies, corpus=corpus)] if own.oare_replies else []
            return Done("\n".join(map(str, [*reports, fetch_oare(corpus)] if own.oare else reports)))

        given = {SETTINGS: [own.oare, self._journal.contents(*own.oare_replies)]}
        return Step("enrich oare", given, run, self._published)

    def _aligning(self) -> Step:
        own, key = self._system.align, self._claims.key("align")
        llm = self._context.llm if own.llm else None
        settings = llm and digest([self._context.describe(llm), own.only_unsure])
        now = {"llm": settings, "karum": version("karum")}

        def run() -> Done:
            with self._context.changing_corpus() as store:
                last = store.note(key)
                if last.get("llm") not in (None, settings):
                    store.forget_breaks()
                store.set_note(key, now)
                if not (last or llm or store.needs_alignment()):  # Perhaps with the user's own statistics.
                    return Done("The corpus is aligned already.")
            report = align(self._context.corpus, llm=llm, only_unsure=bool(llm) and own.only_unsure)
            return finished(report, report.llm)

        def lack() -> str:
            return "the corpus is not aligned" * (self._context.ask_corpus(Ledger.needs_alignment) is not False)

        return Step("align", {"the LLM": settings}, run, self._with_word_data, lack)

    def _rendering(self, name: str, kind: Made, make: Callable[[int | None, bool], EnrichmentReport]) -> Step:
        """What is made already stays: `withdraw` has taken what other settings made. The corpus is left aligned."""
        limit, key, settings = self._system.enrich.limit or None, self._claims.key(name), self._renderings[name]

        def run() -> Done:
            before = self._context.ask_corpus(lambda store: store.made(kind)) or set()
            # With a limit, making only what is missing would go on to further tablets each time.
            report = make(limit, bool(limit))
            with self._context.changing_corpus() as store:
                own = {*store.note(key).get("editions", ()), *store.made(kind) - before}
                store.set_note(key, {"settings": settings, "editions": sorted(own)})
            if self._context.ask_corpus(Ledger.needs_alignment):
                align(self._context.corpus)
            return finished(report, report.llm)

        def lack() -> str:
            return "the corpus is another one" * (not self._context.ask_corpus(lambda store: store.note(key)))

        return Step(name, {SETTINGS: settings}, run, lambda: self._with_word_data() | self._withdrawn(), lack)

    def _version_settings(self) -> str | None:
        own, llm = self._system.enrich, self._context.llm
        return digest([self._context.describe(llm), own.versions, own.limit]) if llm and own.versions else None

    def _versions(self) -> Step:
        llm, count, corpus = self._context.llm, self._system.enrich.versions, self._context.corpus
        assert llm
        return self._rendering(
            _VERSIONS,
            Made.VERSION,
            lambda limit, redo: make_versions(llm, corpus=corpus, versions=count, limit=limit, redo=redo),
        )

    def _label_settings(self) -> str | None:
        own, llm, members = self._system.enrich, self._context.llm, list(self._context.members.values())
        if own.labels != BY_LLM:
            return digest([self._context.model_contents(own.labels), own.limit]) if own.labels else None
        # Its parallels must not be among the sentences that are held out now.
        held = [each.dataset.model_dump(include=_HELD_OUT) for each in members[:1]]
        tests = self._journal.contents(*self._system.score.files)
        return digest([self._context.describe(llm), held, tests, own.limit]) if llm else None

    def _labels(self) -> Step:
        maker, corpus = self._system.enrich.labels, self._context.corpus
        llm, model = (self._context.llm, None) if maker == BY_LLM else (None, maker)
        recipe = next(iter(self._context.members.values()), "default")
        make = partial(
            make_labels, llm=llm, model=model, corpus=corpus, recipe=recipe, holdout=self._system.score.files
        )
        return self._rendering(_LABELS, Made.LABEL, lambda limit, redo: make(limit=limit, redo=redo))


def _by_name(files: Mapping[str, str]) -> list[tuple[str, str]]:
    """The same wherever they lie."""
    return [(Path(path).name, content) for path, content in files.items()]
