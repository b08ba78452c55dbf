"""Learn the checks' vocabulary from sentence pairs and a lexicon."""

from collections import Counter
from collections.abc import Iterable, Sequence

from karum.formats.records import LexiconEntry
from karum.notation import GAP, normalize_source
from karum.notation.model_input import model_input
from karum.notation.words import is_numeral
from karum.translation.checks.names import ENGLISH_WORD, SAME, is_capitalised, sound_likeness
from karum.translation.checks.vocabulary import Vocabulary, english_key, reading_key, spelling_key, stem

_AKIN = 0.5  # A likeness at which two sightings together are no chance.
_NEARLY_ALWAYS = 0.85


def learn_vocabulary(pairs: Iterable[tuple[str, str]], lexicon: Iterable[LexiconEntry]) -> Vocabulary:
    """The pairs are normalised. One with no English gives only its spellings."""
    sources, translated = set[str](), list[tuple[list[str], list[str]]]()
    for source, english in pairs:
        words = [word for word in dict.fromkeys(model_input(source).split()) if GAP not in word]
        sources.update(words)
        if english:
            tokens = [token for token in ENGLISH_WORD.findall(english) if GAP not in token]
            translated.append(([word for word in words if not is_numeral(word)], list(dict.fromkeys(tokens))))
    entries = [(model_input(normalize_source(each.spelling)), each) for each in lexicon]
    sources.update(word for spelling, _ in entries for word in spelling.split())
    listed = {
        reading_key(stem(spelling), stem(reading))
        for spelling, entry in entries
        for reading in (entry.reading, entry.lexeme)
        if entry.kind != "word" and reading and sound_likeness(spelling, reading) < SAME
    }
    ordinary = _ordinary_words(translated)
    named = [
        (words, [each for each in tokens if is_capitalised(each) and english_key(each) not in ordinary])
        for words, tokens in translated
    ]
    readings = listed | _readings(named)
    return Vocabulary(
        frozenset(map(spelling_key, sources)), _names(named, entries, readings), frozenset(readings), ordinary
    )


def _ordinary_words(translated: Sequence[tuple[list[str], list[str]]]) -> frozenset[int]:
    """Those mostly in lower case, and those such as `Witnessed` that sound like nothing in their sources."""
    lower, capital, echoed = Counter[str](), Counter[str](), Counter[str]()
    for words, tokens in translated:
        for token in tokens:
            (capital if token[0].isupper() else lower)[token.lower()] += 1
            if is_capitalised(token):
                echoed[token.lower()] += any(sound_likeness(word, token) >= SAME - 0.1 for word in words)
    return frozenset(
        english_key(word)
        for word in lower | capital
        if 4 * lower[word] > echoed[word]
        or (word.isascii() and "-" not in word and 4 * echoed[word] < capital[word] > 1)
    )


def _readings(named: Sequence[tuple[list[str], list[str]]]) -> set[int]:
    """Words and names that are left over together, once those that sound alike are paired."""
    together, nearest = Counter[tuple[str, str]](), Counter[tuple[str, str]]()
    seen, left = Counter[str](), Counter[str]()
    for words, names in named:
        seen.update(set(map(stem, words)))
        free = [word for word in words if all(sound_likeness(word, name) < SAME for name in names)]
        for name in names:
            if free and all(sound_likeness(word, name) < SAME for word in words):
                left[stem(name)] += 1
                together.update({(stem(word), stem(name)) for word in free})
                if sound_likeness(best := max(free, key=lambda word: sound_likeness(word, name)), name) >= _AKIN:
                    nearest[stem(best), stem(name)] += 1
    return {
        reading_key(word, name)
        for (word, name), count in together.items()
        if (nearest[word, name] and 20 * count >= seen[word])
        or (count >= 2 and count**2 >= 0.1 * seen[word] * left[name])
    }


def _names(
    named: Sequence[tuple[list[str], list[str]]], entries: Sequence[tuple[str, LexiconEntry]], readings: set[int]
) -> frozenset[int]:
    """The lexicon's view counts as one more sighting."""
    as_name = {spelling_key(spelling) for spelling, entry in entries if entry.kind != "word" and GAP not in spelling}
    as_word = {spelling_key(spelling) for spelling, entry in entries if entry.kind == "word"}
    seen, matched = Counter(as_name | as_word), Counter(as_name - as_word)
    for words, names in named:
        for word in words:
            seen[key := spelling_key(word)] += 1
            matched[key] += any(
                sound_likeness(word, name) >= SAME or reading_key(stem(word), stem(name)) in readings for name in names
            )
    # A short spelling is easily some verb's too, so the lexicon's word is not enough for it.
    short = {spelling_key(spelling) for spelling, _ in entries if spelling.removesuffix("-ma").count("-") < 2}
    return frozenset(
        key
        for key, count in matched.items()
        if count >= _NEARLY_ALWAYS * seen[key] and count > (key in short) and key not in as_word - as_name
    )
