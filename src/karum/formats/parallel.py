"""Parallel files of lines, as Akkademia has them: `train.tr` holds transliterations, and `train.en` their English."""

import unicodedata
from collections.abc import Iterator
from pathlib import Path

from karum.errors import InputError
from karum.formats.files import read_text, split_lines
from karum.formats.records import Edition, Passage, Skipped, id_from_text
from karum.notation.characters import composed
from karum.notation.limits import refusal

SUFFIXES = (".tr", ".en")
LATER_PERIODS = "later periods"


def parallel_files(path: Path) -> tuple[Path, Path]:
    """The two files, from the name of either."""
    sources, targets = (_sibling(path, suffix) for suffix in SUFFIXES)
    return sources, targets


def _sibling(path: Path, suffix: str) -> Path:
    if path.suffix.lower() == suffix:
        return path
    cases = (suffix.upper(), suffix) if path.suffix.isupper() else (suffix, suffix.upper())
    names = list(map(path.with_suffix, cases))
    return next(filter(Path.exists, names), names[0])


def parallel_records(path: Path, encoding: str) -> Iterator[Edition | Skipped]:
    """Nothing says which lines share a tablet, so each is a text of its own."""
    files = parallel_files(path)
    sources, targets = (split_lines(read_text(file, encoding)) for file in files)
    shorter = min(len(sources), len(targets))
    if any(map(str.strip, sources[shorter:] + targets[shorter:])):
        raise InputError(f"{files[0]} has {len(sources):,} lines, but {files[1]} has {len(targets):,}")
    for line, (source, target) in enumerate(zip(map(str.strip, sources), map(str.strip, targets), strict=False), 1):
        if fault := refusal(source) or refusal(target) or "no transliteration" * bool(target and not source):
            yield Skipped(line, fault, f"{source}\t{target}")
        elif source:
            text_id = id_from_text(unicodedata.normalize("NFKC", composed(f"{source}\t{target}")))
            passage = Passage(line, source, target, "en" * bool(target))
            yield Edition(text_id, "", str(files[0]), (passage,), period=LATER_PERIODS)
