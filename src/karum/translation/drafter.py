"""From texts to drafts: segment, gather candidates, select and check."""

import math
import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple, overload

import numpy as np

from karum.alignment.segmenter import Segmenter
from karum.errors import InputError
from karum.notation import GAP
from karum.notation.amounts import in_source_units, with_weight_mended
from karum.notation.doubts import Doubt, doubts_in
from karum.notation.limits import refusal
from karum.notation.model_input import in_context, model_input, without_context
from karum.notation.numbers import NUMBER, fold_compounds
from karum.notation.rules import NO_RULES, Rules
from karum.notation.words import source_words
from karum.translation.breaks import is_unread, rebroken
from karum.translation.card import BUNDLED_MODEL, SEGMENTER
from karum.translation.checks import cautions, differences
from karum.translation.checks.findings import Finding, Kind
from karum.translation.checks.vocabulary import shipped_vocabulary
from karum.translation.confidence import CONFIDENCE, Confidence
from karum.translation.drafts import Draft, Sentence
from karum.translation.ensemble import Ensemble
from karum.translation.segmenting import Cutter, Segment
from karum.translation.selection import Candidate, best_candidate
from karum.translation.styles import STYLES, Leaning, Styles
from karum.translation.tokenizers import OwnTokenizer
from karum.translation.utilities import FIGURES, STYLE, Utility

DEFAULT_UTILITY = "chrf++ + 0.2*numbers + 0.1*names + 0.4*figures + 0.5*style"
NO_TRANSLATION = "the model gave no translation"
_SENTENCES_AT_ONCE = 2000
_LONG_SENTENCE = 16  # Words.
_MOST_HALVINGS = 4
_REPEATS = Finding(Kind.MODEL, "the model repeats itself here")
_STUTTER = re.compile(r"([^\W\d]{1,3})\1{3}")
_FORMULA_START = "=+-@ "
_NOTHING_TO_TRANSLATE = re.compile(f"(?:{GAP}|{NUMBER.pattern}|[ -])*+")


class _Request(NamedTuple):
    prompt: str
    leaning: Leaning  # Of the whole text. It is empty if no style is wanted.

    @property
    def source(self) -> str:
        return without_context(self.prompt)


@dataclass(frozen=True, slots=True)
class _Choice:
    text: str
    log_probability: float
    faults: tuple[Finding, ...] = ()
    others: tuple[str, ...] = ()

    def worst_faults(self, request: _Request) -> tuple[int, int]:
        """Those worth a second try, gravest first.

        The halves of a short sentence may pass the check of names or negations and yet make less sense than the whole.
        """
        kinds = [each.kind for each in self.faults]
        is_long = len(source_words(request.source)) > _LONG_SENTENCE
        return kinds.count(Kind.NUMBER) + kinds.count(Kind.MODEL), is_long * (
            kinds.count(Kind.NAME) + kinds.count(Kind.NEGATION)
        )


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
        fitted = ensemble.members[0].folder if CONFIDENCE in self.card["sha256"] else BUNDLED_MODEL
        self._confidence, self._vocabulary = Confidence.load(fitted), shipped_vocabulary()
        is_styled = STYLES in self.card["sha256"] and utility.weights.get(STYLE)
        self._styles = Styles.load(ensemble.members[0].folder) if is_styled else None

    @overload
    def translate(self, texts: str) -> str: ...  # type: ignore[overload-overlap]
    @overload
    def translate(self, texts: Iterable[str]) -> list[str]: ...
    def translate(self, texts: str | Iterable[str]) -> str | list[str]:
        """The English of one tablet or sentence, or of each of many."""
        if isinstance(texts, str):
            return self.draft(texts).translation
        return [draft.translation for draft in self.drafts(texts)]

    def draft(self, text: str, breaks: Sequence[int] | None = None) -> Draft:
        """The text sentence by sentence, with confidences and warnings.

        `breaks` has the index of each sentence's first word, among the words of the text's sentences' `normal`.
        """
        return next(self.drafts_of([self.segments(text, breaks)]))

    def segments(self, text: str, breaks: Sequence[int] | None = None) -> list[Segment]:
        if not isinstance(text, str):
            raise InputError(f"a text must be a string, not {text!r:.40}")
        if fault := refusal(text):
            raise InputError(fault)
        return list(self._cutter.segments(text) if breaks is None else rebroken(text, self._cutter, breaks))

    def drafts(self, texts: Iterable[str]) -> Iterator[Draft]:
        """A draft of each text, in order. A lone model reads a few thousand sentences ahead; an ensemble reads all."""
        return self.drafts_of(map(self.segments, [texts] if isinstance(texts, str) else texts))

    def drafts_of(self, texts: Iterable[Sequence[Segment]]) -> Iterator[Draft]:
        waiting: list[Sequence[Segment]] = []
        size = 0
        for segments in texts:
            waiting.append(segments)
            size += len(waiting[-1]) or 1
            if size >= _SENTENCES_AT_ONCE and self.streams:
                yield from self._draft_all(waiting)
                waiting, size = [], 0
        yield from self._draft_all(waiting)

    def _draft_all(self, texts: Sequence[Sequence[Segment]]) -> Iterator[Draft]:
        requests = [self._requests([each.source for each in text]) for text in texts]
        choices = self._choose([each for text in requests for each in text])
        for text, asked in zip(texts, requests, strict=True):
            doubts = doubts_in([(each.written, source_words(each.source)) for each in text])
            yield Draft(tuple(map(self._sentence, text, map(choices.__getitem__, asked), doubts)))

    def _requests(self, sources: list[str]) -> list[_Request]:
        leaning = self._styles.leaning(sources) if self._styles else ()
        if self._gives_context and len(sources) > 1:
            sources = list(map(in_context, ["", *sources], sources, [*sources[1:], ""]))
        return [_Request(prompt, leaning) for prompt in sources]

    def _choose(self, requests: Sequence[_Request], depth: int = 0) -> dict[_Request, _Choice]:
        """The best candidate for each request. If that fails the checks, a lone model tries again in halves."""
        choices = {
            request: _Choice(folded.lstrip("-"), 0.0)
            for request in requests
            if _NOTHING_TO_TRANSLATE.fullmatch(folded := fold_compounds(request.source))
        }
        wanted = [request for request in dict.fromkeys(requests) if request not in choices]
        askers: dict[str, list[_Request]] = {}
        for request in wanted:
            askers.setdefault(request.prompt, []).append(request)
        for pools in self._ensemble.pools(list(askers), self._shorten) if wanted else ():
            choices |= {
                request: self._best(request, pool) for prompt, pool in pools.items() for request in askers[prompt]
            }
        halves = {
            request: [_Request(" ".join(half), request.leaning) for half in self._segmenter.halve(words)]
            for request in wanted
            if depth < _MOST_HALVINGS and self._cutter.cuts_short and self.streams
            if any(choices[request].worst_faults(request))
            if len(words := source_words(request.source)) >= 4
        }
        if halves:
            parts = self._choose([half for both in halves.values() for half in both], depth + 1)
            for request, (first, second) in halves.items():
                joined, whole = self._joined(request.source, parts[first], parts[second]), choices[request]
                if joined.worst_faults(request) < whole.worst_faults(request):
                    choices[request] = replace(joined, others=(whole.text, *whole.others))
        return choices

    def _best(self, request: _Request, candidates: Sequence[Candidate]) -> _Choice:
        texts, source = [" ".join(each.text.split()).lstrip(_FORMULA_START) for each in candidates], request.source
        fits = self._styles.fits(texts, request.leaning) if self._styles else [1.0] * len(texts)
        pool = [replace(each, text=text, style=fit) for each, text, fit in zip(candidates, texts, fits, strict=True)]
        sound = [each for each in pool if each.finished and not _STUTTER.search(each.text)]
        best = best_candidate(sound, self._utility, source)
        stuck = [] if best else [_REPEATS]
        if not (best := best or best_candidate(pool, self._utility, source)):
            return _Choice(GAP, -math.inf, (Finding(Kind.MODEL, NO_TRANSLATION),))
        english = self._mended(request, best.text)
        faults = (*differences(source, english, self._vocabulary), *stuck)
        others = dict.fromkeys(each.text for each in sound if each.text not in ("", best.text, english))
        return _Choice(english, best.log_probability, faults, tuple(others))

    def _mended(self, request: _Request, english: str) -> str:
        """What the utility asks for, where no candidate had it."""
        if self._utility.weights.get(FIGURES):
            source = model_input(request.source)
            english = with_weight_mended(source, in_source_units(source, english))
        return self._styles.respelt(request.source, english, request.leaning) if self._styles else english

    def _joined(self, source: str, first: _Choice, second: _Choice) -> _Choice:
        text = f"{first.text} {second.text}"
        stuck = (each for each in first.faults + second.faults if each.kind == Kind.MODEL)
        faults = (*differences(source, text, self._vocabulary), *stuck)
        return _Choice(text, min(first.log_probability, second.log_probability), faults)

    def _sentence(self, segment: Segment, choice: _Choice, doubts: Mapping[int, Doubt]) -> Sentence:
        unread = [Finding(Kind.UNREAD, warning) for warning in segment.warnings]
        uncertain = cautions(segment.source, doubts, choice.text, self._vocabulary)
        findings = tuple(dict.fromkeys([*unread, *choice.faults, *uncertain]))
        likelihood = min(1.0, math.exp(choice.log_probability))
        sentence = Sentence(segment.written, choice.text, 0.0, findings, segment.source, choice.others, likelihood)
        if is_unread(segment) or any(each.kind == Kind.MODEL for each in findings):
            return sentence
        if _NOTHING_TO_TRANSLATE.fullmatch(fold_compounds(segment.source)):
            return replace(sentence, confidence=1.0)
        return replace(sentence, confidence=round(self._confidence.of(sentence), 3))
