"""The `mine` step: from publications to tablets in the corpus."""

from collections import Counter
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing, contextmanager
from dataclasses import dataclass, replace
from pathlib import Path
from typing import TYPE_CHECKING

from karum.corpus.database import corpus_path
from karum.corpus.importing import add_files
from karum.corpus.languages import load_identifier
from karum.corpus.store import Corpus
from karum.errors import InputError
from karum.formats.files import DEFAULT_ENCODING, StrPath, refuse_to_overwrite
from karum.formats.records import Record
from karum.llm.settings import LLM
from karum.llm.usage import Usage
from karum.mining.miner import Miner, records_of
from karum.mining.ocr.recognizer import load_model
from karum.mining.pages import Kind
from karum.mining.report import Report
from karum.mining.spelling import Speller
from karum.notation.rules import NO_RULES, Rules
from karum.pipeline.llms import client_for
from karum.pipeline.shelves import open_shelf

if TYPE_CHECKING:
    from karum.mining.extractor import Extractor


@dataclass(frozen=True, slots=True)
class MiningReport:
    """`pages` counts them by kind. `failures` has each file that was skipped, with the reason.

    `llm` and `vision` are what those models were asked.
    """

    pages: dict[str, int]
    cached_pages: int
    tablets: int
    languages: dict[str, int]
    new_editions: int
    failures: list[tuple[str, str]]
    path: Path
    unread_pages: int
    llm: Usage | None = None
    vision: Usage | None = None

    def __str__(self) -> str:
        unread = f"; {self.unread_pages:,} had no legible text" * bool(self.unread_pages)
        languages = ", ".join(f"{count:,} {name or 'untranslated'}" for name, count in self.languages.items())
        return (
            f"Read {sum(self.pages.values()):,} pages ({self.cached_pages:,} from the cache){unread}. "
            f"Found {self.tablets:,} tablets{languages and f' ({languages})'}; added {self.new_editions:,} editions."
        )


def mine(
    *paths: StrPath,
    corpus: StrPath | None = None,
    report: StrPath | None = None,
    fonts: StrPath | None = None,
    ocr: StrPath | None = None,
    period: str | None = None,
    rules: Rules = NO_RULES,
    workers: int | None = None,
    scheduler: str | None = None,
    cache: bool = True,
    encoding: str = DEFAULT_ENCODING,
    llm: LLM | str | None = None,
    vision: LLM | str | None = None,
    windows: bool = False,
    images: bool = True,
) -> MiningReport:
    """Add the tablets in PDFs, page images, folders or Kaggle's publications.csv to the corpus, and write a report.

    A file that can't be read adds nothing and is listed in `failures`; the others are still added.

    An `llm` extracts each heading's block, or with `windows` a few pages at a time. It sees the images of scanned
    pages, unless `images` is false, and a `vision` model reads these first.
    """
    target = corpus_path(corpus)
    report = Path(report) if report else target.with_name(f"{target.stem}-mined.html")
    if report.suffix.lower() not in (".html", ".htm") or not report.parent.is_dir() or report.is_dir():
        raise InputError(f"the report must be an .html file in a folder that exists, not {report}")
    refuse_to_overwrite(report, target)
    if target.exists():  # Better to learn now that it can't be used.
        Corpus(target, create=True).close()
    model, speller = load_model(ocr), Speller(lambda: _sound_texts(target))
    with (
        _extractor(llm, vision, windows, images) as extractor,
        open_shelf(paths, fonts, model, workers, scheduler, cache, encoding) as shelf,
        closing(Report()) as drawing,
    ):
        miner = Miner(shelf, speller, drawing, extractor)
        with ThreadPoolExecutor(1) as beside:
            beside.submit(load_identifier)  # It takes as long as reading a short paper.
            miner.run()
        documents = [each for found in miner.files.values() for each in found]
        usages = [each.usage if each else None for each in (extractor.client, extractor.vision)] if extractor else []
        is_dry = bool(extractor and extractor.client.llm.dry_run)
        files: list[tuple[StrPath, list[Record]]] = [
            (path, [record for each in found for record in records_of(each)]) for path, found in miner.files.items()
        ]
        added = add_files(files, corpus, period, rules).new_editions if files and not is_dry else 0
        editions = [edition for each in documents for edition in each.editions]
        kinds = {str(kind): count for kind, count in sum((each.kinds for each in documents), Counter[Kind]()).items()}
        languages = dict(Counter(each.language for each in editions).most_common())
        unread = sum(len(each.unread) for each in documents)
        result = MiningReport(
            kinds, shelf.cached_pages, len(editions), languages, added, shelf.failures, report, unread, *usages
        )
        if documents and not is_dry:
            drawing.write(report, str(result), documents, shelf.failures)
    return result


@contextmanager
def _extractor(
    llm: LLM | str | None, vision: LLM | str | None, windows: bool, images: bool
) -> Iterator["Extractor | None"]:
    if llm is None:
        if vision is not None or windows or not images:
            raise InputError("--vision, --windows and --no-images need --llm")
        yield None
        return
    from karum.mining.extractor import Extractor

    llm = LLM(llm) if isinstance(llm, str) else llm
    if isinstance(vision, str):
        vision = replace(llm, model=vision)
    elif vision:
        vision = replace(
            vision, dry_run=llm.dry_run or vision.dry_run, budget=llm.budget if vision.budget is None else vision.budget
        )
    with client_for(llm) as client, client_for(vision) as reader:
        yield Extractor(client, reader, windows, images)


def _sound_texts(corpus: Path) -> Iterator[str]:
    """Not mined ones, lest OCR's own errors come to vouch for each other."""
    if corpus.exists():
        with Corpus(corpus, create=True) as store:
            yield from (entry.spelling for entry in store.lexicon())
            for _, _, editions in store.editions():
                yield from (each.transliteration for each in editions.values() if not (each.boxes or each.parent))
