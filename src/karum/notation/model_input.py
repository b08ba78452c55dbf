"""The last step before a model, in training and translating alike: differences of style that carry no meaning."""

import re

from karum.notation.numbers import fold_compounds

# Some editors capitalise names, or set logograms in lower case; the training data does neither.
_CAPITALISED_SIGN = re.compile(r"(?<![^ }-])(?:[A-ZŠṢṬÀ-Ú][a-zšṣṭà-ú]+|[AEIUÀÁÈÌÍÙÚ](?=-[a-zšṣṭà-ú]))")
_LOWER_CASE_LOGOGRAM = re.compile(
    r"(?<![^ }-])(?:(?:puzur4?|púzur|ištar|dingir|utu|sipa|lugal)\b|[a-zšà-ú]+[0-9]*(?:\.[a-zšà-ú0-9]+)+(?![^ -]))"
    r"|(?<!\S)(?:dumu|igi|kišib|gín|túg|urudu|anše|sig5)(?!\S)"
)


def lower_names(source: str) -> str:
    return _CAPITALISED_SIGN.sub(lambda match: match[0].lower(), source)


def model_input(source: str) -> str:
    """A normalised source in the usual letter case, with compound numerals as plain numbers."""
    return fold_compounds(_LOWER_CASE_LOGOGRAM.sub(lambda match: match[0].upper(), lower_names(source)))


def in_context(before: str, sentence: str, after: str) -> str:
    """The sentence marked between its neighbours. Normalised text has no brackets of its own."""
    return f"{before} [ {sentence} ] {after}".strip()


def without_context(source: str) -> str:
    return source.rpartition("[ ")[2].partition(" ]")[0]
