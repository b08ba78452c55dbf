"""Made-up lines of an edition. Words are drawn one by one, so that no sentence can be learned by heart."""

import re
import string
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from itertools import accumulate
from random import Random

from karum.notation.characters import SUBSCRIPT_DIGITS

FRACTIONS = "½⅓⅔¼¾⅙⅚⅛"
_ACCENTED = "áàâäāéèêëēíìîïīóòôöōúùûüūšṣṭḫḥśĝğşç"
_PUNCTUATION = "!\"#%&'()*+,-./:;<=>?[]{}|‘’“”„«»–—§°×⸢⸣ʾʿ"
ALPHABET = f" {string.ascii_letters}{string.digits}{_ACCENTED}{_ACCENTED.upper()}ıİßœ{FRACTIONS}{_PUNCTUATION}"

_KNOWN = frozenset(ALPHABET)
_LOWERED_DIGITS = str.maketrans(f"{SUBSCRIPT_DIGITS}ₓ", "0123456789x")
_CONSONANTS, _VOWELS = "bdgḫḫhklmnpqrsṣṣššštṭṭwyzbdklmnrt", "aeiu" * 3 + "áéíúàèìù"
_DETERMINATIVES = ("d", "d", "d", "ki", "ki", "m", "f", "giš", "lú", "túg", "uru", "kur", "meš", "na4", "ḫi.a", "KI")
_SIDES = ("obv.", "rev.", "Obv.", "Rev.", "lo.e.", "u.e.", "l.e.", "e.", "Vs.", "Rs.", "Öy.", "Ay.", "K.", "No.", "Nr.")
_SERIES = ("Kt", "Kt", "kt", "AKT", "CCT", "BIN", "TC", "ICK", "KTS", "ATHE", "VS", "No.", "pp.", "Pl.", "ll.", "§")
_GAPS = ("...", "[...]", "[. . .]", ". . .", "…", "[…]", "[x x]", "x", "x x", "[x]", "[x x x]", "(...)", "[", "]")
_PAIRS = ("()", "()", "()", "[]", '""', "“”", "‘’", "''", "„“", "«»", "<>", "{}")
_SIGN_PARTS = re.compile(r"\{[^}]*\}|(?<=[^\W\d_])\d+|[^\W\d_]+|.")

# How a piece of text looks.
ROMAN, ITALIC, BOLD, RAISED, LOWERED, SMALL_CAPS, SPACED = 0, 1, 2, 4, 8, 16, 32
Piece = tuple[str, int]


class Vocabulary:
    """Words that the alphabet can spell. Common ones are drawn more often, but far less so than in print."""

    def __init__(self, words: Iterable[str]) -> None:
        counts = {word: count for word, count in Counter(words).items() if len(word) < 30 and _KNOWN.issuperset(word)}
        self.words = sorted(counts)
        self._weights = list(accumulate(counts[word] ** 0.6 for word in self.words))

    def draw(self, random: Random) -> str:
        return random.choices(self.words, cum_weights=self._weights)[0]


def spellings_in(transliterations: Iterable[str]) -> Vocabulary:
    return Vocabulary(
        word for text in transliterations for word in text.translate(_LOWERED_DIGITS).split() if "<" not in word
    )


class Writer:
    def __init__(self, spellings: Vocabulary, languages: Sequence[Vocabulary]) -> None:
        self._spellings, self._languages = spellings, languages

    def line(self, random: Random) -> Iterator[list[Piece]]:
        """Words without end, each in pieces of one look."""
        kind = random.choices((self._transliteration, self._prose, _references, _jumble), (44, 40, 11, 5))[0]
        if random.random() < 0.2:
            yield [(_line_number(random), random.choice((ROMAN, ROMAN, ROMAN, ITALIC, BOLD)))]
        weight = BOLD * (random.random() < (0.4 if kind is _references else 0.06))
        for word in kind(random):
            yield [(text, look | weight) for text, look in word]

    def _transliteration(self, random: Random) -> Iterator[list[Piece]]:
        syllables = ITALIC if random.random() < 0.85 else ROMAN
        logograms = random.choices((ROMAN, SMALL_CAPS, SPACED, ITALIC), (70, 18, 7, 5))[0]
        brackets = random.choice((ROMAN, ROMAN, syllables))
        index = (LOWERED if random.random() < 0.88 else ROMAN) | random.choice((ROMAN, syllables))
        has_breve, is_running, damage = random.random() < 0.7, random.random() < 0.2, random.choice((0.05, 0.2, 0.5))
        while True:
            chance = random.random()
            if is_running and random.random() < 0.3:
                yield [(_line_number(random).rstrip("."), RAISED)]
            if chance < 0.17:
                yield [(_quantity(random) if chance < 0.11 else random.choice(_GAPS), brackets)]
                continue
            word = self._spellings.draw(random) if chance < 0.62 else _made_up_spelling(random)
            word = word.replace("h", "ḫ").replace("H", "Ḫ") if has_breve else word
            pieces, look = [], syllables
            for part in _SIGN_PARTS.findall(word):
                if part[0] == "{" and len(part) > 2:
                    pieces.append((part[1:-1], RAISED | random.choice((ROMAN, ROMAN, syllables))))
                elif part.isdigit() and pieces and pieces[-1][0].isalpha():
                    pieces.append((part, index if look == syllables else index & ~ITALIC))
                elif part.isupper():
                    pieces.append((part.lower() if logograms == SPACED else part, look := logograms))
                elif part.isalpha():
                    pieces.append((part.capitalize() if random.random() < 0.03 else part, look := syllables))
                else:
                    pieces.append((part, look))
            yield _damaged(pieces, brackets, random) if random.random() < damage else pieces

    def _prose(self, random: Random) -> Iterator[list[Piece]]:
        # The corpus's own translations come first, and count double.
        language = random.choice([self._languages[0], *self._languages])
        look = random.choices((ROMAN, ITALIC, SMALL_CAPS), (86, 11, 3))[0]
        in_capitals = look == SMALL_CAPS or random.random() < 0.04
        while True:
            chance, word = random.random(), language.draw(random)
            if chance < 0.12:
                word = (
                    _quantity(random)
                    if chance < 0.085
                    else random.choice((*_GAPS, "-", "–", "—", "=", "+", "&", *"III"))
                )
            elif chance < 0.23:
                word = "-".join(_made_up_name(random) for _ in range(random.choice((1, 1, 2))))
            elif chance < 0.4:
                word = word[: random.randint(1, 4)] if random.random() < 0.5 else word[-random.randint(1, 5) :]
            elif chance < 0.52:
                word = word.capitalize()
            elif chance < 0.55:
                word += random.choice(("'", "’", "-", "/", "–", "—")) + language.draw(random)[: random.randint(0, 5)]
            if random.random() < 0.09:
                opening, closing = tuple(random.choice(_PAIRS))
                word = random.choice((opening + word, word + closing, opening + word + closing))
            if random.random() < 0.2:
                word += random.choice((*",,,,....;;::!?-", "(?)", '."', ".”", ").", "),"))
            pieces = [(word.upper() if in_capitals else word, look ^ ITALIC * (random.random() < 0.06))]
            yield [*pieces, (str(_number(random)), RAISED)] if random.random() < 0.035 else pieces


def _number(random: Random) -> int:
    return random.randrange(10 ** random.choice((1, 1, 2, 2, 2, 3)))


def _line_number(random: Random) -> str:
    if random.random() < 0.15:
        return random.choice(_SIDES)
    number = random.choice(("{}", "{}", "{}.", "{}.", "{})", "({})", "{}'", "{}′", "{}’", "{}′.", "{}-{}.", "{}–{}"))
    return number.format(random.randint(1, 60), random.randint(1, 60))


def _quantity(random: Random) -> str:
    whole, fraction = _number(random), random.choice(FRACTIONS + "½⅓⅔")
    spelt = random.choice(("1/2", "1/3", "2/3", "5/6", "1/4", "1/6", "3/4"))
    forms = (
        whole,
        whole,
        whole,
        fraction,
        fraction,
        f"{whole} {fraction}",
        f"{whole} {fraction}",
        f"{whole}{fraction}",
        spelt,
        f"{whole} {spelt}",
    )
    return str(random.choice((*forms, f"{whole}{random.choice('.,+:')}{_number(random)}")))


def _syllable(random: Random, vowels: str = _VOWELS) -> str:
    shape = random.choice(("CV", "CV", "CV", "VC", "VC", "CVC", "CVC", "V"))
    return "".join(random.choice(_CONSONANTS if each == "C" else vowels) for each in shape)


def _made_up_spelling(random: Random) -> str:
    is_logogram = random.random() < 0.25
    signs = [
        _syllable(random) + (str(random.choice((*range(2, 16), 4, 4, 5, 6))) if random.random() < 0.1 else "")
        for _ in range(random.randint(1, 3 if is_logogram else 5))
    ]
    word = ".".join(signs).upper() if is_logogram else "-".join(signs)
    if random.random() < 0.15:
        raised = f"{{{random.choice(_DETERMINATIVES) if random.random() < 0.7 else _syllable(random)}}}"
        return random.choice((raised + word, raised + word, word + raised, f"{_syllable(random)}-{raised}{word}"))
    return word


def _made_up_name(random: Random) -> str:
    syllables = [_syllable(random, "aeiuaiuoāēīūāīâêîû") for _ in range(random.randint(1, 3))]
    name = random.choices(("", "ʾ", "’", "'", "ʿ"), (88, 5, 3, 3, 1))[0].join(syllables)
    return name.capitalize() if random.random() < 0.65 else name


def _damaged(pieces: list[Piece], look: int, random: Random) -> list[Piece]:
    """With an editor's brackets and queries."""
    letters = [(letter, own) for text, own in pieces for letter in text]
    joints = [0, len(letters), *(at + side for at, (each, _) in enumerate(letters) if each in "-." for side in (0, 1))]
    places = joints if random.random() < 0.7 else range(len(letters) + 1)
    start, end = sorted(random.choices(places, k=2))
    opening, closing = random.choices(("[]", "⸢⸣", "<>", "()"), (62, 26, 7, 5))[0]
    if (chance := random.random()) < 0.12:
        mark, raised = random.choice((("?", RAISED), ("!", RAISED), ("(?)", 0), ("(!)", 0), ("*", 0), ("?", 0)))
        return [*letters[:end], (mark, raised), *letters[end:]]
    if start == end:
        start, end = 0, len(letters)
    inside = [(opening, look)] * (chance < 0.85) + letters[start:end] + [(closing, look)] * (chance > 0.27)
    return [*letters[:start], *inside, *letters[end:]]


def _references(random: Random) -> Iterator[list[Piece]]:
    while True:
        letter, number = random.choice(string.ascii_lowercase), random.randrange(10 ** random.randint(1, 4))
        capitals = "".join(random.choices(string.ascii_uppercase, k=random.randint(1, 4)))
        roman = "".join(random.choices("IIIVX", k=random.randint(1, 3)))
        words = (
            *(random.choice(_SERIES), random.choice(_SERIES), capitals, roman, roman.lower(), str(number), str(number)),
            *(f"{random.choice((letter, random.randrange(100)))}/{random.choice(('k', 'k', letter))}", f"{number}."),
            *(f"{number}{random.choice((letter, capitals[0]))}", _line_number(random), f"{number}–{_number(random)}"),
        )
        word = random.choice(("{}",) * 8 + ("{},", "{}:", "{};", "({}", "{})", "{} =", "{}+")).format(
            random.choice(words)
        )
        yield [(word, ITALIC * (random.random() < 0.12))]


def _jumble(random: Random) -> Iterator[list[Piece]]:
    while True:
        yield [("".join(random.choices(ALPHABET[1:], k=random.randint(1, 6))), ITALIC * (random.random() < 0.4))]
