"""Compare a translation's numbers and weights with its source's, by value."""

import re
from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass
from functools import lru_cache

from karum.notation.numbers import MINUS, NUMBER, fold_compounds, number_value

DROPPED = "the source has {}, and the draft does not"
INVENTED = "the draft has {}, and the source does not"
_GRAINS = {
    **dict.fromkeys(["GÚ", "talent"], 180 * 60 * 60),
    **dict.fromkeys(["ma-na", "mina"], 180 * 60),
    **dict.fromkeys(["GÍN", "shekel"], 180),
    **dict.fromkeys(["ŠE", "grain"], 1),
}
_ENGLISH_UNITS = {grains: unit for unit, grains in _GRAINS.items()}
UNITS = ("GÚ", "ma-na", "GÍN", "ŠE")
_COUNTING_WORDS = ["one", "two", "three", "four", "five", "six", "seven", "eight", "nine", "ten", "eleven", "twelve"]
_WORD_VALUES = {
    **{word: str(value) for value, word in enumerate(_COUNTING_WORDS, 1)},
    **dict.fromkeys(["a", "an", "per", "each", "every", "single", "first", "monthly"], "1"),
    **dict.fromkeys(["twice", "both", "second"], "2"),
    **{"third": "3", "thrice": "3", "fourth": "4", "fifth": "5", "tenth": "10", "tithe": "10"},
    **dict.fromkeys(["half", "half a", "one half", "a half"], "½"),
    **dict.fromkeys(["a third of a", "one third"], "⅓"),
}
_NUMBER_WORD = re.compile(rf"\b({'|'.join(sorted(_WORD_VALUES, key=len, reverse=True))})\b")
_SPELLED_WEIGHT = re.compile(rf"{_NUMBER_WORD.pattern}(?: single)?(?= (?:talent|mina|shekel)s?\b)")
_TERM = re.compile(f"({NUMBER.pattern})(?: ({'|'.join(_GRAINS)})s?\\b)?")
_MONTH = re.compile(r"month:? [0-9]+|\brel [0-9]+")  # And a year's place in the Revised Eponym List.
_ONE_MONTH = re.compile(r"ITU\.1\.KAM|ITU\.KAM 1 ")  # Before a month's name, it is only "month".
_EVERY_BIT = re.compile(r"KÙ\.BABBAR 1 (?:GÍN|ma-na)(?!\S)"), re.compile(r"\b(?:any|every|some|all|whatever)\b")
_AKKADIAN_NUMBERS = {
    2: r"ší-na|ší-ni-šu|ší-ta",
    3: r"ša-l[aá]-(?:áš|ša-at|ší-šu)|šál-ší-šu",
    4: r"[ae]r-b[éeì]-(?:e|et|šu)",
    5: r"ha-am-(?:ša-at|ší-šu)",
    10: r"eš[0-9]*-r[ia]-(?:šu|at)|e-šé-er",
}
_SHARES_UNIT = re.compile(f"({NUMBER.pattern})( or |-)$")  # As in `10 or 20 shekels`.
# A weight beside these is only a part of one, as in `ma-na LÁ 2 GÍN`, `me-et 20 ma-na` and `1,200 minas`.
_LEADS_IN = re.compile(
    r"(?<!\S)(?:LÁ|GÚ|ma-na|GÍN|ME|m[eì](?:-a)?(?:-[ae]t|-e|-tim)?|li-(?:im|m[eiì]))(?: [ùú])? $|[0-9](?:,| and )$"
)
_PLUS = (" ", " and ", ", ", " ù ", " ú ")


@dataclass(frozen=True, slots=True)
class _Term:
    written: str
    value: float
    unit: int  # In grains; 0 if the number is not a weight.
    sign: int
    span: tuple[int, int] = (0, 0)

    def agrees_with(self, other: "_Term") -> bool:
        same_unit = self.unit == other.unit or not (self.unit and other.unit)
        return same_unit and self.sign == other.sign and self.value == other.value


_Amount = tuple[_Term, ...]


def number_warnings(source: str, draft: str) -> list[str]:
    dropped, invented = number_differences(source, draft)
    return [*map(DROPPED.format, dropped), *map(INVENTED.format, invented)]


def number_differences(source: str, draft: str) -> tuple[list[str], list[str]]:
    """The numbers that the draft drops, and those it invents.

    `⅓ ma-na 2 GÍN` may become `22 shekels`, and `12 LÁ ¼`, `11 ¾`.
    """
    months = draft.lower().count("month")
    draft = _SPELLED_WEIGHT.sub(lambda match: _WORD_VALUES[match[1]], _MONTH.sub("", draft.lower()))
    source_amounts, draft_amounts = _amounts(source), _amounts(draft)
    if list(map(_total, source_amounts)) == list(map(_total, draft_amounts)):
        return [], []
    dropped = _unmatched_terms(source_amounts, draft_amounts)
    invented = _unmatched_terms(draft_amounts, source_amounts)
    dropped, invented = _without(dropped, invented), _without(invented, dropped)
    in_words = [_Term(word, _value(_WORD_VALUES[word]), 0, 1) for word in _NUMBER_WORD.findall(draft)]
    in_words += [_Term(word, 1, 0, 1) for word in _ONE_MONTH.findall(source)][:months]
    if _EVERY_BIT[0].search(source) and _EVERY_BIT[1].search(draft):
        dropped = _without(dropped, [_Term("", 1, 0, 1)])
    spelled = [
        _Term("", value, 0, 1)
        for value, word in _AKKADIAN_NUMBERS.items()
        if re.search(rf"(?<!\S)(?:{word})(?!\S)", source)
    ]
    invented = _without(invented, spelled)
    dropped = [term for term in dropped if term.unit] + _without([term for term in dropped if not term.unit], in_words)
    # Akkadian often leaves "one" unwritten before a noun, and "per mina" unsaid in a rate of interest.
    implied = {
        0,
        *(grains for unit, grains in _GRAINS.items() if unit in source or (unit == "mina" and ".TA" in source)),
        *[_GRAINS["talent"]] * ("-il5-t" in source),
    }
    invented = [term for term in invented if term.value != 1 or term.unit not in implied]
    return [term.written for term in dropped], [term.written for term in invented]


def in_source_units(source: str, draft: str) -> str:
    """With each weight that the draft has converted put back as the source has it, so that a reader can compare them.

    `22 shekels` becomes `⅓ mina 2 shekels` where the source has `⅓ ma-na 2 GÍN`. No value changes.
    """
    unmet = _weights(source)
    converted = [each for each in _weights(draft) if not _take(unmet, each, _figures)]
    for amount in reversed(converted):
        if original := _take(unmet, amount, _total):
            draft = _rewritten(draft, amount, original)
    return draft


def with_weight_mended(source: str, draft: str) -> str:
    """A model's arithmetic is poor. If just one weight is wrong, and the others show which, the source's is put in."""
    ours, theirs = _weights(source), _weights(draft)
    wrong = [(one, other) for one, other in zip(ours, theirs, strict=False) if _total(one) != _total(other)]
    if len(ours) != len(theirs) or len(wrong) != 1 or not all(number_differences(source, draft)):
        return draft
    ((original, amount),) = wrong
    is_repeated = _total(amount) in map(_total, ours)  # Then its clause probably is too.
    if is_repeated or not (_is_whole(source, original) and _is_whole(draft, amount)):
        return draft
    mended = _rewritten(draft, amount, original)
    return draft if any(number_differences(source, mended)) else mended


def _is_whole(text: str, amount: _Amount) -> bool:
    return not (_LEADS_IN.search(text, 0, amount[0].span[0]) or text.startswith(MINUS, amount[-1].span[1]))


def _weights(text: str) -> list[_Amount]:
    return [each for each in _amounts(text) if _total(each)[1]]


def _figures(amount: _Amount) -> list[tuple[float, int, int]]:
    return [(term.value, term.unit, term.sign) for term in amount]


def _take(amounts: list[_Amount], wanted: _Amount, key: Callable[[_Amount], object]) -> _Amount | None:
    """Remove the first that is like `wanted`."""
    return next((amounts.pop(index) for index, each in enumerate(amounts) if key(each) == key(wanted)), None)


def _rewritten(draft: str, amount: _Amount, original: _Amount) -> str:
    if not all(term.unit for term in original):  # `12 less ¼ shekel` would mislead.
        return draft
    before, after = draft[: amount[0].span[0]], draft[amount[-1].span[1] :]
    if (shared := _SHARES_UNIT.search(before)) and amount[0].unit:
        before = _in_english(before[: shared.end(1)], _value(shared[1]), amount[0].unit) + shared[2]
    return (
        before
        + " ".join(_in_english(each.written.rpartition(" ")[0], each.value, each.unit) for each in original)
        + after
    )


def _in_english(numeral: str, value: float, unit: int) -> str:
    return f"{numeral} {_ENGLISH_UNITS[unit]}{'s' * (value > 1)}"


def number_agreement(source: str, translation: str) -> float:
    """The share of both sides' numbers that find their equal; 1 if a side has none, since it may have them in words."""
    source = fold_compounds(source)
    counts = len(NUMBER.findall(source)), len(NUMBER.findall(_MONTH.sub("", translation.lower())))
    return max(0.0, 1 - len(number_warnings(source, translation)) / sum(counts)) if all(counts) else 1.0


@lru_cache(maxsize=4096)
def _value(numeral: str) -> float:
    return float(number_value(numeral))


@lru_cache(maxsize=256)
def _amounts(text: str) -> tuple[_Amount, ...]:
    """The text's numbers, grouped where they add up to one amount."""
    amounts: list[list[_Term]] = []
    end = 0
    for match in _TERM.finditer(text):
        link, unit = text[end : match.start()], _GRAINS.get(match[2], 0)
        minus = bool(amounts) and link in MINUS
        term = _Term("less " * minus + match[0], _value(match[1]), unit, -1 if minus else 1, match.span())
        if minus or (amounts and link in _PLUS and 0 < unit < amounts[-1][-1].unit):
            amounts[-1].append(term)
        else:
            amounts.append([term])
        end = match.end()
    return tuple(map(tuple, amounts))


def _total(amount: _Amount) -> tuple[float, bool]:
    """Its value, and whether that is a weight. In `12 LÁ ¼ GÍN` the unit serves both numbers."""
    shared = amount[-1].unit or amount[0].unit
    return round(sum(term.sign * term.value * (term.unit or shared or 1) for term in amount), 4), bool(shared)


def _unmatched_terms(amounts: tuple[_Amount, ...], others: tuple[_Amount, ...]) -> list[_Term]:
    available = Counter(map(_total, others))
    terms: list[_Term] = []
    for amount in amounts:
        available[total := _total(amount)] -= 1
        if available[total] < 0:
            terms += amount
    return terms


def _without(terms: list[_Term], others: list[_Term]) -> list[_Term]:
    """The terms that find no equal among the others."""
    others, left = list(others), []
    for term in terms:
        if equal := next(filter(term.agrees_with, others), None):
            others.remove(equal)
        else:
            left.append(term)
    return left
