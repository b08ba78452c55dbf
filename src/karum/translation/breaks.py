"""Cut a text where the user says, in place of the segmenter's breaks."""

from collections.abc import Iterator, Sequence
from itertools import groupby, pairwise

from karum.errors import InputError
from karum.notation import GAP
from karum.notation.words import source_words, written_spans
from karum.translation.segmenting import Cutter, Segment

LONGEST_SENTENCE = 100  # Words.


def is_unread(segment: Segment) -> bool:
    return segment.source == GAP and bool(segment.warnings)


def rebroken(text: str, cutter: Cutter, breaks: Sequence[int]) -> Iterator[Segment]:
    """`breaks` has the index of each sentence's first word. A heading or a remark is one word, and stays apart."""
    lines = "\n".join(line for line in text.splitlines() if line.strip())
    first = position = 0
    for unread, group in groupby(cutter.segments(lines), is_unread):
        run, start = list(group), position
        for segment in run:
            position = max(position, lines.find(segment.written, position)) + len(segment.written)
        words = [word for each in run for word in source_words(each.source)]
        cuts = [0, *sorted({each - first for each in breaks if 0 < each - first < len(words)}), len(words)]
        first += len(words)
        if unread:
            yield from run
            continue
        if max(end - begin for begin, end in pairwise(cuts)) > LONGEST_SENTENCE:
            raise InputError(f"a sentence can have at most {LONGEST_SENTENCE} words")
        known = {warning for each in run for warning in each.warnings}
        for written, (begin, end) in zip(
            written_spans(lines[start:position], words, cuts), pairwise(cuts), strict=True
        ):
            own = (warning for each in cutter.segments(written) for warning in each.warnings) if known else ()
            yield Segment(written, " ".join(words[begin:end]), tuple(filter(known.__contains__, own)))
