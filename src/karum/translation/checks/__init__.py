"""Hold a translation against its source."""

from collections.abc import Iterator, Mapping, Sequence

from karum.notation import GAP
from karum.notation.amounts import number_differences
from karum.notation.doubts import Doubt
from karum.notation.model_input import model_input
from karum.notation.screening import Likeness, likeness
from karum.notation.words import is_numeral, source_words
from karum.translation.checks.findings import Finding, Kind, dropped, invented
from karum.translation.checks.months import month_findings
from karum.translation.checks.names import name_findings
from karum.translation.checks.negations import negation_findings
from karum.translation.checks.restorations import restorations
from karum.translation.checks.vocabulary import Vocabulary, spelling_key


def differences(source: str, english: str, known: Vocabulary) -> list[Finding]:
    """The numbers, weights, names, negations and gaps that only one side has. Both are normalised."""
    source = model_input(source)
    words = source.split()
    lost, added = number_differences(source, english)
    return [
        *(dropped(Kind.NUMBER, each) for each in lost),
        *(invented(Kind.NUMBER, each) for each in added),
        *month_findings(source, english),
        *name_findings(words, english, known),
        *negation_findings(source, english),
        *_gap_findings(words, english),
    ]


def cautions(source: str, doubts: Mapping[int, Doubt], english: str, known: Vocabulary) -> list[Finding]:
    """What is uncertain in the source itself, and no translation can mend."""
    unknown = [
        Finding(Kind.SPELLING, f"the spelling {word} is unknown", source=word)
        for word in dict.fromkeys(model_input(source).split())
        if spelling_key(word) not in known.spellings
        # A word that is no transliteration at all has a warning of its own.
        if not (GAP in word or is_numeral(word) or likeness(word) == Likeness.FOREIGN)
    ]
    return [*unknown, *restorations(source_words(source), doubts, english, known)] if doubts else unknown


def _gap_findings(words: Sequence[str], english: str) -> Iterator[Finding]:
    """A word that has lost only a part may still be understood."""
    if GAP in words and GAP not in english:
        yield dropped(Kind.GAP, GAP, "a gap")
    elif GAP in english and not any(GAP in word for word in words):
        yield invented(Kind.GAP, GAP, "a gap")
