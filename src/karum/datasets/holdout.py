"""Find what in a corpus overlaps a test file."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field

from karum.corpus.identity import CDLI_ID, FORMULA, OARE_ID, names_of
from karum.corpus.overlap import overlaps, sketch
from karum.datasets.dataset import Example
from karum.errors import InputError
from karum.formats.atf import Atf, is_atf
from karum.formats.files import StrPath, display_name, split_lines
from karum.formats.tables import Table, read_table_or_text
from karum.notation import normalize_source, normalize_target
from karum.notation.labels import Citation
from karum.notation.limits import refusal

# In runs of three words.
_TELLING, _BEYOND_DOUBT = 4, 15
_FAMILIES_OF_A_FORMULA = 4
_TELLING_TRANSLATION = 8  # Words.


@dataclass
class TestTexts:
    """The ids, names, sketches and translations in test files. A tablet's sentences count alone and together."""

    ids: set[str] = field(default_factory=set)
    names: set[Citation] = field(default_factory=set)
    sketches: set[str] = field(default_factory=set)
    translations: set[str] = field(default_factory=set)


def read_test_texts(paths: Iterable[StrPath], encoding: str) -> TestTexts:
    tests = TestTexts()
    for path in paths:
        tablets: dict[str, list[str]] = defaultdict(list)
        for line, tablet, text_id, label, source, translation in _rows(path, encoding):
            if fault := refusal(source) or refusal(translation):
                raise InputError(f"{display_name(path)}, line {line}: {fault}")
            tablets[tablet].append(sketch(normalize_source(source)))
            tests.ids.add(text_id)
            tests.names.update(name.family for name in names_of(text_id, label, ()))
            if len(translation.split()) >= _TELLING_TRANSLATION:
                tests.translations.add(normalize_target(translation))
        if not any(map(any, tablets.values())):
            raise InputError(f"{display_name(path)} holds no transliteration to keep out")
        tests.sketches.update(
            text for parts in tablets.values() for text in (*parts, " ".join(filter(None, parts))) if text
        )
    return tests


def _rows(path: StrPath, encoding: str) -> Iterator[tuple[int, str, str, str, str, str]]:
    content = read_table_or_text(path, ["transliteration"], encoding)
    if isinstance(content, Table):
        for row in content.sound_rows():
            # An `id` such as 1 numbers the test's rows, and names no tablet of the corpus.
            id = row.get("id")
            text_id = row.get("text_id", "oare_id") or id * bool(
                OARE_ID.fullmatch(id) or CDLI_ID.fullmatch(id) or " " in id
            )
            tablet = text_id or row.get("label") or str(row.line)
            yield row.line, tablet, text_id, row.get("label"), row.get("transliteration"), row.get("translation")
    elif is_atf(path, content):
        yield from ((each.row, str(each.row), each.id, each.label, each.text, "") for each in Atf(content).entries)
    else:
        block = 0
        for line, text in enumerate(split_lines(content), 1):
            block += not text.strip()
            yield line, str(block), "", "", text, ""


def overlapping_families(tests: TestTexts, texts: Sequence[tuple[str, str]]) -> set[str]:
    """`texts` are families with their sketches. A test sentence that many have is a formula, and marks none."""
    queries = sorted(tests.sketches)
    families: set[str] = set()
    holders: dict[int, set[str]] = defaultdict(set)
    for found in overlaps(queries, [text for _, text in texts], _TELLING, 0.3, FORMULA):
        family = texts[found.second][0]
        if found.shared_runs >= _BEYOND_DOUBT:
            families.add(family)
        elif found.shared_runs >= 0.6 * min(found.runs):
            holders[found.first].add(family)
    families.update(family for family, text in texts if text in tests.sketches)
    return families.union(*(each for each in holders.values() if len(each) < _FAMILIES_OF_A_FORMULA))


def overlapping_examples(tests: TestTexts, examples: Sequence[Example]) -> set[int]:
    """The indices of the examples that are a test sentence, or nearly, or hold one."""
    sketches = [sketch(each.transliteration) for each in examples]
    return {
        *(
            index
            for index, each in enumerate(examples)
            if sketches[index] in tests.sketches or each.translation in tests.translations
        ),
        *(
            found.second
            for found in overlaps(sorted(tests.sketches), sketches, 3, 0.8, None)
            if found.shared_runs >= 0.8 * found.runs[0]
        ),
    }
