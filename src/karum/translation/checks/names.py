"""Names that a translation drops or invents. Spellings vary, so they are compared by sound."""

import re
from collections.abc import Iterable, Iterator, Sequence
from functools import lru_cache
from itertools import pairwise

from rapidfuzz.distance import Indel
from rapidfuzz.process import extract

from karum.notation import GAP
from karum.notation.names import consonants, sound
from karum.notation.words import is_numeral
from karum.translation.checks.findings import Finding, Kind, dropped, invented
from karum.translation.checks.vocabulary import Vocabulary, english_key, reading_key, spelling_key, stem

SAME = 0.8
_NEAR = 2 * SAME - 1.01  # Below this likeness of sounds, not even the same consonants make two the same.
ENGLISH_WORD = re.compile(rf"(?:{GAP}-?)?[^\W\d_½⅓⅔¼¾⅙⅚](?:[^\W\d_]|[-'](?!s\b)(?=[^\W\d_]))*(?:-{GAP})?")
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
def sound_likeness(word: str, name: str) -> float:
    """From 0 to 1, for a source word and an English one. Of a broken word, what is left is compared."""
    ours, theirs = stem(word), stem(name)
    if GAP in word or GAP in name:
        ours, theirs = sound(word), sound(name)
        if len(shorter := min(ours, theirs, key=len)) > 1:
            return Indel.similarity(ours, theirs) / 2 / len(shorter)
    by_sound = Indel.normalized_similarity(ours, theirs)
    return (by_sound + Indel.normalized_similarity(consonants(ours), consonants(theirs))) / 2 if ours else 0.0


def _stands_for(name: str, word: str, known: Vocabulary) -> bool:
    return sound_likeness(word, name) >= SAME or reading_key(stem(word), stem(name)) in known.readings


def _links(words: Iterable[str], names: Iterable[str], known: Vocabulary) -> Iterator[tuple[str, str]]:
    """Each word with each name that stands for it. A whole tablet has too many pairs to weigh each one."""
    stems = {word: stem(word) for word in words}
    broken = [word for word in stems if GAP in word]
    for name in set(names):
        own = stem(name)
        near = extract(own, stems, scorer=Indel.normalized_similarity, score_cutoff=_NEAR, limit=None)
        read = (word for word, each in stems.items() if reading_key(each, own) in known.readings)
        for word in stems if GAP in name else {*broken, *read, *(word for _, _, word in near)}:
            if _stands_for(name, word, known):
                yield word, name


def name_findings(words: Sequence[str], english: str, known: Vocabulary) -> Iterator[Finding]:
    """A translator may repeat a name for a pronoun, so how often it stands is not compared."""
    english = _DOUBT.sub("", english)
    words, tokens = [word for word in words if word != GAP and not is_numeral(word)], ENGLISH_WORD.findall(english)
    names = dict.fromkeys(_names_among(tokens, known))
    found = {each for link in _links(words, names, known) for each in link}
    # Either side may write one name as two words.
    for two, name in _links(map(" ".join, pairwise(words)), names.keys() - found, known):
        found.update([name, *two.split()])
    left = names.keys() - found
    for word, two in _links(words, (" ".join(each) for each in pairwise(tokens) if left.intersection(each)), known):
        found.update([word, *two.split()])
    # Both halves of `Talhat-textiles` are explained.
    strange = {name: {part for part in name.split("-") if english_key(part) not in known.ordinary} for name in left}
    explained = {part for _, part in _links(words, set[str]().union(*strange.values()), known)}
    openers = set(_ENGLISH_OPENER.findall(english))
    for name in names:
        if not (name in found or name in openers or strange[name] <= explained):
            yield invented(Kind.NAME, name, f"the name {name}")
    found.update(word for before, word in pairwise(words) if stem(before) == _MONTH_OF_A_GOD)
    lost = [word for word in dict.fromkeys(words) if spelling_key(word) in known.names and word not in found]
    found.update(word for word, _ in _links(lost, tokens if lost else (), known))
    yield from (dropped(Kind.NAME, word, f"the name {word}") for word in lost if word not in found)


def names_in(words: Sequence[str], english: str, known: Vocabulary) -> set[str]:
    """The source words that are names, always or in this translation."""
    linked = {word for word, _ in _links(words, _names_among(ENGLISH_WORD.findall(english), known), known)}
    return linked | {word for word in words if spelling_key(word) in known.names}


def _names_among(tokens: Sequence[str], known: Vocabulary) -> list[str]:
    return [each for each in tokens if is_capitalised(each) and english_key(each) not in known.ordinary]
