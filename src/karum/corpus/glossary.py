"""What a spelling can stand for, by the lexicon and the dictionary."""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass

from karum.formats.records import Definition, LexiconEntry
from karum.notation import GAP, normalize_source

_HOMONYM_NUMBER = re.compile(r" [IVX]+$")
_SENSE = re.compile(r'"([^"]+)"')
_MOST_SENSES = 3
_OPENING = 200  # Characters. Further on, a definition speaks of other words and of phrases.
_NAMES = {"PN": "personal name", "GN": "place name"}
# The dictionary names nouns and adjectives mostly when it speaks of what a word governs.
_PARTS = {
    "prep": "preposition",
    "conj": "conjunction",
    "pron": "pronoun",
    "adv": "adverb",
    "ptcl": "particle",
    "interj": "interjection",
}
_PART = re.compile(rf"\b({'|'.join(_PARTS)})\.")
_LIST_OF_USES = re.compile(r"(?<![\w§])1\. ")
# The lexicon has Assyrian lexemes, and the dictionary Babylonian ones: `waṣā'u`, `erābu`, `bētu` and `tuāru`.
_TO_BABYLONIAN = [("ā'u$", "û"), ("^(e.)ā", r"\1ē"), ("^(.)ē", r"\1ī"), ("[ui]ā", "â"), ("a'ā", "â")]


@dataclass(frozen=True, slots=True)
class Lemma:
    """`part_of_speech` is empty where the dictionary does not tell."""

    name: str
    part_of_speech: str = ""
    senses: tuple[str, ...] = ()

    def __str__(self) -> str:
        senses = f": {'; '.join(self.senses)}" * bool(self.senses)
        return self.name + f" ({self.part_of_speech})" * bool(self.part_of_speech) + senses


def headword(entry: Definition) -> str:
    return _HOMONYM_NUMBER.sub("", entry.lexeme)


def senses_in(entry: Definition) -> list[str]:
    return _SENSE.findall(entry.definition)


class Glossary:
    def __init__(self, lexicon: Iterable[LexiconEntry], dictionary: Iterable[Definition]) -> None:
        self._entries: dict[str, list[LexiconEntry]] = defaultdict(list)
        self._definitions: dict[str, list[Definition]] = defaultdict(list)
        for word in lexicon:
            self._entries[normalize_source(word.spelling)].append(word)
        for entry in dictionary:
            self._definitions[headword(entry)].append(entry)

    def lemmas(self, spelling: str) -> list[Lemma]:
        """Every word that a normalised spelling can be. Context is not used to choose among them."""
        entries = self._entries.get(spelling) or self._entries.get(spelling.removesuffix("-ma"), [])
        return [] if GAP in spelling else list(dict.fromkeys(each for word in entries for each in self._lemmas(word)))

    def _lemmas(self, word: LexiconEntry) -> Iterator[Lemma]:
        lexeme = word.lexeme or word.reading
        if word.kind != "word":
            yield Lemma(lexeme, _NAMES.get(word.kind, "name"))
            return
        plain = lexeme.replace("ḫ", "h")
        plain = plain.removesuffix("m") if plain.endswith("um") and plain not in self._definitions else plain
        forms = [lexeme, plain, *(re.sub(*change, plain) for change in _TO_BABYLONIAN)]
        homonyms = next(filter(None, map(self._definitions.get, forms)), [])
        found = [_lemma(entry) for entry in homonyms if senses_in(entry)]
        yield from found or [Lemma(lexeme)]


def _lemma(entry: Definition) -> Lemma:
    opening = entry.definition[:_OPENING]
    senses = _SENSE.findall(opening) or senses_in(entry)[:1]
    stated = _PART.search(_LIST_OF_USES.split(opening)[0])
    is_declined = headword(entry).endswith(("u", "û"))
    if is_declined and senses[0].startswith("to "):
        part = "verb"
    else:
        part = _PARTS[stated[1]] if stated else "noun or adjective" * (is_declined and len(headword(entry)) > 3)
    return Lemma(entry.lexeme, part, tuple(dict.fromkeys(senses))[:_MOST_SENSES])
