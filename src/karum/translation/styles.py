"""Translators' styles: which one a text belongs with, how well a draft keeps to it, and how it spells names.

A translator edits whole archives, so a text's people and spellings tell which editions it will be read beside. The
model sees one sentence at a time, and by itself would mix its translators' habits within a tablet.
"""

import re
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from functools import lru_cache
from itertools import pairwise
from pathlib import Path
from typing import Self
from zlib import crc32

import numpy as np
from numpy.typing import NDArray

from karum.notation.model_input import model_input
from karum.notation.names import WHOLE_NAME, spellings_of
from karum.notation.words import is_numeral

# A stored file depends on the features and their hashing: changing either needs a new model format.
STYLES = "styles.npz"
BUCKETS = 1 << 15
_TOKEN = re.compile(r"[\w'ʾ-]+|\S")
_DIGITS = re.compile("[0-9]+")
_LIKELY = 0.5
_ROOT = 20  # Of a draft's odds. Its words are far from independent evidence.
Leaning = tuple[float, ...]  # The chance of each style.


def hashed(text: str) -> int:
    return crc32(text.encode())


@lru_cache(maxsize=1 << 16)
def _word_features(word: str) -> tuple[int, ...]:
    return tuple(hashed(view) % BUCKETS for view in (f"={word}", *word.split("-")))


def source_features(sources: Iterable[str]) -> tuple[list[int], float]:
    """The buckets of words, signs and pairs of words, then the bias; and the value that gives any text one length."""
    words = [word for source in sources for word in model_input(source).split() if not is_numeral(word)]
    buckets = {hashed(" ".join(two)) % BUCKETS for two in pairwise(words)}.union(*map(_word_features, words))
    return [*buckets, BUCKETS], (len(buckets) + 1) ** -0.5


def wording_keys(english: str) -> list[int]:
    """Of its tokens and pairs of tokens."""
    tokens = ["^", *_TOKEN.findall(_DIGITS.sub("0", english)), "$"]
    return list(map(hashed, [*tokens, *map(" ".join, pairwise(tokens))]))


@dataclass(frozen=True, slots=True)
class Styles:
    """The last style is that of all other translators together, who have no spellings in common."""

    weights: NDArray[np.float32]  # [bucket, style], of a logistic regression for each style.
    rows: Mapping[int, int]  # Each wording's row in `ratios`.
    ratios: NDArray[np.float32]  # [wording, style]: how much commoner it is in that style than in all.
    readings: Mapping[int, str]  # By the hash of a style's index and a name's spelling.

    @classmethod
    def load(cls, folder: Path) -> Self:
        with np.load(folder / STYLES, allow_pickle=False) as arrays:
            rows = {key: row for row, key in enumerate(arrays["wordings"].tolist())}
            readings = dict(zip(arrays["spellings"].tolist(), bytes(arrays["readings"]).decode().split(), strict=True))
            return cls(arrays["weights"].astype(np.float32), rows, arrays["ratios"].astype(np.float32), readings)

    def save(self, folder: Path) -> None:
        np.savez_compressed(
            folder / STYLES,
            weights=self.weights.astype(np.float16),
            wordings=np.array(list(self.rows), np.uint32),
            ratios=self.ratios.astype(np.float16),
            spellings=np.array(list(self.readings), np.uint32),
            readings=np.frombuffer(" ".join(self.readings.values()).encode(), np.uint8),
        )

    def leaning(self, sources: Iterable[str]) -> Leaning:
        """Of a text, from its normalised sentences."""
        buckets, value = source_features(sources)
        chances = np.exp(-np.logaddexp(0, -value * self.weights[buckets].sum(axis=0)))
        return tuple((chances / chances.sum()).tolist())

    def fits(self, texts: Sequence[str], leaning: Leaning) -> list[float]:
        """From 0 to 1 for each translation of one sentence, and 1 for the one that is most in the style."""
        rows = ([self.rows[key] for key in wording_keys(text) if key in self.rows] for text in texts)
        odds = [float(np.log(self.ratios[each] @ leaning).sum()) for each in rows]
        return [float(np.exp((each - max(odds)) / _ROOT)) for each in odds]

    def respelt(self, source: str, english: str, leaning: Leaning) -> str:
        """With each name as the text's likely translator writes it, if there is one."""
        if leaning[style := int(np.argmax(leaning))] < _LIKELY or style == len(leaning) - 1:
            return english
        chosen = {}
        for name, spellings in spellings_of(WHOLE_NAME.findall(english), model_input(source)).items():
            if len(readings := {self.readings.get(hashed(f"{style} {each}"), name) for each in spellings}) == 1:
                chosen[name] = readings.pop()
        return WHOLE_NAME.sub(lambda match: chosen.get(match[0], match[0]), english)
