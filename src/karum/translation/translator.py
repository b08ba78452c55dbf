"""Translate texts with a model folder."""

import math
import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import overload

import numpy as np

from karum.alignment.segmenter import Segmenter
from karum.errors import InputError
from karum.formats.files import StrPath
from karum.notation import GAP
from karum.notation.amounts import number_warnings
from karum.notation.limits import refusal
from karum.notation.numbers import NUMBER
from karum.notation.rules import NO_RULES, Rules
from karum.notation.words import source_words
from karum.translation.card import BUNDLED_MODEL, SEGMENTER, read_card
from karum.translation.decoding import Candidate, Decoder
from karum.translation.drafts import Draft, Sentence
from karum.translation.segmenting import Segment, segment

DEFAULT_BEAMS = 4
_SENTENCES_AT_ONCE = 2000
_FAULT_COST = 0.15  # In mean log probability: what one warning weighs in the choice among beams.
_STUTTER = re.compile(r"([^\W\d]{1,3})\1{3}")
_FORMULA_START = "=+-@ "
_NOTHING_TO_TRANSLATE = re.compile(f"(?:{GAP}|{NUMBER.pattern}|[ -])*+")


@dataclass(frozen=True, slots=True)
class _Choice:
    text: str
    log_probability: float
    warnings: tuple[str, ...]


class Translator:
    """A loaded model: the bundled one, or a folder from `karum train`."""

    def __init__(self, model: StrPath | None = None, *, beams: int | None = None, rules: Rules = NO_RULES) -> None:
        beams = DEFAULT_BEAMS if beams is None else beams
        if not 1 <= beams <= 32:
            raise InputError(f"beams must be from 1 to 32, not {beams}")
        folder = BUNDLED_MODEL if model is None else Path(model)
        self.card = read_card(folder)
        self._rules = rules
        self._decoder = Decoder(folder, beams)
        self._segmenter = Segmenter(np.load(folder / SEGMENTER, allow_pickle=False))

    @overload
    def translate(self, texts: str) -> str: ...  # type: ignore[overload-overlap]
    @overload
    def translate(self, texts: Iterable[str]) -> list[str]: ...
    def translate(self, texts: str | Iterable[str]) -> str | list[str]:
        """The English of one tablet or sentence, or of each of many."""
        if isinstance(texts, str):
            return self.draft(texts).translation
        return [draft.translation for draft in self.drafts(texts)]

    def draft(self, text: str) -> Draft:
        """The text sentence by sentence, with confidences and warnings."""
        return next(self.drafts([text]))

    def drafts(self, texts: Iterable[str]) -> Iterator[Draft]:
        """A draft of each text, in order. Texts are read a few thousand sentences ahead."""
        waiting: list[list[Segment]] = []
        size = 0
        for text in [texts] if isinstance(texts, str) else texts:
            if not isinstance(text, str):
                raise InputError(f"a text must be a string, not {text!r:.40}")
            if fault := refusal(text):
                raise InputError(fault)
            waiting.append(list(segment(text, self._segmenter, self._decoder.can_read, self._rules)))
            size += len(waiting[-1]) or 1
            if size >= _SENTENCES_AT_ONCE:
                yield from self._draft_all(waiting)
                waiting, size = [], 0
        yield from self._draft_all(waiting)

    def _draft_all(self, texts: Sequence[Sequence[Segment]]) -> Iterator[Draft]:
        choices = self._choose([each.source for text in texts for each in text])
        for text in texts:
            yield Draft(tuple(_sentence(each, choices[each.source]) for each in text))

    def _choose(self, sources: Sequence[str], retries: int = 3) -> dict[str, _Choice]:
        """The best beam for each source. One that fails the checks is tried again in halves."""
        choices = {
            source: _Choice(source.lstrip("-"), 0.0, ())
            for source in sources
            if _NOTHING_TO_TRANSLATE.fullmatch(source)
        }
        wanted = [source for source in dict.fromkeys(sources) if source not in choices]
        for source, candidates in self._decoder.decode(wanted):
            choices[source] = _best(source, candidates)
        halves = {
            source: [" ".join(half) for half in self._segmenter.halve(words)]
            for source in wanted
            if retries and choices[source].warnings and len(words := source_words(source)) >= 4
        }
        if halves:
            parts = self._choose([half for both in halves.values() for half in both], retries - 1)
            for source, (first, second) in halves.items():
                joined = _joined(parts[first], parts[second])
                if len(joined.warnings) < len(choices[source].warnings):
                    choices[source] = joined
        return choices


def _best(source: str, candidates: Iterable[Candidate]) -> _Choice:
    best = _Choice(GAP, -math.inf, ("the model gave no translation",))
    best_score = -math.inf
    for candidate in candidates:
        text = " ".join(candidate.text.lstrip(_FORMULA_START).split())
        if candidate.log_probability <= best_score:
            break  # Later beams can only score lower.
        if not text:
            continue
        warnings = number_warnings(source, text)
        stuck = not candidate.finished or _STUTTER.search(text) is not None
        if stuck:
            warnings.append("the model repeats itself here")
        score = candidate.log_probability - _FAULT_COST * len(warnings) - stuck
        if score > best_score:
            best, best_score = _Choice(text, candidate.log_probability, tuple(warnings)), score
    return best


def _joined(first: _Choice, second: _Choice) -> _Choice:
    log_probability = min(first.log_probability, second.log_probability)
    return _Choice(f"{first.text} {second.text}", log_probability, first.warnings + second.warnings)


def _sentence(segment: Segment, choice: _Choice) -> Sentence:
    warnings = tuple(dict.fromkeys(segment.warnings + choice.warnings))
    unread = segment.source == GAP and warnings
    confidence = 0.0 if unread else math.exp(choice.log_probability) / (1 + len(warnings))
    return Sentence(segment.written, choice.text, round(min(confidence, 1.0), 3), warnings)


@cache
def _bundled() -> Translator:
    return Translator()


@overload
def translate(texts: str, model: StrPath | None = None) -> str: ...  # type: ignore[overload-overlap]
@overload
def translate(texts: Iterable[str], model: StrPath | None = None) -> list[str]: ...
def translate(texts: str | Iterable[str], model: StrPath | None = None) -> str | list[str]:
    """The English of one tablet or sentence, or of each of many. `Translator.draft` also gives the warnings."""
    return (_bundled() if model is None else Translator(model)).translate(texts)
