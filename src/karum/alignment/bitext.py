"""A source and its translated sentences, with the evidence for pairing them."""

import re
from collections.abc import Iterable, Sequence
from functools import lru_cache

import numpy as np

from karum.alignment.counts import Counts, Floats, link_keys
from karum.alignment.stems import source_root, source_stem, stems, target_stem
from karum.alignment.word_model import WordModel, expected_links
from karum.notation import GAP
from karum.notation.names import name_likeness
from karum.notation.numbers import NUMBER, quantities
from karum.notation.words import is_numeral

TARGET_WORD = re.compile(rf"{GAP}|{NUMBER.pattern}|[^\W\d_][\w'ʾ-]*")
_TRUST = 0.85  # The rest is the chance that a word has no counterpart at all.
_NAME_LIFT = 400
_NUMBER_LIFT = 100
_UNEQUAL_NUMBER_LIFT = 2.0
_HIGHEST_LIFT = 5000
_FAINTEST_LINK = 0.04
_CLEAR_LINK = 0.15
_ORDER_WEIGHT = 0.5  # Of two like words, the one at a like place wins.
_ROWS_AT_ONCE = 6  # As many factors as float32 can safely multiply.
_LENGTH_RATIO = 1.08  # Characters of English for each of transliteration.
_LENGTH_VARIANCE = 3.5  # For each character (Gale and Church 1993).


class Bitext:
    """Both sides are normalised."""

    def __init__(self, words: Sequence[str], sentences: Sequence[str], model: WordModel) -> None:
        self._words, self._sentences = words, sentences
        tokens = [TARGET_WORD.findall(sentence) or [GAP] for sentence in sentences]
        self._tokens = [token for sentence in tokens for token in sentence]
        self._starts = np.cumsum([0, *map(len, tokens)]).tolist()
        self._targets = stems(target_stem, self._tokens)
        self._views = [stems(view, words) for view in (source_stem, source_root)]
        self._lift = self._weigh(model)

    def _weigh(self, model: WordModel) -> Floats:
        """[target word, source word]: how much likelier each makes the other."""
        matches = self._match_names_and_numbers()
        # A name or a number should find its match, whether or not the corpus knows it.
        openers = set(self._starts)
        names = [_looks_like_name(token, index in openers) for index, token in enumerate(self._tokens)]
        numerals = [np.array(list(map(is_numeral, side))) for side in (self._tokens, self._words)]
        free = ~np.logical_or.outer(numerals[0] | names, numerals[1] | (matches.max(axis=0) >= _NUMBER_LIFT))
        lifts, unknowns = model.lift(self._targets, np.concatenate(self._views))
        by_view = len(self._tokens), len(self._views), len(self._words)
        lift = lifts.reshape(by_view).sum(axis=1) + unknowns.reshape(by_view).mean(axis=1) * free
        # Unequal numbers say little, and nor do the units after them: each `4 GÍN` of a list would explain `3 shekels`.
        unequal = np.outer(*numerals) & (matches == 0)
        unequal[1:, 1:] |= unequal[:-1, :-1].copy()
        np.minimum(lift, _UNEQUAL_NUMBER_LIFT, out=lift, where=unequal)
        return np.asarray(np.maximum(lift, matches).clip(max=_HIGHEST_LIFT), dtype=np.float32)

    def _match_names_and_numbers(self) -> Floats:
        matches = np.zeros((len(self._tokens), len(self._words)), dtype=np.float32)
        capitals = [
            index
            for index, token in enumerate(self._tokens)
            if len(token) > 3 and not (token.isascii() and token.islower())
        ]
        if capitals:
            likeness = name_likeness([self._tokens[index] for index in capitals], self._words)
            matches[capitals] = _NAME_LIFT * ((likeness - 0.6) / 0.35).clip(0, 1) ** 3
        values = np.array([_value(word) for word in self._words])
        for row, token in enumerate(self._tokens):
            if is_numeral(token):
                matches[row] = _NUMBER_LIFT * (values == _value(token))
        return matches

    def _block(self, sentences: range, words: range) -> tuple[slice, slice]:
        return slice(self._starts[sentences.start], self._starts[sentences.stop]), slice(words.start, words.stop)

    def fit(self, sentences: range, words: range) -> float:
        """The mean log odds, for a word of either side, that the other side explains it. Below 0 for a false pair."""
        lift = self._lift[self._block(sentences, words)]
        means = np.append(lift.mean(axis=0), lift.mean(axis=1))
        return float(np.log(_TRUST * means + 1 - _TRUST).mean())

    def word_links(self) -> list[tuple[int, int]]:
        """Each target word with the source word that it most likely renders, and the other way round."""
        targets, sources = (np.linspace(0, 1, size, dtype=np.float32) for size in self._lift.shape)
        lift = self._lift * (1 - _ORDER_WEIGHT * np.abs(targets[:, None] - sources))
        likeliest = (lift == lift.max(axis=1, keepdims=True)) | (lift == lift.max(axis=0))
        shares = expected_links(lift)
        return [(int(row), int(column)) for row, column in np.argwhere(likeliest & (lift > 2) & (shares > _CLEAR_LINK))]

    def counts(self, pairs: Iterable[tuple[range, range]]) -> Counts:
        """What these pairs of sentences and words teach."""
        weights = np.zeros_like(self._lift)
        for pair in pairs:
            block = self._block(*pair)
            weights[block] = expected_links(self._lift[block])
        rows, columns = np.nonzero(weights > _FAINTEST_LINK)
        keys = [link_keys(self._targets[rows], view[columns]) for view in self._views]
        return Counts.of_links(np.concatenate(keys), np.tile(weights[rows, columns], len(keys)))

    def span_scores(self) -> list[Floats]:
        """For each sentence, [first word, length - 1]: the log odds that it translates those words."""
        count = len(self._words)
        longest = [
            min(count, 2 * (stop - start) + 6) for start, stop in zip(self._starts, self._starts[1:], strict=False)
        ]
        # Running totals, which stay level past the last word.
        places = np.arange(count + max(longest)).clip(max=count)
        running = np.concatenate([np.zeros((len(self._lift), 1), np.float32), self._lift.cumsum(axis=1)], axis=1).take(
            places, axis=1
        )
        means = np.add.reduceat(self._lift, self._starts[:-1]) / np.diff(self._starts)[:, None]
        explained = np.log(_TRUST * means + (1 - _TRUST)).cumsum(axis=1)
        explained = (
            np.concatenate([np.zeros((len(means), 1)), explained], axis=1).take(places, axis=1).astype(np.float32)
        )
        characters = np.cumsum([0, *(len(word) + 1 for word in self._words)], dtype=np.float32)[places]
        lengths = np.arange(1, max(longest) + 1, dtype=np.float32)[:, None]
        expected = _LENGTH_RATIO * _over_spans(characters, count, max(longest))
        beyond = np.where(lengths + np.arange(count) > count, np.float32(-np.inf), np.float32(0))
        spans = []
        for index, most in enumerate(longest):
            start, stop, size = self._starts[index], self._starts[index + 1], len(self._sentences[index]) + 1
            # Each target word, given the span: log(trust × mean lift + 1 - trust).
            scores = (stop - start) * np.log(_TRUST / lengths[:most]) + beyond[:most]
            for row in range(start, stop, _ROWS_AT_ONCE):
                totals = _over_spans(running[row : min(row + _ROWS_AT_ONCE, stop)], count, most)
                totals += lengths[:most] * ((1 - _TRUST) / _TRUST)
                scores += np.log(totals.prod(axis=0))
            scores += _over_spans(explained[index], count, most)  # Each source word, given the sentence.
            deviation = (size - expected[:most]) ** 2 / (_LENGTH_VARIANCE * (size + expected[:most]) / 2 + 30)
            scores -= 7 * np.log1p(deviation / 5)  # Student's t: translators do sometimes paraphrase at length.
            spans.append(scores.T)
        return spans


def _over_spans(running: Floats, count: int, longest: int) -> Floats:
    """From running totals to [..., length - 1, first word]: the total of each span."""
    running = np.ascontiguousarray(running)
    shape, strides = (*running.shape[:-1], longest, count), (*running.strides, running.itemsize)
    ends = np.ndarray(shape, running.dtype, running, running.itemsize, strides)
    return np.asarray(ends - running[..., None, :count])


@lru_cache(maxsize=4096)
def _value(word: str) -> float:
    """NaN, which equals nothing, unless the word is one number."""
    values = quantities(word) if is_numeral(word) else []
    return float(values[0]) if len(values) == 1 else np.nan


def _looks_like_name(token: str, opens_sentence: bool) -> bool:
    return len(token) > 2 and token[0].isupper() and (not opens_sentence or not token.isascii() or "-" in token)
