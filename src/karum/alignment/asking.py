"""The breaker and the fixer: an LLM pairs sentences with words by their numbers alone, and so can change neither."""

import hashlib
import json
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from functools import partial

from karum.alignment.linking import MISMATCHES, given_links, is_too_long
from karum.alignment.tasks import Link, Method, Task
from karum.alignment.word_model import WordModel
from karum.corpus.store import Ranges
from karum.corpus.tablets import Reading
from karum.corpus.words import Word, glossary_of
from karum.formats.records import Author
from karum.llm.questions import BadReply, Question, Shape

_LONGEST_JOIN = 80  # Words.
_LEAST_PAIRED = 0.7  # Of the words that the aligner pairs.
_CHARACTERS_PER_PAIR = 50


class _Pair(Shape):
    sentences: list[int]
    words: list[int]


class _Pairs(Shape):
    pairs: list[_Pair]


def is_open_to_llm(reading: Reading, task: Task, links: Sequence[Link]) -> bool:
    """Whether there is a boundary to find in a person's translation."""
    has_boundary = len(task.targets) > 1 or len(links) > 1
    sought = task.method in (Method.LINES, Method.SEARCH, Method.ANCHORS) and bool(task.words and task.targets)
    return sought and has_boundary and reading.edition.author != Author.MACHINE and not is_too_long(task)


def digest_of(task: Task) -> str:
    return hashlib.sha256(json.dumps([task.method, task.words, task.targets]).encode()).hexdigest()


def question_about(task: Task, links: Sequence[Link], words: Sequence[Word], model: WordModel) -> Question[Ranges]:
    """`links` are the aligner's, which the model does not see."""
    lines = {word.line: number for number, word in reversed(list(enumerate(words, 1))) if word.line}
    optional: Mapping[str, Mapping[str, object] | Mapping[int, object]] = {
        "hints": {number: anchor.start + 1 for number, anchor in enumerate(task.anchors, 1) if anchor},
        "lines": dict(reversed(lines.items())),
        "parses": {number: word.analysis for number, word in enumerate(words, 1) if word.analysis},
        "glossary": glossary_of(words),
    }
    facts = {
        "may_join": task.method != Method.LINES,
        "sentences": dict(enumerate(task.targets, 1)),
        "words": dict(enumerate(task.words, 1)),
        **{name: value for name, value in optional.items() if value},
    }
    prompt = "fix" if task.method == Method.ANCHORS else "break"
    return Question(
        prompt, facts, _Pairs, partial(_checked, task, links, model), _CHARACTERS_PER_PAIR * len(task.targets)
    )


def _checked(task: Task, own: Sequence[Link], model: WordModel, reply: _Pairs) -> Ranges:
    sentences = _lengths("sentence", [each.sentences for each in reply.pairs], len(task.targets))
    words = _lengths("word", [each.words for each in reply.pairs], len(task.words))
    ranges = [list(each) for each in zip(sentences, words, strict=True) if any(each)]
    links, known = links_from(ranges, task, own, model), {(each.sentences, each.words) for each in own}
    for link in (each for each in links if (each.sentences, each.words) not in known and each.sentences and each.words):
        which = f"sentence {link.sentences.start + 1} with words {link.words.start + 1} to {link.words.stop}"
        if len(link.sentences) > 1 and (task.method == Method.LINES or len(link.words) > _LONGEST_JOIN):
            raise BadReply(f"sentences joined: give sentence {link.sentences.start + 1} a pair of its own")
        if link.rejection in MISMATCHES:
            raise BadReply(f"{link.rejection}: {which}")
    paired, expected = (sum(len(each.words) for each in side if not each.rejection) for side in (links, own))
    if paired < max(1, _LEAST_PAIRED * expected):
        raise BadReply(f"too little paired: only {paired} of {len(task.words)} words have a sentence")
    return ranges


def _lengths(unit: str, ranges: Sequence[Sequence[int]], count: int) -> list[int]:
    """Of ranges that must be in order and cover all from 1 to `count`."""
    lengths, done = [], 0
    for number, ends in enumerate(ranges, 1):
        if ends and (len(ends) != 2 or not 1 <= ends[0] <= ends[1] <= count):
            raise BadReply(
                f"not a range: the {unit}s of pair {number} must be [first, last] within 1 to {count}, or []"
            )
        if ends and ends[0] != done + 1:
            raise BadReply(f"ranges out of order: pair {number} must begin with {unit} {done + 1}, not {ends[0]}")
        lengths.append(ends[1] - done if ends else 0)
        done += lengths[-1]
    if done < count:
        raise BadReply(f"the tablet is not covered: {unit}s {done + 1} to {count} are in no pair")
    return lengths


def links_from(ranges: Ranges, task: Task, own: Sequence[Link], model: WordModel) -> list[Link]:
    """A pair's confidence is ½, and more as far as the aligner is sure of the same one."""
    sure = {(each.sentences, each.words): each.confidence for each in own}
    return [
        replace(each, confidence=(1 + sure.get((each.sentences, each.words), 0)) / 2, by_llm=True)
        if each.sentences and each.words
        else replace(each, by_llm=True)
        for each in given_links(task, model, _spans(ranges))
    ]


def _spans(ranges: Ranges) -> Iterator[tuple[range, range]]:
    sentence = word = 0
    for sentences, words in ranges:
        yield range(sentence, sentence + sentences), range(word, word + words)
        sentence, word = sentence + sentences, word + words
