"""A document's tablets as editions for the corpus."""

from collections.abc import Sequence
from dataclasses import replace
from typing import TYPE_CHECKING

from karum.corpus.languages import ENGLISH, detect_language
from karum.formats.records import Edition, Made, Passage, id_from_text
from karum.mining.hyphens import Hyphens
from karum.mining.tablets import Tablet
from karum.notation import normalize_source
from karum.notation.labels import citations
from karum.notation.words import source_words

if TYPE_CHECKING:  # It loads pydantic, which only an LLM needs.
    from karum.mining.extraction import Extracted


def editions_of(
    tablets: Sequence["Tablet | Extracted"], file: str, document: str = "", model: str = ""
) -> list[Edition]:
    """`document` names the publication, if the file holds the pages of many. `model` is the LLM that extracted any."""
    texts = [text for each in tablets for _, text in (each.pieces if isinstance(each, Tablet) else each.pairs)]
    hyphens = Hyphens(texts)
    usual = detect_language(" ".join(texts[:: 1 + len(texts) // 30])[:10_000], ENGLISH)  # For those too short to tell.
    editions = []
    for tablet in tablets:
        passages = _anchored(tablet, hyphens) if isinstance(tablet, Tablet) else _paired(tablet)
        source = "\n".join(filter(None, (each.transliteration for each in passages)))
        language = detect_language(" ".join(each.translation for each in passages)[:1000], usual)
        passages = [replace(each, language=language * bool(each.translation)) for each in passages]
        # A number such as "No. 3" names nothing outside its own book.
        text_id = tablet.label if citations(tablet.label) else id_from_text(source)
        boxes = tuple(box._replace(document=document) for box in tablet.boxes)
        edition = Edition(text_id, tablet.label, file, tuple(passages), boxes=boxes, confidence=tablet.confidence)
        editions.append(edition if isinstance(tablet, Tablet) else replace(edition, made=Made.EXTRACTION, model=model))
    return editions


def _anchored(tablet: Tablet, hyphens: Hyphens) -> list[Passage]:
    page, pieces = tablet.boxes[0].page, tablet.pieces
    first, *others = [
        _at_line(Passage(page, translation=hyphens.decide(text)), tablet, start if len(pieces) > 1 else None)
        for start, text in pieces
    ] or [Passage(page)]
    return [replace(first, transliteration="\n".join(line.written for line in tablet.lines)), *others]


def _paired(tablet: "Extracted") -> list[Passage]:
    """With a place, a short pair stays as it is, and a long one is cut into sentences."""
    return [
        Passage(tablet.boxes[0].page, source, translation, place=f"part {number}" * (len(tablet.pairs) > 1))
        for number, (source, translation) in enumerate(tablet.pairs, 1)
    ]


def _at_line(passage: Passage, tablet: Tablet, line: int | None) -> Passage:
    """Anchored on that line's first word. The lines before it are normalised together, as words and gaps run on."""
    if line is None:
        return passage
    before, after = (
        source_words(normalize_source("\n".join(each.written for each in part)))
        for part in (tablet.lines[:line], tablet.lines[line : line + 1])
    )
    return replace(passage, anchor_word=after[0], anchor_number=len(before) + 1) if after else passage
