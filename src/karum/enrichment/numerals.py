"""Whether the numbers of a Turkish, German or French sentence survive in its English, in figures or in words."""

import re
from functools import cache

from karum.corpus.number_words import NUMBER_WORDS
from karum.notation.amounts import DROPPED, number_warnings
from karum.notation.numbers import GLYPHS, NUMBER, unify_fractions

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
_WEIGHT = "(?:talent|mina|shekel|grain)"
_WEIGHT_FOLLOWS = re.compile(f"(?: and)?(?: [{GLYPHS}])? {_WEIGHT}")
_FIGURE = re.compile(f"({NUMBER.pattern})(?: ({_WEIGHT}))?")
_HALF = re.compile(
    rf"\b(?:(?:eine?[nmrs]?|une?|an?|one)[ -])?(?:halbe?[nmrs]?|demie?|yarım|half(?: an?| of an?)?)"
    rf"(?= {_WEIGHT})"
)
# `zweieinhalb`, `iki buçuk`, `two and a half` and `deux mines et demie`.
_AND_A_HALF = re.compile(rf"(?:(?:und)?einhalb| buçuk|( {_WEIGHT}s?)? and (?:demie?|a half))\b")
_DENOMINATORS = {
    **dict.fromkeys(["third", "drittel", "tiers", "üçte"], 3),
    **dict.fromkeys(["quarter", "fourth", "viertel", "quart", "dörtte"], 4),
    **dict.fromkeys(["sixth", "sechstel", "sixième", "altıda"], 6),
}
_DENOMINATOR = f"(?P<below>{'|'.join(_DENOMINATORS)})s?"
_FRACTION = re.compile(rf"\b(?P<above>\w+?)[ -]?{_DENOMINATOR}\b(?: (?:of an?|of|de|d'une?|eine[rs])(?= {_WEIGHT}))?")
_TURKISH_FRACTION = re.compile(rf"\b{_DENOMINATOR} (?P<above>bir|iki|üç|beş)\w*")
_ADDED_FRACTION = re.compile(f"(?<=[0-9]) and (?=[{GLYPHS}])")
_SPELT_OUT = {"demi-": "demi ", "telmine": "tel mine", "anderthalb": "1 ½", "çeyrek": "¼"}
_THOUSANDS = re.compile(r"(?<=[0-9])[.,](?=[0-9]{3}\b)")


def lost_numbers(foreign: str, language: str, english: str) -> list[str]:
    """Each number or weight that the English drops, changes or invents. Both texts are normalised."""
    foreign = foreign.replace("İ", "i").lower()
    for written, spelt in _SPELT_OUT.items():
        foreign = foreign.replace(written, spelt)
    for pattern, word in _IN_ENGLISH.items():
        foreign = re.sub(rf"(?<![\w-])(?:{pattern})\b", word, foreign)
    # Against a tablet, the number of a month is the translator's own. Here it must survive like any other.
    english = english.lower().replace("month", "moon").replace("half-", "half ")
    readings = (_in_figures(foreign, language, ambiguous) for ambiguous in (_AMBIGUOUS, _ARTICLE))
    english = _in_figures(english, "en", _ARTICLE)
    return min((number_warnings(each, english) or _lost_units(each, english) for each in readings), key=len)


def _lost_units(foreign: str, english: str) -> list[str]:
    """A list may name its unit only once, and a weight that is converted keeps no bare number."""
    bare = {number for number, unit in _FIGURE.findall(english) if not unit}
    weights = _FIGURE.findall(foreign)
    return [DROPPED.format(f"{number} {unit}") for number, unit in weights if number in bare and unit not in english]


def _in_figures(text: str, language: str, ambiguous: re.Pattern[str]) -> str:
    text = _HALF.sub("½", _AND_A_HALF.sub(r" ½\1", _THOUSANDS.sub("", text)))
    if language not in NUMBER_WORDS:
        return text
    values, (word, run) = NUMBER_WORDS[language], _patterns(language)

    def fraction(match: re.Match[str]) -> str:
        above = 1 if match["above"] in ("a", "1") else values.get(match["above"], 0)
        return unify_fractions(f"{above}/{below}") if 0 < above < (below := _DENOMINATORS[match["below"]]) else match[0]

    text = (_TURKISH_FRACTION if language == "tr" else _FRACTION).sub(fraction, text)

    def figures(match: re.Match[str]) -> str:
        if ambiguous.fullmatch(match[0]) and not _WEIGHT_FOLLOWS.match(text, match.end()):
            return match[0]
        total = 0
        for value in map(values.__getitem__, word.findall(match[0])):
            multiplies = value >= 100 or (language == "fr" and value == 20 and total % 100 == 4)
            total += ((total % value) or 1) * value - total % value if multiplies else value
        return str(total)

    return _ADDED_FRACTION.sub(" ", run.sub(figures, text))


@cache
def _patterns(language: str) -> tuple[re.Pattern[str], re.Pattern[str]]:
    """For one number word, and for those that make one number."""
    word = f"(?:{'|'.join(sorted(NUMBER_WORDS[language], key=len, reverse=True))})"
    link = "(?:und)?" if language == "de" else "(?:[ -]?|(?<=hundred) and |(?<=[te]) and (?=une?\\b|onze\\b))"
    return re.compile(word), re.compile(rf"(?<![\w'-]){word}(?:{link}{word}){{0,6}}(?![\w-])")
