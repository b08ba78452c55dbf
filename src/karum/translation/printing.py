"""Drafts set as in print."""

from collections.abc import Iterable, Iterator

from karum.notation.typesetting import Line, Typesetter, plain_lines, printed_english
from karum.notation.words import source_words
from karum.translation.drafts import Draft, Sentence


def typeset(draft: Draft) -> list[tuple[Sentence, list[Line]]]:
    setter = Typesetter()
    return [
        (each, plain_lines(each.source) if each.is_unread else setter.lines(each.source, source_words(each.normal)))
        for each in draft.sentences
    ]


def printable_page(drafts: Iterable[tuple[str, Draft]]) -> Iterator[str]:
    from karum.formats.pages import render, type_style  # Jinja is slow to load.

    texts = ((name, typeset(draft)) for name, draft in drafts)
    return render("drafts.html", texts=texts, type_style=type_style(), printed=printed_english)
