"""Write the drafts of a file's texts."""

import logging
from collections import Counter
from collections.abc import Iterator

from karum.formats.atf_drafts import annotated, new_entry
from karum.formats.files import StrPath, open_output
from karum.formats.texts import Text, Texts
from karum.formats.writers import TABLES, output_format, write_records
from karum.progress import progress_bar
from karum.translation.checks.findings import Kind
from karum.translation.drafter import Drafter
from karum.translation.drafts import Draft

log = logging.getLogger(__name__)
DOCUMENTS = ("atf", "html")
FORMATS = ("text", *TABLES, *DOCUMENTS)
_WARNINGS_SHOWN = 20


def write_drafts(texts: Texts, translator: Drafter, out: StrPath | None, format: str | None) -> None:
    format = output_format(format, out, texts.format, FORMATS)
    drafts = _drafts(texts, translator, show_bar=out is not None)
    if format == "text":
        with open_output(out) as stream:
            for number, (_, draft) in enumerate(drafts):
                stream.write("\n" * (number > 0 and not texts.one_per_line) + draft.translation + "\n")
        return
    if format in DOCUMENTS:
        with open_output(out) as stream:
            stream.writelines(document(texts, drafts, format))
        return
    records = (
        {"id": text.id, "translation": draft.translation} | (_details(draft) if format == "jsonl" else {})
        for text, draft in drafts
    )
    write_records(records, ["id", "translation"], format, out)


def document(texts: Texts, drafts: Iterator[tuple[Text, Draft]], format: str) -> Iterator[str]:
    if format == "atf":
        return (f"{row}\n" for row in _atf_rows(texts, drafts))
    from karum.translation.printing import printable_page

    return printable_page((text.title, draft) for text, draft in drafts)


def _details(draft: Draft) -> dict[str, object]:
    keys = ("source", "translation", "confidence", "warnings")
    sentences = [{key: getattr(each, key) for key in keys} for each in draft.sentences]
    return {"confidence": draft.confidence, "sentences": sentences}


def _atf_rows(texts: Texts, drafts: Iterator[tuple[Text, Draft]]) -> Iterator[str]:
    if texts.atf:
        return annotated(texts.atf, (draft.sentences for _, draft in drafts))
    return (
        row for number, (text, draft) in enumerate(drafts, 1) for row in new_entry(number, text.id, draft.sentences)
    )


def _drafts(texts: Texts, translator: Drafter, show_bar: bool) -> Iterator[tuple[Text, Draft]]:
    if not texts.texts:
        log.warning("%s holds no text", texts.name)
    counts = Counter[bool]()
    with progress_bar("Translating", len(texts.texts), visible=show_bar and translator.streams) as advance:
        for text, draft in zip(texts.texts, translator.drafts(text.content for text in texts.texts), strict=True):
            for number, sentence in enumerate(draft.sentences, 1):
                for finding in sentence.findings:
                    # A damaged text has many cautions, which must not crowd out a wrong number.
                    counts[is_caution := finding.kind in (Kind.SPELLING, Kind.RESTORED)] += 1
                    if counts[is_caution] <= _WARNINGS_SHOWN:
                        log.warning("%s, line %d, sentence %d: %s", texts.name, text.line, number, finding.message)
            yield text, draft
            advance()
    if more := sum(max(0, count - _WARNINGS_SHOWN) for count in counts.values()):
        log.warning("%d more warnings; --format jsonl or html gives them all", more)
