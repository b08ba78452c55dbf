"""A source and its translated sentences, with the evidence for pairing them."""

import re
from collections.abc import Sequence

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from karum.alignment.word_model import Floats, Sighting, Vocabulary, WordModel, source_stem, target_stem
from karum.notation import GAP, normalize_source, normalize_target
from karum.notation.names import name_likeness
from karum.notation.numbers import NUMBER, quantities
from karum.notation.words import is_numeral, source_words

TARGET_WORD = re.compile(rf"{GAP}|{NUMBER.pattern}|[^\W\d_][\w'ʾ-]*")
_TRUST = 0.85  # The rest is the chance that a word has no counterpart at all.
_ROWS_AT_ONCE = 6  # As many factors as float32 can safely multiply.
_NAME_LIFT = 400
_NUMBER_LIFT = 100
_HIGHEST_LIFT = 5000
_LENGTH_RATIO = 1.08  # Characters of English for each of transliteration.
_LENGTH_VARIANCE = 3.5  # For each character (Gale and Church 1993).


class Bitext:
    def __init__(self, tablet: str, transliteration: str, sentences: Sequence[str], vocabulary: Vocabulary) -> None:
        self.tablet = tablet
        self.words = source_words(normalize_source(transliteration))
        self.sentences = [normalize_target(sentence) for sentence in sentences]
        tokens = [TARGET_WORD.findall(sentence) or [GAP] for sentence in self.sentences]
        self._tokens = [token for sentence in tokens for token in sentence]
        self._starts = np.cumsum([0, *map(len, tokens)])
        self._source_ids = vocabulary.ids(map(source_stem, self.words))
        self._target_ids = vocabulary.ids(map(target_stem, self._tokens))
        self._characters = np.cumsum([0, *(len(word) + 1 for word in self.words)], dtype=np.float32)
        openers = set(self._starts)
        self._is_name = np.array(
            [_looks_like_name(token, index in openers) for index, token in enumerate(self._tokens)]
        )
        self._matches = self._match_names_and_numbers()

    def _match_names_and_numbers(self) -> Floats:
        matches = np.zeros((len(self._tokens), len(self.words)), dtype=np.float32)
        capitals = [
            index
            for index, token in enumerate(self._tokens)
            if len(token) > 3 and not (token.isascii() and token.islower())
        ]
        if capitals and self.words:
            likeness = name_likeness([self._tokens[index] for index in capitals], self.words)
            matches[capitals] = _NAME_LIFT * ((likeness - 0.6) / 0.35).clip(0, 1) ** 3
        numerals = [(column, quantities(word)) for column, word in enumerate(self.words) if is_numeral(word)]
        for row, token in enumerate(self._tokens):
            if is_numeral(token):
                value = quantities(token)
                matches[row] = 0
                matches[row, [column for column, other in numerals if other == value]] = _NUMBER_LIFT
        return matches

    def sighting(self, sentences: range, words: range) -> Sighting:
        target = self._target_ids[self._starts[sentences.start] : self._starts[sentences.stop]]
        return Sighting(self.tablet, self._source_ids[words.start : words.stop], target)

    def span_scores(self, model: WordModel) -> list[Floats]:
        """For each sentence, [first word, length - 1]: the log odds that it translates those words."""
        lift, target_known, source_known = model.lift(self.tablet, self._target_ids, self._source_ids)
        # A name or a number should find its match, whether or not the corpus knows it.
        target_fixed = self._is_name | [is_numeral(token) for token in self._tokens]
        source_fixed = (self._matches.max(axis=0) >= _NUMBER_LIFT) | [is_numeral(word) for word in self.words]
        unknown = 1 - np.outer(target_known, source_known)
        lift = (lift - unknown * np.logical_or.outer(target_fixed, source_fixed)).clip(min=0)
        lift = np.maximum(lift, self._matches).clip(max=_HIGHEST_LIFT)
        running = np.pad(lift.cumsum(axis=1), ((0, 0), (1, 0)))
        return [
            self._score_sentence(lift[start:stop], running[start:stop], len(sentence) + 1)
            for sentence, start, stop in zip(self.sentences, self._starts, self._starts[1:], strict=False)
        ]

    def _score_sentence(self, lift: Floats, running: Floats, characters: int) -> Floats:
        count = len(self.words)
        lengths = np.arange(1, min(count, 2 * len(lift) + 6) + 1, dtype=np.float32)[:, None]

        def over_spans(running: Floats) -> Floats:
            """From running totals to [..., length - 1, first word]: the total of each span."""
            padded = running[..., np.arange(count + len(lengths)).clip(max=count)]
            return sliding_window_view(padded, count, axis=-1)[..., 1:, :] - running[..., None, :count]

        # Each target word, given the span: log(trust × mean lift + 1 - trust).
        scores = len(lift) * np.log(_TRUST / lengths)
        for start in range(0, len(lift), _ROWS_AT_ONCE):
            totals = over_spans(running[start : start + _ROWS_AT_ONCE])
            totals += lengths * ((1 - _TRUST) / _TRUST)
            scores = scores + np.log(totals.prod(axis=0))
        # Each source word, given the sentence.
        explained = np.log(_TRUST * lift.mean(axis=0) + (1 - _TRUST)).cumsum()
        scores += over_spans(np.concatenate([np.zeros(1, dtype=np.float32), explained]))
        expected = _LENGTH_RATIO * over_spans(self._characters)
        deviation = (characters - expected) ** 2 / (_LENGTH_VARIANCE * (characters + expected) / 2 + 30)
        scores -= 4 * np.log(1 + deviation / 5)  # Student's t: translators do sometimes paraphrase at length.
        scores[lengths + np.arange(count) > count] = -np.inf
        return np.asarray(scores.T)


def _looks_like_name(token: str, opens_sentence: bool) -> bool:
    return len(token) > 2 and token[0].isupper() and (not opens_sentence or not token.isascii() or "-" in token)
