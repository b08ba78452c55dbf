"""Match the translations of two files, and score them."""

import re
from collections import Counter
from dataclasses import dataclass

from karum.errors import InputError
from karum.evaluation.metrics import Score, score
from karum.formats.files import DEFAULT_ENCODING, StrPath, display_name, split_lines
from karum.formats.tables import Row, Table, read_table_or_text
from karum.notation.characters import composed
from karum.notation.labels import citations


@dataclass(frozen=True, slots=True)
class Item:
    """A translation, with what else its row says."""

    id: str
    translation: str
    transliteration: str = ""
    origin: str = ""


@dataclass(frozen=True, slots=True)
class Translations:
    name: str
    items: list[Item]
    # Each row's id, and which occurrence of that id it is. None if the file has no ids.
    keys: list[tuple[str, int]] | None

    @property
    def texts(self) -> list[str]:
        return [item.translation for item in self.items]

    def in_order_of(self, references: "Translations") -> "Translations":
        """Two tables with ids are matched by id; anything else, by position."""
        by_position, count = self.keys is None or references.keys is None, len(references.items)
        surplus = self.items[count:] or references.items[len(self.items) :]
        if by_position and surplus and not any(each.translation for each in surplus):  # Blank lines at a file's end.
            return Translations(self.name, [*self.items, *surplus][:count], None)
        if surplus:
            raise InputError(
                f"{self.name} has {len(self.items)} translations, but {references.name} has {len(references.items)}"
            )
        if self.keys is None or references.keys is None:
            return self
        by_key = dict(zip(self.keys, self.items, strict=True))
        if missing := [key[0] for key in references.keys if key not in by_key]:
            raise InputError(
                f"{self.name} lacks {len(missing)} of the ids in {references.name}, such as '{missing[0]}'"
            )
        return Translations(self.name, [by_key[key] for key in references.keys], references.keys)


def score_files(hypotheses: StrPath, references: StrPath, encoding: str = DEFAULT_ENCODING) -> Score:
    ours, theirs = read_translations(hypotheses, encoding), read_translations(references, encoding)
    return score(ours.in_order_of(theirs).texts, theirs.texts)


def read_translations(path: StrPath, encoding: str) -> Translations:
    content = read_table_or_text(path, ["translation"], encoding)
    if not isinstance(content, Table):
        lines = enumerate(split_lines(composed(content)), 1)
        return Translations(display_name(path), [Item(str(number), line.rstrip()) for number, line in lines], None)
    items, keys = [], []
    seen: Counter[str] = Counter()
    for name, row in content.named_rows():
        seen[name] += 1
        items.append(Item(name, row.get("translation"), row.get("transliteration"), _origin(row)))
        keys.append((name, seen[name]))
    return Translations(content.name, items, keys if content.has_ids else None)


def _origin(row: Row) -> str:
    """The file that its `origin` names, else the last volume in its label."""
    if origin := row.get("origin"):
        return re.sub(r":[0-9]+.*", "", origin)
    names = citations(row.get("label"))
    return next((f"{each.series.upper()} {each.volume}" for each in reversed(names) if each.volume), "")
