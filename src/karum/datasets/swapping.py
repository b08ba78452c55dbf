"""Swap the names and numbers of a pair for others, so that a model learns to carry them over, not to recall them."""

import re
from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from random import Random
from typing import NamedTuple

from karum.datasets.dataset import Name
from karum.datasets.names import matched_names, word_counts
from karum.notation.names import SPELLING, WHOLE_NAME

_INTEGER = re.compile(r"(?<![\w/])(?<![0-9][.,])[0-9]+(?![\w/]|[.,][0-9])")


class NameRates(NamedTuple):
    """The chances that a name becomes another, gets another of its spellings, and gets a capital in the source."""

    swap: float
    spelling: float
    capital: float


@dataclass(frozen=True, slots=True)
class _Slots:
    names: dict[str, list[str]]  # Each reading's spellings in the source.
    numbers: list[str]


class Swapper:
    def __init__(self, pairs: Sequence[tuple[str, str]], lexicon: Sequence[Name]) -> None:
        words = word_counts(target for _, target in pairs)
        self._slots = {pair: _find_slots(*pair, words) for pair in pairs}
        # Translators and the lexicon spell names differently; the translators' way wins.
        readings: dict[str, Counter[str]] = defaultdict(Counter)
        for slots in self._slots.values():
            for reading, spellings in slots.names.items():
                for spelling in spellings:
                    readings[spelling][reading] += 1
        self._attested = [Name(spelling, counts.most_common(1)[0][0]) for spelling, counts in readings.items()]
        self._listed = [name for name in lexicon if name.spelling not in readings]
        self._spellings: dict[str, list[str]] = defaultdict(list)
        for name in (*self._attested, *lexicon):
            self._spellings[name.reading].append(name.spelling)
        self._listed_as = {name.spelling: name.reading for name in lexicon}

    def any_name(self, random: Random) -> Name | None:
        pools = [pool for pool in (self._attested, self._listed) if pool]
        return random.choice(random.choice(pools)) if pools else None

    def swap(self, source: str, target: str, rates: NameRates, number_rate: float, random: Random) -> tuple[str, str]:
        slots = self._slots[source, target]
        spellings, readings = {}, {}
        for reading, old_spellings in slots.names.items():
            if random.random() < rates.swap and (new := self.any_name(random)):
                readings[reading] = new.reading
                spellings.update(dict.fromkeys(old_spellings, new.spelling))
            elif rates.spelling and random.random() < rates.spelling:
                spellings.update({old: self._respelt(old, reading, random) for old in old_spellings})
            if rates.capital and random.random() < rates.capital:
                spellings.update({old: _capitalised(spellings.get(old, old)) for old in old_spellings})
        numbers = {number: _any_number(random) for number in slots.numbers if random.random() < number_rate}
        source = _replace(SPELLING, spellings, _replace(_INTEGER, numbers, source))
        return source, _replace(WHOLE_NAME, readings, _replace(_INTEGER, numbers, target))

    def _respelt(self, spelling: str, reading: str, random: Random) -> str:
        known = {*self._spellings[reading], *self._spellings[self._listed_as.get(spelling, reading)]}
        return random.choice(sorted(known - {spelling}) or [spelling])


def _capitalised(spelling: str) -> str:
    return spelling[0].upper() + spelling[1:]


def _replace(pattern: re.Pattern[str], table: dict[str, str], text: str) -> str:
    return pattern.sub(lambda match: table.get(match[0], match[0]), text) if table else text


def _any_number(random: Random) -> str:
    return str(random.randint(2, random.choices([20, 60, 99, 999, 9999], [30, 30, 15, 20, 5])[0]))


def _find_slots(source: str, target: str, words: Counter[str]) -> _Slots:
    """Names and numbers that stand equally often on both sides. 1 is left alone: English has a singular."""
    in_source, in_target = Counter(_INTEGER.findall(source)), Counter(_INTEGER.findall(target))
    numbers = [number for number, count in in_source.items() if number != "1" and in_target[number] == count]
    return _Slots(matched_names(source, target, words), numbers)
