"""Match the translations of two files, and score them."""

from collections import Counter
from dataclasses import dataclass

from karum.errors import InputError
from karum.evaluation.metrics import Score, score
from karum.formats.files import DEFAULT_ENCODING, StrPath, display_name, split_lines
from karum.formats.tables import Table, read_table_or_text


@dataclass(frozen=True, slots=True)
class _Translations:
    name: str
    texts: list[str]
    # Each row's id, and which occurrence of that id it is. None if the file has no ids.
    keys: list[tuple[str, int]] | None


def score_files(hypotheses: StrPath, references: StrPath, encoding: str = DEFAULT_ENCODING) -> Score:
    """Two tables with ids are matched by id; anything else, by position."""
    ours, theirs = _read(hypotheses, encoding), _read(references, encoding)
    if len(ours.texts) != len(theirs.texts):
        raise InputError(f"{ours.name} has {len(ours.texts)} translations, but {theirs.name} has {len(theirs.texts)}")
    if ours.keys is None or theirs.keys is None:
        return score(ours.texts, theirs.texts)
    by_key = dict(zip(ours.keys, ours.texts, strict=True))
    if missing := [key[0] for key in theirs.keys if key not in by_key]:
        raise InputError(f"{ours.name} lacks {len(missing)} of the ids in {theirs.name}, such as '{missing[0]}'")
    return score([by_key[key] for key in theirs.keys], theirs.texts)


def _read(path: StrPath, encoding: str) -> _Translations:
    content = read_table_or_text(path, ["translation"], encoding)
    if not isinstance(content, Table):
        return _Translations(display_name(path), [line.rstrip() for line in split_lines(content)], None)
    texts, keys = [], []
    seen: Counter[str] = Counter()
    for name, row in content.named_rows():
        seen[name] += 1
        texts.append(row.get("translation"))
        keys.append((name, seen[name]))
    return _Translations(content.name, texts, keys if content.has_ids else None)
