"""Choose a dataset's pairs and names from a corpus."""

import hashlib
import re
from collections.abc import Iterable, Iterator

from pydantic import Field

from karum.corpus.languages import ENGLISH
from karum.corpus.store import Corpus
from karum.corpus.tablets import REPEATED, Pair, Reading
from karum.datasets.dataset import Dataset, Example, Name
from karum.errors import InputError
from karum.formats.records import Author, LexiconEntry
from karum.notation import GAP, normalize_source, normalize_target
from karum.notation.model_input import model_input
from karum.notation.names import name_likeness
from karum.notation.screening import foreign_excess
from karum.notation.words import length_ratio
from karum.settings import Settings

_CAPITALISED_SIGN = re.compile(r"^(?!É)[^\W\d](?=[-a-zšṣṭḫàáèéìíùú])")
_PLAIN_NAME = re.compile(r"[^\W\d][^\W\d_]*(?:[-'ʾ][^\W\d_]+)*")
_FAITHFUL_READING = 0.7


class DatasetSettings(Settings):
    heldout_share: float = Field(ge=0, lt=1)
    min_confidence: float = Field(ge=0, le=1)
    max_words: int = Field(ge=1)


def select_dataset(corpus: Corpus, settings: DatasetSettings) -> Dataset:
    train: list[Example] = []
    heldout: list[Example] = []
    rejected: list[Example] = []
    run = 0
    for tablet in corpus.tablets():
        seen: set[str] = set()
        for reading in tablet:
            repeated = len(tablet) > 1 and _repeats(reading, seen)
            run += 1
            text_id = reading.edition.text_id
            for pair in corpus.pairs(reading):
                source, target = normalize_source(pair.transliteration), normalize_target(pair.translation)
                rejection = REPEATED if repeated else _rejection(reading, pair, source, target, settings)
                part = rejected if rejection else heldout if _is_held_out(text_id, settings) else train
                part.append(Example(text_id, run, source, target, reading.origin, rejection))
                run += bool(rejection)
    if not train and not heldout:
        raise InputError(f"{corpus.path} holds no usable English sentence pair. Import translated tablets first.")
    if not train:  # Too few tablets to spare any.
        train, heldout = heldout, []
    return Dataset(train, heldout, list(dict.fromkeys(_names(corpus.lexicon()))), rejected)


def _repeats(reading: Reading, seen: set[str]) -> bool:
    """Whether an earlier table gave the tablet this translation, as when an export is imported again."""
    translation = normalize_target(reading.edition.translation) if reading.edition.transliteration else ""
    repeated = bool(translation) and translation in seen
    seen.add(translation)
    return repeated


def _rejection(reading: Reading, pair: Pair, source: str, target: str, settings: DatasetSettings) -> str:
    faults = {
        "machine translation": reading.edition.author == Author.MACHINE,
        "not English": pair.language != ENGLISH,
        "one side is empty": not (source and target),
        "not a transliteration": foreign_excess(model_input(source)) > 0,
        # The aligner takes rows that are sentences already on trust.
        "the lengths differ too much": pair.method == "given" and not 0.5 < length_ratio(source, target) < 2.5,
        "doubtful boundaries": pair.confidence < settings.min_confidence,
        "too long": max(len(source.split()), len(target.split()) / 2) > settings.max_words,
    }
    return pair.rejection or next((fault for fault, found in faults.items() if found), "")


def _is_held_out(text_id: str, settings: DatasetSettings) -> bool:
    """By a hash of its id, so that a tablet stays on its side as the corpus grows."""
    return int.from_bytes(hashlib.sha256(text_id.encode()).digest()[:4]) < settings.heldout_share * 2**32


def _names(lexicon: Iterable[LexiconEntry]) -> Iterator[Name]:
    for entry in lexicon:
        if entry.kind in ("PN", "GN"):
            spelling = normalize_source(_CAPITALISED_SIGN.sub(lambda match: match[0].lower(), entry.spelling))
            reading = normalize_target(entry.reading)
            whole = " " not in spelling and GAP not in spelling and not reading.endswith("-ma")
            plain = whole and reading[:1].isupper() and _PLAIN_NAME.fullmatch(reading)
            if plain and name_likeness([reading], [spelling])[0, 0] >= _FAITHFUL_READING:
                yield Name(spelling, reading)
