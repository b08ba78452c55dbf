"""Which words rest on signs that are not plainly on the clay."""

import re
from collections.abc import Sequence
from enum import StrEnum

from karum.notation.words import written_tokens


class Doubt(StrEnum):
    RESTORED = "signs that the editor restored"
    DOUBTED = "signs that the editor doubted"
    CORRECTED = "signs that the editor corrected"
    DAMAGED = "damaged signs"


# A bracket with no mate reaches the end of its line. In running text it is more likely a slip.
_MARKS = {
    Doubt.RESTORED: re.compile(
        r"\[(?<!\[\[)(?!\[)[^\[\]]{0,300}\]|\[(?<!\[\[)(?:[^\[\]\n]{1,60}$|[^\[\]\s]{1,60})|^[^\[\]\n]{1,60}\](?!\])"
        r"|(?<!<)<(?!<|(?i:(?:big[_ ])?gap)>)[^<>]{1,60}>|⟨[^⟨⟩]{1,60}⟩|‹[^‹›]{1,60}›",
        re.MULTILINE,
    ),
    Doubt.DOUBTED: re.compile(r"\w(?:[\]⸣⌉˺#)_]{0,3}| ?\()\?"),
    Doubt.CORRECTED: re.compile(r"\w[\]⸣⌉˺#)_?]{0,3}\(?!"),
    Doubt.DAMAGED: re.compile(r"[⸢⸤⌈⌊˹⌜][^⸢⸤⌈⌊˹⌜⸣⸥⌉⌋˺⌝]{1,100}[⸣⸥⌉⌋˺⌝]|\w[)_]{0,2}#"),
}
_ANY_MARK = re.compile(r"[\[\]⟨‹?!#⸢⸤⌈⌊˹⌜]|<(?!gap>)")
_SIGN = re.compile(r"[^\W_xX]")


def doubts_in(sentences: Sequence[tuple[str, Sequence[str]]]) -> list[dict[int, Doubt]]:
    """For each sentence of a text, as written and as normalised words, the gravest doubt of each word that has one."""
    text = " ".join(written for written, _ in sentences)  # A bracket may close in the next sentence.
    if not _ANY_MARK.search(text):
        return [{} for _ in sentences]
    signs = {
        sign.start(): doubt
        for doubt, mark in reversed(_MARKS.items())
        for match in mark.finditer(text)
        for sign in _SIGN.finditer(text, *match.span())
    }
    found, offset = [], 0
    for written, words in sentences:
        tokens, places = written_tokens(written, words)
        marked = [{signs.get(offset + at) for each in place for at in range(*tokens[each].span())} for place in places]
        found.append({index: doubt for index, own in enumerate(marked) for doubt in reversed(Doubt) if doubt in own})
        offset += len(written) + 1
    return found
