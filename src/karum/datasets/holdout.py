"""Find what in a corpus overlaps a test file."""

import logging
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence, Set
from dataclasses import dataclass, field, replace

from karum.corpus.links import names_of
from karum.corpus.overlap import FORMULA, overlaps, shared_words, sketch
from karum.datasets.dataset import Example
from karum.errors import InputError
from karum.formats.atf import Atf, is_atf
from karum.formats.files import StrPath, display_name, split_lines
from karum.formats.records import CATALOGUES
from karum.formats.tables import Table, read_table_or_text
from karum.notation import normalize_source, normalize_target
from karum.notation.labels import Citation
from karum.notation.limits import refusal

log = logging.getLogger(__name__)
_OVERLAPS_TEST = "it overlaps a test file"
# In runs of three words.
_TELLING, _BEYOND_DOUBT = 4, 15
_FAMILIES_OF_A_FORMULA = 4
_TELLING_TRANSLATION = 8  # Words.


@dataclass
class TestTexts:
    """What test files hold. `ids` has each id's sketch; `sketches` has a tablet's sentences alone and together."""

    ids: dict[str, str] = field(default_factory=dict)
    names: set[Citation] = field(default_factory=set)
    sketches: set[str] = field(default_factory=set)
    translations: set[str] = field(default_factory=set)

    def name(self, text_id: str, text: str) -> bool:
        """Whether they name the tablet with this sketch. An id such as 1 counts only if the words agree."""
        if text_id not in self.ids or any(scheme.fullmatch(text_id) for scheme in CATALOGUES):
            return text_id in self.ids
        theirs = self.ids[text_id]
        return shared_words(theirs, text) >= 0.6 * min(len(theirs.split()), len(text.split())) > 0


def read_test_texts(paths: Iterable[StrPath], encoding: str) -> TestTexts:
    tests = TestTexts()
    for path in paths:
        tablets: dict[tuple[str, str], list[str]] = defaultdict(list)
        for line, block, text_id, label, source, translation in _rows(path, encoding):
            if fault := refusal(source) or refusal(translation):
                raise InputError(f"{display_name(path)}, line {line}: {fault}")
            tablets[text_id, "" if text_id else label or str(block)].append(sketch(normalize_source(source)))
            tests.names.update(name.family for name in names_of(text_id, label, ()))
            if len(translation.split()) >= _TELLING_TRANSLATION:
                tests.translations.add(normalize_target(translation))
        if not any(map(any, tablets.values())):
            raise InputError(f"{display_name(path)} holds no transliteration to keep out")
        for (text_id, _), parts in tablets.items():
            tests.ids[text_id] = " ".join(filter(None, parts))
            tests.sketches.update(filter(None, [*parts, tests.ids[text_id]]))
    return tests


def _rows(path: StrPath, encoding: str) -> Iterator[tuple[int, int, str, str, str, str]]:
    content = read_table_or_text(path, ["transliteration"], encoding)
    if isinstance(content, Table):
        for row in content.sound_rows():
            names = row.get("text_id", "oare_id", "id"), row.get("label")
            yield row.line, row.line, *names, row.get("transliteration"), row.get("translation")
    elif is_atf(path, content):
        yield from ((each.row, each.row, each.id, each.label, each.text, "") for each in Atf(content).entries)
    else:
        block = 0
        for line, text in enumerate(split_lines(content), 1):
            block += not text.strip()
            yield line, block, "", "", text, ""


def without_tests(examples: Sequence[Example], tests: TestTexts, named: Set[str], formulas: bool) -> list[Example]:
    """Reject what overlaps the tests, and the `named` families. Their text goes too, so that no file will hold it.

    With `formulas`, so does a test sentence wherever else it recurs.
    """
    sketches = [sketch(each.transliteration) for each in examples]
    tablets: dict[tuple[str, str], list[str]] = defaultdict(list)
    for example, text in zip(examples, sketches, strict=True):
        tablets[example.family, example.text_id] += filter(None, [text])
    texts = [(family, text_id, " ".join(parts)) for (family, text_id), parts in tablets.items()]
    families = named | _overlapping_families(tests, texts)
    alone = _overlapping_examples(tests, examples, sketches) if formulas else set()
    kept, breaks, lost = [], 0, 0
    for index, example in enumerate(examples):
        if example.family in families or index in alone:
            breaks, lost = breaks + 1, lost + (not example.rejection)
            example = replace(example, transliteration="", translation="", rejection=_OVERLAPS_TEST, quality=None)
        kept.append(replace(example, run=example.run + breaks))
    log.info("Kept out %d pairs that overlap a test file; %d tablets or families went whole.", lost, len(families))
    return kept


def _overlapping_families(tests: TestTexts, texts: Sequence[tuple[str, str, str]]) -> set[str]:
    """A test sentence that many families have is a formula, and marks none."""
    families = {family for family, text_id, text in texts if text in tests.sketches or tests.name(text_id, text)}
    holders: dict[int, set[str]] = defaultdict(set)
    for found in overlaps(sorted(tests.sketches), [text for _, _, text in texts], _TELLING, 0.3, FORMULA):
        family = texts[found.second][0]
        if found.shared_runs >= _BEYOND_DOUBT:
            families.add(family)
        elif found.shared_runs >= 0.6 * min(found.runs):
            holders[found.first].add(family)
    return families.union(*(each for each in holders.values() if len(each) < _FAMILIES_OF_A_FORMULA))


def _overlapping_examples(tests: TestTexts, examples: Sequence[Example], sketches: Sequence[str]) -> set[int]:
    """The indices of those that are or hold a test sentence, or would complete one when joined to the one before."""

    def holding(texts: Sequence[str], share: float) -> set[int]:
        found = overlaps(sorted(tests.sketches), texts, 2, share, None)
        nearly = {each.second for each in found if each.shared_runs >= share * each.runs[0]}
        return nearly | {index for index, text in enumerate(texts) if text in tests.sketches}

    alone = holding(sketches, 0.8) | {
        index for index, each in enumerate(examples) if each.translation in tests.translations
    }
    joined = [
        f"{sketches[index - 1]} {text}".strip()
        * (index > 0 and examples[index - 1].run == examples[index].run and index - 1 not in alone)
        for index, text in enumerate(sketches)
    ]
    return alone | holding(joined, 1)
