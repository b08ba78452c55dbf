"""Link one task's sentences with its words. What has no counterpart is left alone, never given a wrong one."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from itertools import pairwise

import numpy as np

from karum.alignment.bitext import Bitext
from karum.alignment.counts import NO_COUNTS, Counts
from karum.alignment.search import Costs, Placement, place_sentences
from karum.alignment.segmenter import Segmenter
from karum.alignment.sentences import breaks_off, is_finished, is_remark
from karum.alignment.tasks import Link, Method, Task
from karum.alignment.word_model import WordModel
from karum.corpus.tablets import NO_SOURCE, UNTRANSLATED
from karum.notation import GAP
from karum.notation.words import length_ratio

_UNPLACED, _REMARK = "no words fit this sentence", "an editor's remark, not a translation"
_UNEXPLAINED = "no sentence fits these words"
_SOURCE_CUT, _TRANSLATION_CUT = "source cut short", "translation cut short"
_LENGTHS_DIFFER, _WORDS_DIFFER = MISMATCHES = "the lengths differ too much", "the words do not match"
_ANCHOR_BONUS = 10.0
_PAIR_BONUS = 6.0
_SEGMENTER_WEIGHT = 1.8
_SURE_BOUNDARY = 0.6
_LONGEST_MERGE = 40  # Words.
_LONGEST_UNTRANSLATED = 30
_LARGEST_SEARCH = 500_000  # Words times sentences.
_LARGEST_TABLE = 10_000_000  # Source words times target words.
_COSTS = Costs(run_of_words=6.0, last_words=1.0)
_ANCHORED_COSTS = Costs(run_of_words=3.0, last_words=0.0)  # The Sentences file lacks many sentences.


@dataclass(frozen=True, slots=True)
class Linking:
    """The links, and what the accepted ones teach."""

    links: list[Link]
    counts: Counts = NO_COUNTS


def link(task: Task, model: WordModel, segmenter: Segmenter | None) -> Linking:
    words, sentences = range(len(task.words)), range(len(task.targets))
    if task.method == Method.SEGMENTER and segmenter and words:
        cuts = segmenter.cuts(task.words, 0.0, _LONGEST_UNTRANSLATED)
        return Linking([Link(sentences, range(*span), rejection=UNTRANSLATED) for span in pairwise(cuts)])
    if not words or not sentences:
        return Linking([Link(sentences, words, rejection=NO_SOURCE if sentences else UNTRANSLATED)])
    if task.method == Method.GIVEN and not task.old_assyrian:  # The statistics say nothing of other periods.
        return Linking([Link(sentences, words, 1.0)])
    if is_too_long(task):
        return Linking([Link(sentences, words, rejection="too long to align; give it a row for each sentence")])
    bitext = Bitext(task.words, task.targets, model)
    if task.method == Method.GIVEN:
        links = [Link(sentences, words, 1.0, bitext.fit(sentences, words), _row_rejection(task))]
    else:
        links = _unless_another_text(list(_links(task, bitext, _place(task, bitext, segmenter))))
    sound = [(each.sentences, each.words) for each in links if not each.rejection]
    return Linking(links, bitext.counts(sound) if task.old_assyrian else NO_COUNTS)


def is_too_long(task: Task) -> bool:
    words, target_words = len(task.words), sum(target.count(" ") + 1 for target in task.targets)
    return words * len(task.targets) > _LARGEST_SEARCH or words * target_words > _LARGEST_TABLE


def given_links(task: Task, model: WordModel, spans: Iterable[tuple[range, range]]) -> Iterator[Link]:
    """Sentences and words that were paired elsewhere, judged as the aligner's own are."""
    bitext = Bitext(task.words, task.targets, model)
    for sentences, words in spans:
        if sentences and words:
            fit = bitext.fit(sentences, words)
            yield Link(sentences, words, fit=fit, rejection=_rejection(task, sentences, words, fit))
        else:
            yield Link(sentences, words, rejection=_UNEXPLAINED if words else _UNPLACED)


def _place(task: Task, bitext: Bitext, segmenter: Segmenter | None) -> list[Placement]:
    breaks = np.zeros(len(task.words), dtype=np.float32)
    breaks[1:] = _SEGMENTER_WEIGHT * (segmenter.log_odds(task.words) if segmenter else -2)
    spans = [span + _PAIR_BONUS for span in bitext.span_scores()]
    for span, anchor in zip(spans, task.anchors, strict=False):
        span[anchor.start : anchor.stop] += _ANCHOR_BONUS
    return place_sentences(spans, breaks, _ANCHORED_COSTS if task.anchors else _COSTS)


def _links(task: Task, bitext: Bitext, placements: list[Placement]) -> Iterator[Link]:
    position, first, count = 0, 0, len(task.words)
    for index, placed in enumerate(placements):
        following = placements[index + 1 : index + 2]
        if following and task.method == Method.SEARCH and _merges(placements[first], placed, following[0]):
            continue
        sentences, words = range(first, index + 1), range(placements[first].words.start, placed.words.stop)
        if words.start > position:
            yield Link(range(first, first), range(position, words.start), rejection=_UNEXPLAINED)
        if words:
            confidence, fit = placements[first].sure_of_start * placed.sure_of_end, bitext.fit(sentences, words)
            yield Link(sentences, words, confidence, fit, _rejection(task, sentences, words, fit))
        else:
            yield Link(sentences, words, rejection=_SOURCE_CUT if position == count else _UNPLACED)
        position, first = words.stop, index + 1
    if position < count:
        yield Link(range(first, first), range(position, count), rejection=_TRANSLATION_CUT)


def _merges(first: Placement, last: Placement, following: Placement) -> bool:
    """A break that is karum's own guess is dropped when it is doubtful: one right pair beats two wrong ones."""
    return (
        last.sure_of_end < _SURE_BOUNDARY
        and bool(last.words and following.words)
        and last.words.stop == following.words.start
        and following.words.stop - first.words.start <= _LONGEST_MERGE
    )


def _unless_another_text(links: list[Link]) -> list[Link]:
    """Where most of a translation fits nothing, the little that does fits by chance."""
    unplaced = sum(each.rejection in (_UNPLACED, _SOURCE_CUT) for each in links)
    paired = [each for each in links if not each.rejection]
    if unplaced < max(4, 2 * len(paired)) or all((each.fit or 0) > 2 for each in paired):
        return links
    return [
        replace(each, rejection=each.rejection or "most of the translation does not fit the tablet") for each in links
    ]


def _row_rejection(task: Task) -> str:
    """The editor's own pair stands, unless it plainly breaks off. A line of ATF may end anywhere."""
    (target,), source = task.targets, " ".join(task.words)
    if is_remark(target):
        return _REMARK
    unfinished = (
        task.punctuated and not is_finished(target) and len(task.words) > 4 and length_ratio(source, target) < 0.8
    )
    return _TRANSLATION_CUT * (not task.place and (breaks_off(target) or unfinished))


def _rejection(task: Task, sentences: range, words: range, fit: float) -> str:
    """What can't be a pair under any recipe."""
    source = " ".join(task.words[words.start : words.stop])
    target = " ".join(task.targets[sentences.start : sentences.stop])
    excess = length_ratio(source, target)
    words_left, sentences_left = words.stop < len(task.words), sentences.stop < len(task.targets)
    if not any(map(str.isalnum, target.replace(GAP, ""))) and source != GAP:
        return "the translation is only a gap"
    if is_remark(target):
        return _REMARK
    if breaks_off(target) and (task.method != Method.LINES or not sentences_left):
        return _TRANSLATION_CUT
    if sentences_left and not words_left and excess > 1.35:
        return _SOURCE_CUT
    if words_left and not sentences_left and not is_finished(target) and (task.method == Method.SEARCH or excess < 0.6):
        return _TRANSLATION_CUT
    if not 0.4 < excess < 2.5:
        return _LENGTHS_DIFFER
    return _WORDS_DIFFER if fit < -0.3 - 3 / (len(words) + target.count(" ") + 1) else ""
