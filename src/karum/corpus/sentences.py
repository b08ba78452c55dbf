"""Every sentence of the corpus with its tablet and edition, read in one sweep for searching."""

import json
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import PurePath
from sqlite3 import Connection

from karum.corpus import corrections
from karum.corpus.rows import read_editions
from karum.corpus.state import State
from karum.corpus.tablets import REPEATED
from karum.formats.records import CDLI_ID, OARE_ID, Author

_CATALOGUES = (("OARE", OARE_ID, "https://oare.byu.edu/epigraphies/{}"), ("CDLI", CDLI_ID, "https://cdli.earth/{}"))


@dataclass(frozen=True, slots=True)
class Link:
    name: str
    url: str


@dataclass(frozen=True, slots=True)
class Provenance:
    """`names` has all that the tablet is called. `edition` is the file, with its line or page."""

    tablet: str
    label: str
    names: tuple[str, ...]
    links: tuple[Link, ...]
    edition: str
    author: Author
    period: str


@dataclass(frozen=True, slots=True)
class Excerpt:
    """Normalised. It has both sides only where they are known to belong together."""

    source: str
    target: str
    language: str
    place: str
    provenance: Provenance


def provenances(db: Connection, keys: list[int] | None = None) -> dict[int, Provenance]:
    """By edition: of all that were imported or mined, or of the tablets that these are editions of."""
    chosen = (
        "?1 IS NULL OR tablet IN (SELECT tablet FROM identities WHERE edition IN (SELECT value FROM json_each(?1)))"
    )
    query = f"""SELECT id, tablet, text_id, label, file, boxes != '[]', author, period,
                       (SELECT line FROM passages WHERE edition = id AND position = 0),
                       (SELECT json_group_array(alias) FROM aliases WHERE edition = id)
                FROM identities JOIN editions ON edition = id WHERE file != ?2 AND ({chosen}) ORDER BY id"""
    rows = db.execute(query, [keys and json.dumps(keys), corrections.FILE]).fetchall()
    names: dict[str, dict[str, None]] = {}
    labels: dict[str, str] = {}
    for _, tablet, text_id, label, *_, aliases in rows:
        parts = (part.strip() for each in [label, text_id, *json.loads(aliases)] for part in each.split("|"))
        names.setdefault(tablet, {}).update(dict.fromkeys(filter(None, parts)))
        labels[tablet] = labels.get(tablet) or label
    known = {tablet: (tuple(each), tuple(_links(list(each)))) for tablet, each in names.items()}
    return {
        key: Provenance(
            tablet,
            label or labels[tablet],
            *known[tablet],
            f"{PurePath(file).name}, {'page' if is_mined else 'line'} {line}",
            Author(author),
            period,
        )
        for key, tablet, _, label, file, is_mined, author, period, line, _ in rows
    }


def _links(names: list[str]) -> Iterator[Link]:
    for catalogue, pattern, url in _CATALOGUES:
        if name := next(filter(pattern.fullmatch, names), None):
            yield Link(catalogue, url.format(name))


def excerpts(db: Connection) -> Iterator[Excerpt]:
    """In reading order, without the user's corrections. What is not aligned yet comes last, row by row."""
    known = provenances(db)
    query = """SELECT edition, source, target, language, place, rejection FROM identities JOIN pairs USING (edition)
               WHERE rejection != ? ORDER BY identities.position, edition, pairs.position"""
    for key, source, target, language, place, rejection in db.execute(query, [REPEATED]):
        for sides in [(source, ""), ("", target)] if rejection else [(source, target)]:
            if key in known and any(sides):
                yield Excerpt(*sides, language, place, known[key])
    unaligned = "NOT superseded AND id NOT IN (SELECT edition FROM pairs)"
    for key, edition in () if State.ALIGNED.get(db) else read_editions(db, unaligned):
        for each in edition.passages if key in known else ():
            sides = edition.normal_source(each.transliteration), edition.normal_target(each.translation)
            for source, target in [(sides[0], ""), ("", sides[1])] if edition.is_anchored else [sides]:
                if source or target:
                    yield Excerpt(source, target, each.language, each.place, known[key])
