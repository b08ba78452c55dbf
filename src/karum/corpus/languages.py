"""Tell which language a translation is in."""

import re
from dataclasses import replace
from functools import cache
from threading import Lock
from typing import Any

from karum.formats.records import Edition

ENGLISH = "en"
_LANGUAGES = {"en": "english", "de": "german", "fr": "french", "tr": "turkish"}
_CODES = {name: code for code, full in _LANGUAGES.items() for name in (code, full)} | {"eng": ENGLISH}
# Names and Akkadian terms say nothing of the language around them.
_COMMON_WORD = re.compile(r"(?<![\w'<-])[a-zäöüßéèàçğı]{2,}(?![\w-])")
_FEWEST_WORDS = 3
_SURE = 0.99
_LOADING = Lock()


def load_identifier() -> Any:
    with _LOADING:
        return _loaded()


@cache
def _loaded() -> Any:
    from py3langid.langid import MODEL_FILE, LanguageIdentifier

    identifier = LanguageIdentifier.from_model_file(MODEL_FILE, norm_probs=True)
    identifier.set_languages(list(_LANGUAGES))
    return identifier


def detect_language(text: str, default: str) -> str:
    words = _COMMON_WORD.findall(text)
    if len(set(words)) < _FEWEST_WORDS:
        return default
    language, probability = load_identifier().classify(" ".join(words))
    return str(language) if probability >= _SURE else default


def english_odds(text: str) -> float:
    """The probability that a text is English and not German, French or Turkish; 1 if it is too short to tell."""
    words = _COMMON_WORD.findall(text)
    return float(dict(load_identifier().rank(" ".join(words)))[ENGLISH]) if len(set(words)) >= _FEWEST_WORDS else 1.0


def with_languages(edition: Edition) -> Edition:
    """Give each translated passage a language: the one stated, else its own, else that of the whole."""
    if not edition.translation:
        return edition
    unstated = any(passage.translation and not passage.language for passage in edition.passages)
    whole = detect_language(edition.translation, ENGLISH) if unstated else ENGLISH
    passages = []
    for passage in edition.passages:
        stated = passage.language.lower()
        language = _CODES.get(stated.partition("-")[0], stated)
        if not language and passage.translation:
            language = detect_language(passage.translation, whole) if len(edition.passages) > 1 else whole
        passages.append(replace(passage, language=language))
    return replace(edition, passages=tuple(passages))
