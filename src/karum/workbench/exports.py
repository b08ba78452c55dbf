"""Drafts and corrections as a file, in which machine text is marked."""

from collections.abc import Sequence
from io import StringIO

from karum.errors import InputError
from karum.formats.records import Author
from karum.formats.texts import Texts
from karum.formats.writers import write_rows
from karum.translation.files import DOCUMENTS, document
from karum.workbench.drafting import Worked

_COLUMNS = ("text_id", "label", "sentence", "transliteration", "translation", "author", "confidence", "warnings")


def exported(texts: Texts, worked: Sequence[Worked], format: str) -> str:
    if format in DOCUMENTS:
        return "".join(document(texts, ((each.text, each.draft) for each in worked), format))
    if format != "csv":
        raise InputError(f"cannot export the format '{format}'; choose one of atf, csv, html")
    rows = [
        (
            *(each.text.id, each.text.label, str(number), sentence.source, sentence.translation, sentence.author),
            str(sentence.confidence) * (sentence.author == Author.MACHINE),
            "; ".join(sentence.warnings),
        )
        for each in worked
        for number, sentence in enumerate(each.draft.sentences, 1)
    ]
    write_rows(stream := StringIO(), [_COLUMNS, *rows])
    return "\ufeff" + stream.getvalue()  # Without the mark, Excel garbles the diacritics.
