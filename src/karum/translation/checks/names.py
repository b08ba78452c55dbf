"""Names that a translation drops or invents. Spellings vary, so they are compared by sound."""

import re
from collections.abc import Iterator, Sequence
from functools import lru_cache
from itertools import pairwise

from rapidfuzz.distance import Indel

from karum.notation import GAP
from karum.notation.names import consonants, sound
from karum.notation.words import is_numeral
from karum.translation.checks.findings import Finding, Kind, dropped, invented
from karum.translation.checks.vocabulary import Vocabulary, english_key, reading_key, spelling_key, stem

SAME = 0.8
ENGLISH_WORD = re.compile(rf"(?:{GAP}-?)?[^\W\d_½⅓⅔¼¾⅙⅚](?:[^\W\d_]|[-ʾ'](?!s\b)(?=[^\W\d_]))*(?:-{GAP})?")
_MONTH_OF_A_GOD = "narmak"  # Narmak Aššur, which is often given by its number.
_DOUBT = re.compile(r"(?<=\w)[?()]+(?=[\w-])")
# A word may have its capital for opening a sentence. No Akkadian name has these letters.
_ENGLISH_OPENER = re.compile(
    r"(?:^|[.!?:;>\"'(] ?)(?=[A-Za-z]*(?:[CFOVcfov]|[tpwTPW]h|ea|(?:ed|ing|ly|ment|ship|s)\b))"
    r"([A-Z][a-z]+(?:'[a-z]+)?)(?![\w-])"
)


def is_capitalised(word: str) -> bool:
    return len(word) > 2 and word[0].isupper() and not word.isupper()


@lru_cache(maxsize=1 << 18)
def likeness(word: str, name: str) -> float:
    """From 0 to 1, for a source word and an English one. Of a broken word, what is left is compared."""
    ours, theirs = stem(word), stem(name)
    if GAP in word or GAP in name:
        ours, theirs = sound(word), sound(name)
        if len(shorter := min(ours, theirs, key=len)) > 1:
            return Indel.similarity(ours, theirs) / 2 / len(shorter)
    by_sound = Indel.normalized_similarity(ours, theirs)
    return (by_sound + Indel.normalized_similarity(consonants(ours), consonants(theirs))) / 2 if ours else 0.0


def stands_for(name: str, word: str, known: Vocabulary) -> bool:
    return likeness(word, name) >= SAME or reading_key(stem(word), stem(name)) in known.readings


def name_findings(words: Sequence[str], english: str, known: Vocabulary) -> Iterator[Finding]:
    """A translator may repeat a name for a pronoun, so how often it stands is not compared."""
    english = _DOUBT.sub("", english)
    words, tokens = [word for word in words if word != GAP and not is_numeral(word)], ENGLISH_WORD.findall(english)
    openers = _ENGLISH_OPENER.findall(english)
    names = _names_among(tokens, known)
    links = {(word, name) for word in set(words) for name in set(names) if stands_for(name, word, known)}
    found = {each for link in links for each in link}
    # Either side may write one name as two words.
    for name in set(names) - found:
        found.update(*((name, *two) for two in pairwise(words) if stands_for(name, " ".join(two), known)))
    for two in (each for each in pairwise(tokens) if set(each) & set(names) - found):
        found.update(*((word, *two) for word in words if stands_for(" ".join(two), word, known)))
    for name in dict.fromkeys(names):
        if not (name in found or name in openers or all(_is_explained(part, words, known) for part in name.split("-"))):
            yield invented(Kind.NAME, name, f"the name {name}")
    found.update(word for before, word in pairwise(words) if stem(before) == _MONTH_OF_A_GOD)
    for word in dict.fromkeys(words):
        is_lost = spelling_key(word) in known.names and word not in found
        if is_lost and not any(stands_for(token, word, known) for token in tokens):
            yield dropped(Kind.NAME, word, f"the name {word}")


def is_name(word: str, english: str, known: Vocabulary) -> bool:
    """Whether a source word is a name, always or in this translation."""
    names = _names_among(ENGLISH_WORD.findall(english), known)
    return spelling_key(word) in known.names or any(stands_for(name, word, known) for name in names)


def _names_among(tokens: Sequence[str], known: Vocabulary) -> list[str]:
    return [each for each in tokens if is_capitalised(each) and english_key(each) not in known.ordinary]


def _is_explained(part: str, words: Sequence[str], known: Vocabulary) -> bool:
    """As both halves of `Talhat-textiles` are."""
    return english_key(part) in known.ordinary or any(stands_for(part, word, known) for word in words)
