"""Restore what OCR got wrong in a transliteration, where one spelling that the corpus attests clearly fits."""

import re
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable
from dataclasses import dataclass, field
from functools import cached_property

from karum.mining.pages import MARK, Word
from karum.notation.characters import SUBSCRIPT_DIGITS, strip_accents

DOUBTFUL = 0.8  # The recogniser's sureness below which a word is looked up.
_CLEAR = 0.9  # The share of all fitting occurrences that one spelling must have.
_OFTEN = 5  # The occurrences that a spelling needs to overrule one that could be right.
_EDITORS_MARKS = frozenset("[]⸢⸣⌈⌉˹˺<>‹›«»!?*#()")
_SAME_LETTERS = str.maketrans(f"ḫḪ{SUBSCRIPT_DIGITS}", "hH0123456789")
_REAL_LETTERS = frozenset("šṣṭŠṢṬáàéèíìúùÁÀÉÈÍÌÚÙ")
_WHOLE_WORD = re.compile(r"(?<!\S)(?<!-\n)\S+")  # The rest of a word from the line before is not a spelling.
_SIGNS = re.compile(
    r"(?:\{[^\W\d]+\})?[^\W\d]{1,6}[0-9]{0,2}(?:[-.](?:\{[^\W\d]+\})?[^\W\d]{1,6}[0-9]{0,2})*(?:\{\w+\})?"
)


@dataclass(slots=True)
class Review:
    """What became of a tablet's doubtful words."""

    restored: list[tuple[str, str]] = field(default_factory=list)
    flagged: list[str] = field(default_factory=list)


class Speller:
    def __init__(self, texts: Callable[[], Iterable[str]] = tuple) -> None:
        """`texts` gives sound transliterations. It is called only if a word is in doubt."""
        self._texts = texts

    @cached_property
    def _attested(self) -> dict[str, Counter[str]]:
        """By their letters without diacritics."""
        spellings: dict[str, Counter[str]] = defaultdict(Counter)
        for word, count in Counter(word for text in self._texts() for word in text.split()).items():
            if _SIGNS.fullmatch(bare := _bare(word)):
                spellings[_skeleton(bare)][bare] += count
        return dict(spellings)

    def reviewed(self, word: Word, is_foreign: bool, review: Review) -> Word:
        """`is_foreign` says that another program read it, and gave no sureness."""
        if word.style & MARK or not (is_foreign or word.sureness < DOUBTFUL):
            return word
        return word._replace(text=self._spelling(word.text, is_foreign, review))

    def restored(self, transliteration: str) -> str:
        """Lines that another program read, with the diacritics that it lost."""
        return _WHOLE_WORD.sub(lambda word: self._spelling(word[0], True, Review()), transliteration)

    def _spelling(self, word: str, is_foreign: bool, review: Review) -> str:
        bare = _bare(word)
        # A lone syllable in small letters could be prose, or any of several words.
        if not _SIGNS.fullmatch(bare) or (bare.isalpha() and not (bare.isupper() and len(bare) > 1)):
            review.flagged += [word] * (not is_foreign and any(map(str.isalnum, bare)))
            return word
        alike = self._attested.get(_skeleton(bare), Counter())
        fitting = Counter({each: count for each, count in alike.items() if _fits(bare, each, is_foreign)})
        best, count = fitting.most_common(1)[0] if fitting else ("", 0)
        if bare in fitting:
            is_settled = fitting[bare] / fitting.total() > (0.5 if is_foreign else _CLEAR)
            review.flagged += [word] * (not is_settled)
        elif best and count >= _CLEAR * fitting.total() and (count >= _OFTEN or _is_stripped(bare, is_foreign)):
            review.restored.append((word, respelt := _respelt(word, best)))
            return respelt
        elif not is_foreign or alike or (self._attested and _is_stripped(bare, is_foreign)):
            review.flagged.append(word)
        return word


def _bare(text: str) -> str:
    return "".join([each for each in text.translate(_SAME_LETTERS) if each not in _EDITORS_MARKS])


def _skeleton(bare: str) -> str:
    return strip_accents(bare.replace("ı", "i"))


def _is_stripped(bare: str, is_foreign: bool) -> bool:
    return is_foreign and _REAL_LETTERS.isdisjoint(bare)


def _fits(read: str, attested: str, is_foreign: bool) -> bool:
    """Other programs lose diacritics or give ones that Akkadian lacks; one that it has was seen on the page."""
    return not is_foreign or all(
        own == other or own not in _REAL_LETTERS for own, other in zip(read, attested, strict=True)
    )


def _respelt(text: str, spelling: str) -> str:
    """The editor's marks, ḫ and lowered indices stay as they were printed."""
    letters = iter(spelling)
    return "".join(
        each if each in _EDITORS_MARKS or (letter := next(letters)) == each.translate(_SAME_LETTERS) else letter
        for each in text
    )
