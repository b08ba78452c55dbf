"""What a corpus can tell of a sentence: its words' meanings, and its published parallels."""

from collections.abc import Sequence
from dataclasses import dataclass
from threading import Lock

from karum.corpus.glossary import Glossary
from karum.corpus.parallels import Parallels
from karum.corpus.sentences import Excerpt, Provenance
from karum.corpus.state import State
from karum.corpus.store import Corpus
from karum.formats.records import OLD_ASSYRIAN, Author
from karum.notation.typesetting import Piece, printed_english
from karum.workbench.index import Index, source_pieces

_PARALLELS = 3
_LONGEST_PARALLEL = 600  # Characters. A longer one is a whole tablet that is not aligned yet.


@dataclass(frozen=True, slots=True)
class Parallel:
    source: list[Piece]
    translation: str
    language: str
    place: str
    provenance: Provenance


class Library:
    """One revision of a corpus. It never changes, so any thread may read it."""

    def __init__(self, excerpts: Sequence[Excerpt], glossary: Glossary) -> None:
        self.glossary, self.index = glossary, Index(excerpts)
        self._published = [
            each
            for each in excerpts
            if each.target and 0 < len(each.source) <= _LONGEST_PARALLEL
            if (each.provenance.author, each.provenance.period) == (Author.SCHOLAR, OLD_ASSYRIAN)
        ]
        self._parallels = Parallels([each.source for each in self._published])
        self._spellings = {word for each in excerpts for word in each.source.split()}

    def knows(self, spelling: str) -> bool:
        return spelling in self._spellings or bool(self.glossary.lemmas(spelling))

    def parallels(self, source: str) -> list[Parallel]:
        """The nearest first. A stock phrase is shown once for each way in which it has been translated."""
        distinct: dict[tuple[str, str], Excerpt] = {}
        for each in map(self._published.__getitem__, self._parallels.nearest(source, 10 * _PARALLELS)):
            distinct.setdefault((each.source, each.target), each)
        return [
            Parallel(
                source_pieces(each.source), printed_english(each.target), each.language, each.place, each.provenance
            )
            for each in list(distinct.values())[:_PARALLELS]
        ]


class Librarian:
    """Reads the corpus again whenever it has changed, whoever changed it."""

    def __init__(self) -> None:
        self._lock = Lock()
        self._empty = self._library = Library([], Glossary((), ()))
        self._revision: str | None = None
        self._entries = 0

    def library(self, store: Corpus | None) -> Library:
        if store is None:
            return self._empty
        with self._lock:
            with store.snapshot():
                if (revision := store.state(State.REVISION)) == self._revision:
                    return self._library
                excerpts, entries = list(store.excerpts()), store.count_entries()
                words = (list(store.lexicon()), list(store.dictionary())) if entries != self._entries else None
            self._library = Library(excerpts, Glossary(*words) if words else self._library.glossary)
            self._revision, self._entries = revision, entries
            return self._library
