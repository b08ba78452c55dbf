"""A document's tablets as editions for the corpus."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

from karum.corpus.languages import ENGLISH, detect_language
from karum.formats.records import Edition, Passage, id_from_text
from karum.mining.hyphens import Hyphens
from karum.mining.tablets import Tablet
from karum.notation import normalize_source
from karum.notation.labels import citations
from karum.notation.words import source_words


def editions_of(tablets: Sequence[Tablet], file: str, document: str = "") -> list[Edition]:
    """`document` names the publication, if the file holds the pages of many."""
    texts = [text for tablet in tablets for _, text in tablet.pieces]
    hyphens = Hyphens(texts)
    usual = detect_language(" ".join(texts[:: 1 + len(texts) // 30])[:10_000], ENGLISH)  # For those too short to tell.
    editions = []
    for tablet in tablets:
        source = "\n".join(line.written for line in tablet.lines)
        pieces = [(start, hyphens.decide(text)) for start, text in tablet.pieces]
        language = detect_language(" ".join(text for _, text in pieces)[:1000], usual) if pieces else ""
        page = tablet.boxes[0].page
        passages = [
            Passage(page, translation=text, language=language, **_anchor(tablet, start if len(pieces) > 1 else None))
            for start, text in pieces
        ] or [Passage(page)]
        passages[0] = replace(passages[0], transliteration=source)
        # A number such as "No. 3" names nothing outside its own book.
        text_id = tablet.label if citations(tablet.label) else id_from_text(source)
        boxes = tuple(box._replace(document=document) for box in tablet.boxes)
        editions.append(
            Edition(text_id, tablet.label, file, tuple(passages), boxes=boxes, confidence=tablet.confidence)
        )
    return editions


def _anchor(tablet: Tablet, line: int | None) -> dict[str, Any]:
    if line is None:
        return {}
    before, after = (
        source_words(normalize_source("\n".join(each.written for each in part)))
        for part in (tablet.lines[:line], tablet.lines[line : line + 1])
    )
    return {"anchor_word": after[0], "anchor_number": len(before) + 1} if after else {}
