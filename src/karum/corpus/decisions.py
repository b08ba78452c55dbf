"""People's verdicts on doubtful pairs and on mined tablets."""

import json
from collections.abc import Mapping
from dataclasses import astuple, replace
from enum import StrEnum
from sqlite3 import Connection

from karum.corpus.amendments import enter, restore, withdraw
from karum.corpus.languages import ENGLISH
from karum.corpus.rows import insert_parts, read_editions, read_pairs
from karum.corpus.state import State, note_revision
from karum.corpus.tablets import BY_PERSON, NO_SOURCE, REPEATED, UNTRANSLATED, Pair
from karum.errors import ConflictError, InputError
from karum.formats.records import MADE_UP_ID, Edition, Passage, id_from_text
from karum.notation.labels import citations

REJECTED = "rejected in review"
SURE = 0.9  # A pair's confidence.
_CHANGED = "the corpus has changed since this was shown; look at it again"
_DOUBTFUL_PAIRS = f"""FROM pairs JOIN editions ON edition = id
    WHERE (pairs.confidence < {SURE} OR rejection != '') AND source != '' AND target != '' AND rejection != '{REPEATED}'
      AND method != '{BY_PERSON}' AND NOT superseded AND author != 'machine'"""
_MINED = """FROM editions WHERE boxes != '[]' AND NOT superseded AND NOT parent
    AND id NOT IN (SELECT coalesce(replacement, edition) FROM decisions WHERE position IS NULL)"""


class Verdict(StrEnum):
    ACCEPT = "accept"
    FIX = "fix"
    REJECT = "reject"


def stamp_of(pairs: list[Pair], position: int) -> str:
    """It changes with a pair or its neighbours, so that no verdict falls on other words than were shown."""
    shown = pairs[max(0, position - 1) : position + 2]
    return id_from_text(json.dumps([(each.transliteration, each.translation, each.method) for each in shown]))


class Decisions:
    """Call the methods that write within a transaction. Each returns the number by which it is undone."""

    def __init__(self, db: Connection) -> None:
        self._db = db

    def doubtful_pairs(self, offset: int, limit: int) -> tuple[int, list[tuple[int, int]]]:
        """How many there are, and the edition and position of some. The least sure come first."""
        query = f"SELECT edition, position {_DOUBTFUL_PAIRS} ORDER BY pairs.confidence, edition, position"
        found = self._db.execute(query).fetchall()
        return len(found), found[offset : offset + limit]

    def mined_tablets(self, offset: int, limit: int) -> tuple[int, list[int]]:
        found = [key for (key,) in self._db.execute(f"SELECT id {_MINED} ORDER BY confidence, id")]
        return len(found), found[offset : offset + limit]

    def edition(self, key: int) -> Edition:
        for _, edition in read_editions(self._db, "id = ? AND NOT superseded", key):
            return edition
        raise ConflictError(_CHANGED)

    def pairs(self, key: int) -> list[Pair]:
        return read_pairs(self._db, key)

    def on_pair(
        self, key: int, position: int, stamp: str, verdict: Verdict, texts: Mapping[int, tuple[str, str]]
    ) -> int:
        """A fix has `texts` for the pair or its neighbours, by position. `align` then leaves the edition alone."""
        edition, before = self.edition(key), self.pairs(key)
        if not 0 <= position < len(before) or stamp != stamp_of(before, position):
            raise ConflictError(_CHANGED)
        if (verdict == Verdict.FIX) != bool(texts):
            raise InputError("a fix, and only a fix, has new text")
        pairs = list(before)
        for index, (transliteration, translation) in texts.items():
            if abs(index - position) > 1 or not 0 <= index < len(pairs):
                raise InputError("a fix can change only the pair and its two neighbours")
            pairs[index] = _rewritten(pairs[index], edition, transliteration.strip(), translation.strip())
        if not (verdict == Verdict.REJECT or (pairs[position].source and pairs[position].target)):
            raise InputError("a pair needs both a transliteration and a translation; reject it instead")
        rejection = REJECTED * (verdict == Verdict.REJECT)
        pairs[position] = replace(pairs[position], method=BY_PERSON, confidence=1.0, rejection=rejection)
        self._replace_pairs(key, pairs)
        return self._log(key, position, verdict, None, [astuple(each) for each in before])

    def on_tablet(self, key: int, verdict: Verdict, fixed: tuple[str, str, str] | None = None) -> int:
        """A fix has the label, transliteration and translation. The edition as it was mined is kept, superseded."""
        if not self._db.execute(f"SELECT 1 {_MINED} AND id = ?", [key]).fetchone():
            raise ConflictError(_CHANGED)
        if (verdict == Verdict.FIX) != bool(fixed):
            raise InputError("a fix, and only a fix, has new text")
        edition = self.edition(key)
        identities = [] if verdict == Verdict.ACCEPT else withdraw(self._db, key)
        replacement = enter(self._db, _fixed(edition, *fixed), identities[0]) if fixed else None
        if replacement:
            State.ALIGNED.set(self._db, "")
        return self._log(key, None, verdict, replacement, identities)

    def undo(self, number: int) -> None:
        query = """SELECT edition, position, replacement, before FROM decisions own WHERE id = ? AND NOT EXISTS
                   (SELECT 1 FROM decisions WHERE id > own.id AND edition IN (own.edition, own.replacement))"""
        if not (row := self._db.execute(query, [number]).fetchone()):
            raise ConflictError("that is not the last decision on its tablet")
        key, position, replacement, stored = row
        before = json.loads(stored)
        if position is not None:
            pairs = [Pair(*each) for each in before]
            self._take_back(key, self.pairs(key)[position], pairs[position])
            self._replace_pairs(key, pairs)
        else:
            if replacement:
                withdraw(self._db, replacement)
            restore(self._db, before)
            if before and not self.pairs(key):
                State.ALIGNED.set(self._db, "")
        self._db.execute("DELETE FROM decisions WHERE id = ?", [number])
        note_revision(self._db)

    def carry_over(self) -> None:
        """A verdict on a pair holds for the same pair in a later edition of its text, which `import` may have added."""
        self._db.execute(
            f"""UPDATE pairs SET method = judged.method, confidence = 1, rejection = judged.rejection
                FROM (SELECT later.id, method, rejection, source, target FROM pairs
                      JOIN editions own ON own.id = edition JOIN editions later USING (text_id)
                      WHERE method = '{BY_PERSON}' AND later.id > own.id
                        AND own.id IN (SELECT edition FROM decisions)) judged
                WHERE edition = judged.id AND pairs.source = judged.source AND pairs.target = judged.target
                  AND pairs.method != judged.method AND pairs.rejection != ?""",
            [REPEATED],
        )

    def _take_back(self, key: int, judged: Pair, before: Pair) -> None:
        """From the later editions to which a verdict was carried over."""
        self._db.execute(
            f"""UPDATE pairs SET method = ?, confidence = ?, rejection = ?
                WHERE method = '{BY_PERSON}' AND source = ? AND target = ?
                  AND edition IN (SELECT later.id FROM editions own JOIN editions later USING (text_id)
                                  WHERE own.id = ? AND later.id > own.id)
                  AND (edition, position) NOT IN (SELECT edition, position FROM decisions WHERE position >= 0)""",
            [before.method, before.confidence, before.rejection, judged.source, judged.target, key],
        )

    def of_version(self, parent: int, pairs: list[Pair]) -> list[Pair]:
        """An English version's pairs, rejected where a person has rejected or changed what they were made from."""
        query = "SELECT before FROM decisions WHERE edition = ? AND position IS NOT NULL"
        earlier = [Pair(*each) for (stored,) in self._db.execute(query, [parent]) for each in json.loads(stored)]
        sound = {(each.source, each.target) for each in self.pairs(parent) if not each.rejection} if earlier else set()
        overruled = {each.source for each in earlier if not each.rejection and (each.source, each.target) not in sound}
        return [replace(each, rejection=each.rejection or REJECTED * (each.source in overruled)) for each in pairs]

    def _replace_pairs(self, key: int, pairs: list[Pair]) -> None:
        self._db.execute("DELETE FROM pairs WHERE edition = ?", [key])
        insert_parts(self._db, "pairs", [(key, pairs)])

    def _log(self, key: int, position: int | None, verdict: Verdict, replacement: int | None, before: object) -> int:
        note_revision(self._db)
        query = "INSERT INTO decisions (edition, position, verdict, replacement, before) VALUES (?, ?, ?, ?, ?)"
        return self._db.execute(query, [key, position, verdict, replacement, json.dumps(before)]).lastrowid or 0


def _rewritten(pair: Pair, edition: Edition, transliteration: str, translation: str) -> Pair:
    if (transliteration, translation) == (pair.transliteration, pair.translation):
        return pair
    source = edition.normal_source(transliteration)
    target = edition.normal_target(translation, source)
    rejection = pair.rejection if source and target else UNTRANSLATED if source else NO_SOURCE
    language = (pair.language or edition.language or ENGLISH) * bool(target)
    return Pair(
        transliteration,
        translation,
        language,
        pair.method,
        pair.confidence,
        rejection,
        source,
        target,
        None,
        pair.place,
    )


def _fixed(edition: Edition, label: str, transliteration: str, translation: str) -> Edition:
    """The translation has a line for each of the edition's pieces. While their number holds, so do their anchors."""
    if not edition.normal_source(transliteration):
        raise InputError("a tablet needs a transliteration; reject it instead")
    lines = [line.strip() for line in translation.splitlines() if line.strip()]
    language = (edition.language or ENGLISH) * bool(lines)
    if edition.is_anchored and len(lines) == len(edition.passages):
        passages = [replace(each, translation=line) for each, line in zip(edition.passages, lines, strict=True)]
    else:
        passages = [Passage(edition.passages[0].line, translation="\n".join(lines), language=language)]
    passages[0] = replace(passages[0], transliteration=transliteration.strip())
    label = " ".join(label.split())
    unnamed = edition.text_id if MADE_UP_ID.fullmatch(edition.text_id) else id_from_text(transliteration)
    return replace(
        edition, text_id=label if citations(label) else unnamed, label=label, passages=tuple(passages), confidence=1.0
    )
