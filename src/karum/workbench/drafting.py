"""Drafts in which the user's saved translations stand for the machine's."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import accumulate
from threading import Lock

from karum.corpus.corrections import Correction, sentence_key
from karum.corpus.store import Corpus
from karum.formats.records import Author, id_from_text
from karum.formats.texts import Text
from karum.notation import normalize_target
from karum.notation.model_input import model_input
from karum.notation.words import source_words
from karum.translation.breaks import LONGEST_SENTENCE
from karum.translation.checks import differences
from karum.translation.checks.findings import DIFFERENCES, Kind
from karum.translation.checks.vocabulary import shipped_vocabulary
from karum.translation.drafter import Drafter
from karum.translation.drafts import Draft, Sentence
from karum.translation.segmenting import Segment
from karum.workbench.library import Library

Breaks = Sequence[int] | None
_TELLING = 5  # Words. A shorter sentence that was saved from another text may be a mere part of one here.
_REMEMBERED = 1000  # Texts.


@dataclass(frozen=True, slots=True)
class Worked:
    """`histories` has the corrections of each sentence, the newest first."""

    text: Text
    digest: str
    draft: Draft
    histories: list[list[Correction]]


def starts_of(sources: Sequence[str]) -> list[int]:
    """The index of each sentence's first word."""
    return list(accumulate((len(source_words(each)) for each in sources), initial=0))[:-1]


class Drafting:
    """A text is decoded once, however often it is corrected or exported."""

    def __init__(self, drafter: Drafter) -> None:
        self._drafter, self._lock = drafter, Lock()
        self._remembered: dict[tuple[Segment, ...], Draft] = {}

    def work(
        self, texts: Sequence[Text], breaks: Sequence[Breaks], store: Corpus | None, library: Library
    ) -> list[Worked]:
        cut = [self._segments(text.content, own, store) for text, own in zip(texts, breaks, strict=True)]
        drafts = self._drafts(cut)
        keys = {each.normal: sentence_key(each.normal) for draft in drafts for each in draft.sentences}
        saved: Mapping[str, list[Correction]] = {} if store is None else store.corrections.histories(keys.values())
        worked = []
        for text, segments, draft in zip(texts, cut, drafts, strict=True):
            histories = [saved.get(keys[each.normal], []) for each in draft.sentences]
            sentences = (_as_corrected(*each, library) for each in zip(draft.sentences, histories, strict=True))
            worked.append(Worked(text, id_from_text(" ".join(_words(segments))), Draft(tuple(sentences)), histories))
        return worked

    def _segments(self, text: str, breaks: Breaks, store: Corpus | None) -> tuple[Segment, ...]:
        segments = self._drafter.segments(text, breaks)
        if breaks is None and store is not None:
            words, usual = _words(segments), starts_of([each.source for each in segments])
            saved = store.corrections.histories(each.source for each in store.corrections.current(" ".join(words)))
            if (wanted := _around_saved(words, usual, saved)) != usual:
                segments = self._drafter.segments(text, wanted)
        return tuple(segments)

    def _drafts(self, texts: Sequence[tuple[Segment, ...]]) -> list[Draft]:
        with self._lock:
            found = {each: self._remembered[each] for each in texts if each in self._remembered}
        missing = [each for each in dict.fromkeys(texts) if each not in found]
        found |= zip(missing, self._drafter.drafts_of(missing), strict=True)
        with self._lock:
            for each, draft in found.items():
                self._remembered.pop(each, None)
                self._remembered[each] = draft
            for each in list(self._remembered)[:-_REMEMBERED]:
                del self._remembered[each]
        return [found[each] for each in texts]


def _words(segments: Sequence[Segment]) -> list[str]:
    return [model_input(word) for each in segments for word in source_words(each.source)]


def place_in(digest: str, start: int) -> str:
    """Where a sentence stood when it was corrected."""
    return f"{digest} {start}"


def _around_saved(words: list[str], usual: Sequence[int], histories: Mapping[str, Sequence[Correction]]) -> list[int]:
    """Breaks that make each saved sentence one again, since the user may have moved the segmenter's.

    Those that were saved at that very place come first, and then the newest.
    """
    digest, starts, taken = id_from_text(" ".join(words)), set(usual), set[int]()
    places, claims = defaultdict(list), []
    for index, word in enumerate(words):
        places[word].append(index)
    for source, history in histories.items():
        wanted, kept = source_words(source), [each for each in history if not each.undone]
        saved = {each.text: each.id for each in reversed(kept)}
        for start in places[wanted[0]] if kept and len(wanted) <= LONGEST_SENTENCE else ():
            here = saved.get(place_in(digest, start), 0)
            if (here or len(wanted) >= _TELLING) and words[start : start + len(wanted)] == wanted:
                claims.append((-here, -kept[0].id, start, start + len(wanted)))
    for *_, start, end in sorted(claims):
        if taken.isdisjoint(span := range(start, end)):
            starts.difference_update(span)
            starts.update([start, end])
            taken.update(span)
    return sorted(starts - {len(words)})


def current_of(history: Sequence[Correction]) -> Correction | None:
    return next((each for each in history if not each.undone), None)


def _as_corrected(sentence: Sentence, history: Sequence[Correction], library: Library) -> Sentence:
    """The user's words are checked as the machine's are. A spelling that the user's corpus has is not unknown."""
    findings = [each for each in sentence.findings if not (each.kind == Kind.SPELLING and library.knows(each.source))]
    if not ((saved := current_of(history)) and saved.translation):
        return replace(sentence, findings=tuple(findings))
    findings = [
        *differences(sentence.normal, normalize_target(saved.translation), shipped_vocabulary()),
        *(each for each in findings if each.kind not in (*DIFFERENCES, Kind.MODEL)),
    ]
    others = tuple(each for each in (sentence.translation, *sentence.others) if each != saved.translation)
    return replace(sentence, translation=saved.translation, findings=tuple(findings), others=others, author=Author.USER)
