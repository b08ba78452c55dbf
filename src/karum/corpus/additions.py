"""Store what a file says. What it said before is superseded and kept, and what has not changed is left alone."""

import hashlib
import json
from collections import Counter, defaultdict
from collections.abc import Sequence
from sqlite3 import Connection

from rapidfuzz.fuzz import token_set_ratio

from karum.corpus.repairs import SAME_TEXT
from karum.corpus.rows import insert_edition, read_editions
from karum.formats.records import MADE_UP_ID, OLD_ASSYRIAN, Definition, Edition, LexiconEntry, Record, Skipped
from karum.notation.characters import strip_accents
from karum.notation.labels import citations


def add_records(db: Connection, file: str, records: Sequence[Record]) -> Counter[str]:
    """Count the new `editions`, `entries` and `definitions`, and the `changes` that bear on tablets."""
    entries = [
        (each.kind, each.spelling, each.reading, each.lexeme, file)
        for each in records
        if isinstance(each, LexiconEntry)
    ]
    senses = [
        (each.lexeme, each.definition, each.derived_from, file) for each in records if isinstance(each, Definition)
    ]
    _replace_skipped(db, file, [each for each in records if isinstance(each, Skipped)])
    counts = Counter(
        entries=db.executemany("INSERT OR IGNORE INTO lexicon VALUES (?, ?, ?, ?, ?)", entries).rowcount,
        definitions=db.executemany("INSERT OR IGNORE INTO dictionary VALUES (?, ?, ?, ?)", senses).rowcount,
    )
    before = db.total_changes
    counts["editions"] = _add_editions(db, file, [each for each in records if isinstance(each, Edition)])
    counts["changes"] = db.total_changes - before
    return counts


def add_renderings(db: Connection, editions: Sequence[Edition]) -> int:
    """Each version or label supersedes the one with its parent and file. Returns how many are new."""
    query = "SELECT parent, file, id, digest, model FROM editions WHERE parent AND NOT superseded"
    earlier = {(parent, file): facts for parent, file, *facts in db.execute(query)}
    count = 0
    for edition in editions:
        key, *old = earlier.get((edition.parent, edition.file), [0])
        if old != [digest := digest_of(edition), edition.model]:
            db.execute("UPDATE editions SET superseded = 1 WHERE id = ?", [key])
            insert_edition(db, edition, digest)
            count += 1
    return count


def _replace_skipped(db: Connection, file: str, skipped: Sequence[Skipped]) -> None:
    rows = {(each.line, each.content): each.reason for each in skipped}
    if rows.keys() != set(db.execute("SELECT line, content FROM skipped WHERE file = ?", [file])):
        db.execute("DELETE FROM skipped WHERE file = ?", [file])
        values = [(file, line, reason, content) for (line, content), reason in rows.items()]
        db.executemany("INSERT INTO skipped VALUES (?, ?, ?, ?)", values)


def _add_editions(db: Connection, file: str, editions: Sequence[Edition]) -> int:
    earlier = {key for (key,) in db.execute("SELECT id FROM editions WHERE file = ? AND NOT superseded", [file])}
    new, seen = [], set[int]()
    judged = _judged(db) if any(each.boxes for each in editions) else {}
    earlier -= {key for page in judged.values() for key, _ in page}
    for edition in editions:
        if edition.boxes and any(_is_mined_again(edition, old) for _, old in judged.get(edition.boxes[0].page, ())):
            continue
        digest = digest_of(edition)
        query = "SELECT id FROM editions WHERE text_id = ? AND digest = ? AND NOT superseded AND NOT parent"
        (key,) = db.execute(query, [edition.text_id, digest]).fetchone() or [0]
        if not key:
            key = insert_edition(db, edition, digest)
            new.append(edition)
        elif key in earlier and key not in seen:
            query = "DELETE FROM aliases WHERE edition = ? AND alias NOT IN (SELECT value FROM json_each(?))"
            db.execute(query, [key, json.dumps(edition.aliases)])
        db.executemany("INSERT OR IGNORE INTO aliases VALUES (?, ?)", [(key, each) for each in edition.aliases])
        seen.add(key)
    successors: dict[tuple[str, object], list[Edition]] = defaultdict(list)
    for edition in new if earlier - seen else ():
        for mark in _marks(edition):
            successors[mark].append(edition)
    for key, old in list(read_editions(db, "id IN (SELECT value FROM json_each(?))", json.dumps(list(earlier - seen)))):
        if any(_revises(edition, old) for mark in _marks(old) for edition in successors[mark]):
            db.execute("UPDATE editions SET superseded = 1 WHERE id = ?", [key])
    return len(new)


def _judged(db: Connection) -> dict[int, list[tuple[int, Edition]]]:
    """The mined editions on which, or on whose pairs, a person has decided, by their first page."""
    decided = "id IN (SELECT edition FROM decisions UNION SELECT replacement FROM decisions)"
    pages = defaultdict(list)
    for key, edition in read_editions(db, f"boxes != '[]' AND {decided}"):
        pages[edition.boxes[0].page].append((key, edition))
    return pages


def _is_mined_again(new: Edition, old: Edition) -> bool:
    """The same tablet from the same place on its page, though the file may have moved or be read otherwise."""
    if not new.boxes[0].meets(old.boxes[0]):
        return False
    likeness = token_set_ratio(strip_accents(new.transliteration), strip_accents(old.transliteration))
    if new.text_id == old.text_id:
        return new.file == old.file or likeness >= SAME_TEXT
    return likeness >= SAME_TEXT and not (citations(new.label) and citations(old.label) and new.file != old.file)


def _marks(edition: Edition) -> list[tuple[str, object]]:
    """What may have stayed the same through a correction. A text with no id of its own has only its place and words."""
    if not MADE_UP_ID.fullmatch(edition.text_id):
        return [("id", edition.text_id)]
    sides = ("source", edition.transliteration), ("translation", edition.translation)
    return [("line", edition.passages[0].line), *(side for side in sides if side[1])]


def _revises(new: Edition, old: Edition) -> bool:
    """Whether a later edition from one file is the earlier one corrected, and not another text in its place."""
    if old.translation and not new.translation:
        return False
    sides = (old.transliteration, new.transliteration), (old.translation, new.translation)
    return any(first and second and token_set_ratio(first, second) >= SAME_TEXT for first, second in sides)


def digest_of(edition: Edition) -> str:
    content = [
        (each.transliteration, each.translation, each.language, each.anchor_word, each.anchor_number)
        for each in edition.passages
    ]
    facts: list[object] = [edition.label, edition.author, content]
    if edition.period != OLD_ASSYRIAN or edition.rules.tables:  # Otherwise it is the digest that format 1 stored.
        facts += [edition.period, edition.rules.tables]
    return hashlib.sha256(json.dumps(facts).encode()).hexdigest()
