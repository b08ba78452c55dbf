"""Editions and pairs as rows of their tables."""

import json
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import fields
from functools import lru_cache
from itertools import groupby
from operator import attrgetter
from sqlite3 import Connection

from karum.corpus.tablets import Pair
from karum.formats.records import Author, Box, Edition, Made, Passage
from karum.notation import Rules

_COLUMNS = {
    table: [field.name for field in fields(record)] for table, record in (("passages", Passage), ("pairs", Pair))
}


def read_editions(db: Connection, condition: str, *values: object) -> Iterator[tuple[int, Edition]]:
    rows = db.execute(
        f"""SELECT id, text_id, label, file, author, period, rules, boxes, confidence, made, model, parent,
                   (SELECT group_concat(alias, char(0x1f)) FROM aliases WHERE edition = id),
                   {", ".join(_COLUMNS["passages"])}
            FROM editions JOIN passages ON edition = id WHERE {condition} ORDER BY id, position""",
        values,
    )
    for facts, run in groupby(rows, key=lambda row: row[:13]):
        key, text_id, label, file, author, period, rules, boxes, confidence, made, model, parent, aliases = facts
        passages = tuple(Passage(*row[13:]) for row in run)
        names = tuple(aliases.split("\x1f")) if aliases else ()
        places = tuple(Box(*each) for each in json.loads(boxes))
        making = places, confidence, Made(made), model, parent
        yield key, Edition(text_id, label, file, passages, Author(author), period, names, _rules(rules), *making)


@lru_cache(maxsize=64)
def _rules(stored: str) -> Rules:
    return Rules(json.loads(stored))


def insert_edition(db: Connection, edition: Edition, digest: str) -> int:
    facts = [edition.text_id, edition.label, edition.file, edition.author, edition.period]
    facts += [json.dumps(edition.rules.tables), json.dumps(edition.boxes), digest]
    making = [edition.confidence, edition.made, edition.model, edition.parent]
    columns = "text_id, label, file, author, period, rules, boxes, digest, confidence, made, model, parent"
    key = db.execute(f"INSERT INTO editions ({columns}) VALUES ({'?, ' * 11}?)", [*facts, *making]).lastrowid or 0
    insert_parts(db, "passages", [(key, edition.passages)])
    return key


def insert_parts(db: Connection, table: str, parts: Iterable[tuple[int, Sequence[object]]]) -> None:
    """Passages or pairs, in order under the key of their edition."""
    columns = _COLUMNS[table]
    values = attrgetter(*columns)
    db.executemany(
        f"INSERT INTO {table} (edition, position, {', '.join(columns)}) VALUES (?, ?{', ?' * len(columns)})",
        ((key, position, *values(each)) for key, rows in parts for position, each in enumerate(rows)),
    )


def read_pairs(db: Connection, key: int) -> list[Pair]:
    query = f"SELECT {', '.join(_COLUMNS['pairs'])} FROM pairs WHERE edition = ? ORDER BY position"
    return [Pair(*row) for row in db.execute(query, [key])]
