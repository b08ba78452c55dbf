"""Take documents through an LLM: read, extract, correct. Where no reply passes, what the layout gave stands."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path

from karum.llm.client import Answer, Client
from karum.llm.questions import Question, Result
from karum.llm.settings import model_mark
from karum.mining.blocks import Block
from karum.mining.editions import editions_of
from karum.mining.extraction import Evidence, Extracted, Images, correction_question, extraction_question
from karum.mining.merging import merged
from karum.mining.pages import Line
from karum.mining.report import Document
from karum.mining.snapshots import snapshots
from karum.mining.spelling import Speller
from karum.mining.tablets import Tablet
from karum.mining.vision import reading_question

_BLOCKS_AT_ONCE = 2000  # Their lines are held in memory.
_MOST_IMAGES = 6


@dataclass(eq=False)
class Source:
    """A document as the layout gave it. `scans` has the lines of each page that was read by OCR.

    `locate` gives the file that holds a page, and its index there.
    """

    path: Path
    name: str
    document: Document
    tablets: Sequence[Tablet]
    blocks: Sequence[Block]
    scans: dict[int, list[Line]]
    speller: Speller
    locate: Callable[[int], tuple[Path, int]]
    second_readings: dict[int, list[Line]] = field(default_factory=dict)

    def scanned(self, block: Block) -> list[int]:
        return [number for number in block.pages if number in self.scans]

    def images(self, numbers: Sequence[int]) -> Images:
        return partial(snapshots, list(map(self.locate, numbers)))


class Extractor:
    """`vision` reads scanned pages a second time. With `images`, `client`'s model sees them, and corrects itself."""

    def __init__(self, client: Client, vision: Client | None, windows: bool, images: bool) -> None:
        self.client, self.vision, self.windows, self._images = client, vision, windows, images
        self._waiting: list[Source] = []

    def add(self, source: Source) -> None:
        self._waiting.append(source)

    @property
    def is_full(self) -> bool:
        return sum(len(each.blocks) for each in self._waiting) >= _BLOCKS_AT_ONCE

    def finish(self) -> None:
        """Give each waiting document its editions."""
        sources, self._waiting = self._waiting, []
        unread = self._read(sources, self.vision) if self.vision else set()
        work = [
            (source, self._evidence(source, block))
            for source in sources
            for block in source.blocks
            if not any((source, number) in unread for number in block.pages)
        ]
        found = self._extract([evidence for _, evidence in work])
        by_source: dict[Source, list[Extracted]] = {each: [] for each in sources}
        for (source, _), extracted in zip(work, found, strict=True):
            by_source[source] += extracted
        for source, extracted in by_source.items():
            tablets, model = merged(source.tablets, extracted, source.speller), model_mark(self.client.llm.model)
            source.document.editions = editions_of(tablets, str(source.path), source.name, model)
            source.document.doubts = [each.doubts for each in tablets]

    def _ask(self, client: Client, title: str, questions: Sequence[Question[Result]]) -> list[Answer[Result]]:
        """The two models have one budget."""
        client.usage.elsewhere = sum(
            each.usage.tokens for each in (self.client, self.vision) if each and each is not client
        )
        return client.ask(title, questions)

    def _read(self, sources: Sequence[Source], vision: Client) -> set[tuple[Source, int]]:
        """Returns the pages that the budget left. To go on without them would be to pay twice for their tablets."""
        pages = list(
            dict.fromkeys((each, page) for each in sources for block in each.blocks for page in each.scanned(block))
        )
        questions = [reading_question(page, each.scans[page], each.images([page])) for each, page in pages]
        unread = set()
        for (source, page), answer in zip(pages, self._ask(vision, "Reading pages", questions), strict=True):
            if answer.result:
                source.second_readings[page] = answer.result
            elif answer.is_open and vision.llm.dry_run:  # For the estimate, a reading of the same size.
                source.second_readings[page] = source.scans[page]
            elif answer.is_open:
                unread.add((source, page))
        return unread

    def _evidence(self, source: Source, block: Block) -> Evidence:
        scanned = source.scanned(block)
        second = [line for page in scanned for line in source.second_readings.get(page, ())]
        images = source.images(scanned[:_MOST_IMAGES]) if scanned and self._images else None
        return Evidence(block, not (scanned or block.plain), second, images)

    def _extract(self, evidence: Sequence[Evidence]) -> list[list[Extracted]]:
        answers = self._ask(self.client, "Extracting", list(map(extraction_question, evidence)))
        found = [each.result or [] for each in answers]
        for each, answer in zip(evidence, answers, strict=True):
            if each.images and answer.is_open:
                self.client.foresee(correction_question(each, ()))
        seen = [index for index, each in enumerate(evidence) if each.images and found[index]]
        questions = [correction_question(evidence[index], found[index]) for index in seen]
        for index, answer in zip(seen, self._ask(self.client, "Correcting", questions), strict=True):
            found[index] = answer.result or found[index]
        return found
