"""From texts to drafts: segment, gather candidates, select and check."""

import math
import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from typing import overload

import numpy as np

from karum.alignment.segmenter import Segmenter
from karum.errors import InputError
from karum.notation import GAP
from karum.notation.amounts import number_warnings
from karum.notation.limits import refusal
from karum.notation.model_input import in_context, without_context
from karum.notation.numbers import NUMBER, fold_compounds
from karum.notation.rules import NO_RULES, Rules
from karum.notation.words import source_words
from karum.translation.card import BUNDLED_MODEL, SEGMENTER
from karum.translation.drafts import Draft, Sentence
from karum.translation.ensemble import Ensemble
from karum.translation.segmenting import Cutter, Segment
from karum.translation.selection import Candidate, best_candidate
from karum.translation.tokenizers import OwnTokenizer
from karum.translation.utilities import Utility

DEFAULT_UTILITY = "chrf++ + 0.2*numbers + 0.1*names"
NO_TRANSLATION = "the model gave no translation"
_SENTENCES_AT_ONCE = 2000
_STUTTER = re.compile(r"([^\W\d]{1,3})\1{3}")
_FORMULA_START = "=+-@ "
_NOTHING_TO_TRANSLATE = re.compile(f"(?:{GAP}|{NUMBER.pattern}|[ -])*+")


@dataclass(frozen=True, slots=True)
class _Choice:
    text: str
    log_probability: float
    warnings: tuple[str, ...]


class Drafter:
    """`card` is that of the first model. `dropped` names the models that the time budget left out."""

    def __init__(self, ensemble: Ensemble, utility: Utility, rules: Rules) -> None:
        self._ensemble, self._utility = ensemble, utility
        self.card, self.dropped, self.streams = ensemble.members[0].card, ensemble.dropped, ensemble.streams
        short = sorted((each for each in ensemble.members if each.wants_sentences), key=lambda each: each.is_converted)
        own = short[0] if short else None
        self._segmenter = Segmenter(np.load((own.folder if own else BUNDLED_MODEL) / SEGMENTER, allow_pickle=False))
        can_read = own.tokenizer.can_read if own and isinstance(own.tokenizer, OwnTokenizer) else bool
        # Each kind of model gets the sentences that it would get alone, whatever others join it.
        passages = len(short) < len(ensemble.members)
        self._cutter = Cutter(self._segmenter, None if passages else can_read, rules)
        self._shorten = Cutter(self._segmenter, can_read, NO_RULES).sources if passages and own else None
        self._gives_context = all(each.wants_context for each in ensemble.members) and not self._shorten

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
        """A draft of each text, in order. A lone model reads a few thousand sentences ahead; an ensemble reads all."""
        waiting: list[list[Segment]] = []
        size = 0
        for text in [texts] if isinstance(texts, str) else texts:
            if not isinstance(text, str):
                raise InputError(f"a text must be a string, not {text!r:.40}")
            if fault := refusal(text):
                raise InputError(fault)
            waiting.append(list(self._cutter.segments(text)))
            size += len(waiting[-1]) or 1
            if size >= _SENTENCES_AT_ONCE and self.streams:
                yield from self._draft_all(waiting)
                waiting, size = [], 0
        yield from self._draft_all(waiting)

    def _draft_all(self, texts: Sequence[Sequence[Segment]]) -> Iterator[Draft]:
        prompts = [self._prompts([each.source for each in text]) for text in texts]
        choices = self._choose([each for text in prompts for each in text])
        for text, asked in zip(texts, prompts, strict=True):
            yield Draft(tuple(_sentence(each, choices[prompt]) for each, prompt in zip(text, asked, strict=True)))

    def _prompts(self, sources: list[str]) -> list[str]:
        if not self._gives_context or len(sources) < 2:
            return sources
        return list(map(in_context, ["", *sources], sources, [*sources[1:], ""]))

    def _choose(self, sources: Sequence[str], retries: int = 3) -> dict[str, _Choice]:
        """The best candidate for each source. If that fails the checks, a lone model tries again in halves."""
        choices = {
            source: _Choice(folded.lstrip("-"), 0.0, ())
            for source in sources
            if _NOTHING_TO_TRANSLATE.fullmatch(folded := fold_compounds(without_context(source)))
        }
        wanted = [source for source in dict.fromkeys(sources) if source not in choices]
        for pools in self._ensemble.pools(wanted, self._shorten) if wanted else ():
            choices |= {source: self._best(without_context(source), candidates) for source, candidates in pools.items()}
        halves = {
            source: [" ".join(half) for half in self._segmenter.halve(words)]
            for source in wanted
            if retries and self._cutter.cuts_short and self.streams and choices[source].warnings
            if len(words := source_words(without_context(source))) >= 4
        }
        if halves:
            parts = self._choose([half for both in halves.values() for half in both], retries - 1)
            for source, (first, second) in halves.items():
                joined = _joined(parts[first], parts[second])
                if len(joined.warnings) < len(choices[source].warnings):
                    choices[source] = joined
        return choices

    def _best(self, source: str, candidates: Sequence[Candidate]) -> _Choice:
        pool = [replace(each, text=" ".join(each.text.split()).lstrip(_FORMULA_START)) for each in candidates]
        sound = [each for each in pool if each.finished and not _STUTTER.search(each.text)]
        best = best_candidate(sound, self._utility, source)
        warnings = [] if best else ["the model repeats itself here"]
        if not (best := best or best_candidate(pool, self._utility, source)):
            return _Choice(GAP, -math.inf, (NO_TRANSLATION,))
        return _Choice(
            best.text, best.log_probability, (*number_warnings(fold_compounds(source), best.text), *warnings)
        )


def _joined(first: _Choice, second: _Choice) -> _Choice:
    log_probability = min(first.log_probability, second.log_probability)
    return _Choice(f"{first.text} {second.text}", log_probability, first.warnings + second.warnings)


def _sentence(segment: Segment, choice: _Choice) -> Sentence:
    warnings = tuple(dict.fromkeys(segment.warnings + choice.warnings))
    unread = segment.source == GAP and warnings
    confidence = 0.0 if unread else math.exp(choice.log_probability) / (1 + len(warnings))
    return Sentence(segment.written, choice.text, round(min(confidence, 1.0), 3), warnings)
