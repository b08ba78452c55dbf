"""Take each document of a shelf from its pages to its editions."""

from collections.abc import Iterable, Iterator
from functools import partial
from itertools import groupby
from pathlib import Path
from typing import TYPE_CHECKING

from karum.formats.records import Record, Skipped
from karum.mining.blocks import Blocks
from karum.mining.editions import editions_of
from karum.mining.pages import Line, Page
from karum.mining.report import Document, Report
from karum.mining.sections import sections
from karum.mining.spelling import Speller
from karum.mining.tablets import Tablet, tablets_in
from karum.progress import Advance, progress_bar

if TYPE_CHECKING:
    from karum.mining.extractor import Extractor
    from karum.mining.shelf import Shelf


class Miner:
    """`files` has the documents of each file that was read to its end."""

    def __init__(self, shelf: "Shelf", speller: Speller, report: Report, extractor: "Extractor | None") -> None:
        self._shelf, self._speller, self._report, self._extractor = shelf, speller, report, extractor
        self.files: dict[Path, list[Document]] = {}

    def run(self) -> None:
        with progress_bar("Mining", self._shelf.known_pages) as advance:
            for _ in self._documents(advance):
                # Out here, an LLM's fault is not taken for that of the file, which would be skipped for it.
                if self._extractor and self._extractor.is_full:
                    self._extractor.finish()
        if self._extractor:
            self._extractor.finish()

    def _documents(self, advance: Advance) -> Iterator[Document]:
        earlier = 0
        for path in self._shelf.paths:
            with self._shelf.guarding(path):
                found = []
                for number, (name, pages) in enumerate(self._shelf.documents(path), earlier + 1):
                    found.append(self._mined(path, name, pages, number, advance))
                    yield found[-1]
                self.files[path] = found
                earlier += len(found)

    def _mined(self, path: Path, name: str, pages: Iterable[Page], number: int, advance: Advance) -> Document:
        document, tablets, extractor = Document(name or path.name), list[Tablet](), self._extractor
        blocks, scans = Blocks(extractor.windows) if extractor else None, dict[int, list[Line]]()
        for item in sections(pages):
            if isinstance(item, Page):
                document.kinds[item.kind] += 1
                if item.is_unread:
                    document.unread.append((item.number, item.kind, item.evidence))
                if extractor and item.is_recognized:
                    scans[item.number] = item.lines
                self._report.add(document, number, item)
                advance(not item.plain, note=f"({document.name}, page {item.number})")
            else:
                tablets += (found := list(tablets_in(item, self._speller)))
                if blocks:
                    blocks.add(item, found)
        document.editions, document.doubts = editions_of(tablets, str(path), name), [each.doubts for each in tablets]
        if extractor and blocks:
            from karum.mining.extractor import Source

            locate = partial(self._shelf.locate, path)
            extractor.add(Source(path, name, document, tablets, list(blocks), scans, self._speller, locate))
        return document


def records_of(document: Document) -> Iterator[Record]:
    """Its editions, and a record for each run of like pages that can't be read."""
    yield from document.editions
    for (_, kind), run in groupby(enumerate(document.unread), key=lambda item: (item[1][0] - item[0], item[1][1])):
        pages = [page for _, page in run]
        (first, _, evidence), last = pages[0], pages[-1][0]
        which = f"pages {first} to {last}" if last > first else f"page {first}"
        yield Skipped(first, f"{which} can't be read, as {kind}: {evidence}", document.name)
