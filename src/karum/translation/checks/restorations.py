"""Numbers, weights, names and negations that rest on the editor's judgement."""

from collections.abc import Iterator, Mapping, Sequence

from karum.notation import GAP
from karum.notation.amounts import UNITS
from karum.notation.doubts import Doubt
from karum.notation.model_input import model_input
from karum.notation.negations import SOURCE_NEGATION
from karum.notation.numbers import NUMBER
from karum.translation.checks.findings import Finding, Kind
from karum.translation.checks.names import names_in
from karum.translation.checks.vocabulary import Vocabulary


def restorations(
    words: Sequence[str], doubts: Mapping[int, Doubt], english: str, known: Vocabulary
) -> Iterator[Finding]:
    names = names_in([model_input(words[index]) for index in doubts], english, known)
    for index, doubt in doubts.items():
        word = model_input(words[index])
        if word == GAP:
            continue
        if word == "LÁ" or NUMBER.search(word):
            what = "number"
        elif word.removesuffix(".TA") in UNITS and index and NUMBER.search(words[index - 1]):
            what = "weight"
        elif SOURCE_NEGATION.fullmatch(word):
            what = "negation"
        elif doubt != Doubt.DAMAGED and word in names:  # The other signs vouch for a chipped one.
            what = "name"
        else:
            continue
        yield Finding(Kind.RESTORED, f"the {what} {words[index]} rests on {doubt}", source=word)
