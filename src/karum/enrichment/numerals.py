"""Whether the numbers of a Turkish, German or French sentence survive in its English, in figures or in words."""

import re
from functools import cache

from karum.notation.amounts import number_warnings

_VALUES = [*range(1, 21), *range(30, 101, 10), 1000]
_WORDS = {
    "en": "one two three four five six seven eight nine ten eleven twelve thirteen fourteen fifteen sixteen seventeen "
    "eighteen nineteen twenty thirty forty fifty sixty seventy eighty ninety hundred thousand",
    "de": "ein/eine/einen/einem/einer/eines zwei/beide/beiden drei vier fünf sechs sieben acht neun zehn elf zwölf "
    "dreizehn vierzehn fünfzehn sechzehn siebzehn achtzehn neunzehn zwanzig dreißig/dreissig vierzig fünfzig sechzig "
    "siebzig achtzig neunzig hundert tausend",
    "fr": "un/une deux trois quatre cinq six sept huit neuf dix onze douze treize quatorze quinze seize - - - "
    "vingt/vingts trente quarante cinquante soixante - - - cent/cents mille",
    "tr": "bir iki üç dört beş altı yedi sekiz dokuz on - - - - - - - - - yirmi otuz kırk elli altmış yetmiş seksen "
    "doksan yüz bin",
}
# These are articles or other words too, and are surely numbers only before a weight.
_ARTICLE = re.compile(r"one|ein\w?\w?|une?|bir")
_AMBIGUOUS = re.compile(f"{_ARTICLE.pattern}|acht|neuf|altı|yüz|bin")
_IN_ENGLISH = {
    r"min(?:en?|es)|mina\w*|mana": "mina",
    r"(?:s|š|ş|sch|sh)[ei][kq]el\w*|sicles?": "shekel",
    r"talent\w*": "talent",
    r"korn|körner|gran|uṭṭ[ae]t\w*|grains?": "grain",
    r"und|et|ve": "and",
    r"weniger|moins|eksi": "less",
}
_WEIGHT_FOLLOWS = re.compile(r" (?:talent|mina|shekel|grain)")
_HALF = re.compile(
    rf"\b(?:(?:eine?[nmrs]?|une?|an?|one)[ -])?(?:halbe?[nmrs]?|demie?|yarım|half(?: an?| of an?)?)"
    rf"(?={_WEIGHT_FOLLOWS.pattern})"
)
_THOUSANDS = re.compile(r"(?<=[0-9])[.,](?=[0-9]{3}\b)")


def lost_numbers(foreign: str, language: str, english: str) -> list[str]:
    """Each number or weight that the English drops, changes or invents. Both texts are normalised."""
    foreign = foreign.replace("İ", "i").lower()
    for pattern, word in _IN_ENGLISH.items():
        foreign = re.sub(rf"(?<![\w-])(?:{pattern})\b", word, foreign.replace("demi-", "demi "))
    # Against a tablet, the number of a month is the translator's own. Here it must survive like any other.
    english = english.lower().replace("month", "moon").replace("half-", "half ")
    readings = (_in_figures(foreign, language, ambiguous) for ambiguous in (_AMBIGUOUS, _ARTICLE))
    return min((number_warnings(each, _in_figures(english, "en", _ARTICLE)) for each in readings), key=len)


def _in_figures(text: str, language: str, ambiguous: re.Pattern[str]) -> str:
    text = _HALF.sub("½", _THOUSANDS.sub("", text))
    if language not in _WORDS:
        return text
    values, word, run = _vocabulary(language)

    def figures(match: re.Match[str]) -> str:
        if ambiguous.fullmatch(match[0]) and not _WEIGHT_FOLLOWS.match(text, match.end()):
            return match[0]
        total = 0
        for value in map(values.__getitem__, word.findall(match[0])):
            multiplies = value >= 100 or (language == "fr" and value == 20 and total % 100 == 4)
            total += ((total % value) or 1) * value - total % value if multiplies else value
        return str(total)

    return run.sub(figures, text)


@cache
def _vocabulary(language: str) -> tuple[dict[str, int], re.Pattern[str], re.Pattern[str]]:
    """The value of each number word, and patterns for one word and for those that make one number."""
    spellings = zip(_WORDS[language].split(), _VALUES, strict=True)
    values = {word: value for words, value in spellings for word in words.split("/") if word != "-"}
    word = f"(?:{'|'.join(sorted(values, key=len, reverse=True))})"
    link = "(?:und)?" if language == "de" else "(?:[ -]?|(?<=hundred) and |(?<=[te]) and (?=une?\\b|onze\\b))"
    return values, re.compile(word), re.compile(rf"(?<![\w'-]){word}(?:{link}{word}){{0,6}}(?![\w-])")
