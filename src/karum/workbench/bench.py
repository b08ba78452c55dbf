"""The workbench: drafts with their evidence, corrections, search and review, on one corpus."""

from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager, nullcontext
from dataclasses import dataclass
from pathlib import Path
from threading import Lock

from karum.corpus.corrections import Correction, sentence_key
from karum.corpus.database import corpus_path
from karum.corpus.decisions import Verdict
from karum.corpus.state import State
from karum.corpus.store import Corpus
from karum.errors import InputError
from karum.formats.files import DEFAULT_ENCODING, StrPath
from karum.formats.texts import Texts, plain_texts
from karum.notation import GAP
from karum.notation.limits import MAX_WORDS, refusal
from karum.notation.rules import NO_RULES, Rules
from karum.pipeline.translating import Models, Translator
from karum.workbench.drafting import Breaks, Drafting, Worked, place_in
from karum.workbench.evidence import Evidence, Sheet
from karum.workbench.exports import exported
from karum.workbench.index import Field
from karum.workbench.library import Librarian, Library
from karum.workbench.reviewing import Queue, pair_case, tablet_case
from karum.workbench.searching import Results, Searcher
from karum.workbench.uploads import Uploads, import_uploads, text_of

MOST_CHARACTERS = 1_000_000  # Of a pasted text, in which ATF's notes and lemmata count.
LONGEST_CORRECTION = 5000
LONGEST_QUERY = 200
MOST_AT_ONCE = 200  # Hits or cases.


@dataclass(frozen=True, slots=True)
class Status:
    """`tablets` does not count the user's corrections."""

    corpus: str
    tablets: int
    corrections: int
    has_lexicon: bool
    needs_alignment: bool


class Workbench:
    """Any number of threads may use one. The corpus is made when there is first something to store in it."""

    def __init__(
        self,
        corpus: StrPath | None = None,
        model: Models = None,
        *,
        rules: Rules = NO_RULES,
        encoding: str = DEFAULT_ENCODING,
    ) -> None:
        self.path, self._rules, self._encoding = corpus_path(corpus), rules, encoding
        if not self.path.resolve().parent.is_dir():
            raise InputError(f"cannot keep a corpus at {self.path}: there is no such folder")
        self._creating, self._writing = Lock(), Lock()
        self.status()  # A corpus that can't be used should be known at once.
        translator = Translator(model, rules=rules, cache=False)
        translator.translate("a-dí-in")  # It loads the weights, which two threads must not both do.
        self._drafting, self._evidence, self._librarian = Drafting(translator), Evidence(), Librarian()
        self._searcher = Searcher()

    @contextmanager
    def _reading(self) -> Iterator[Corpus | None]:
        with self._creating:
            exists = self.path.exists() and self.path.stat().st_size > 0
        with Corpus(self.path) if exists else nullcontext() as store:
            yield store

    @contextmanager
    def _changing(self) -> Iterator[Corpus]:
        """Threads wait their turn here, where SQLite would have them poll and at last give up."""
        with self._writing:
            with self._creating:
                store = Corpus(self.path, create=True)
            with store, store.transaction():
                yield store

    def prepare(self) -> Library:
        """Read the corpus now, and not for the first request that needs it."""
        with self._reading() as store:
            return self._librarian.library(store)

    def status(self) -> Status:
        with self._reading() as store:
            if store is None:
                return Status(str(self.path), 0, 0, False, False)
            tablets, saved = store.count_published(), len(store.corrections.current())
            return Status(
                str(self.path),
                tablets,
                saved,
                store.count_entries() > 0,
                tablets > 0 and not store.state(State.ALIGNED),
            )

    def translate(self, text: str, breaks: Sequence[Breaks] = ()) -> list[Sheet]:
        """A sheet for each tablet of plain text or ATF. `breaks` may have, for each, the `start` of every sentence."""
        _, worked, library = self._work(text, breaks)
        return [self._evidence.sheet(each, library) for each in worked]

    def export(self, text: str, format: str, breaks: Sequence[Breaks] = ()) -> str:
        """As `atf`, `csv` or `html`."""
        texts, worked, _ = self._work(text, breaks)
        return exported(texts, worked, format)

    def _work(self, text: str, breaks: Sequence[Breaks]) -> tuple[Texts, list[Worked], Library]:
        _check_length(text)
        texts = plain_texts("the text", text.replace("\r\n", "\n").replace("\r", "\n"), lines=False)
        if (words := sum(len(each.content.split()) for each in texts.texts)) > MAX_WORDS:
            raise InputError(f"these are {words:,} words, and the limit is {MAX_WORDS:,}; `karum translate` takes more")
        if breaks and len(breaks) != len(texts.texts):
            raise InputError(f"there are breaks for {len(breaks)} tablets, and the text has {len(texts.texts)}")
        with self._reading() as store:
            library = self._librarian.library(store)
            return texts, self._drafting.work(texts.texts, breaks or [None] * len(texts.texts), store, library), library

    def correct(
        self, source: str, translation: str, normal: str | None = None, digest: str = "", start: int = 0
    ) -> Correction:
        """Save the user's translation of a sentence; an empty one gives it back to the machine.

        `normal` is the row's, since a sentence may read otherwise out of its tablet. The sheet's `digest` and the row's
        `start` bring its breaks back.
        """
        texts = [source, translation, normal or "", digest]
        if max(map(len, texts)) > LONGEST_CORRECTION:
            raise InputError(f"a sentence or its translation can have at most {LONGEST_CORRECTION:,} characters")
        if fault := refusal("".join(texts)):
            raise InputError(fault)
        normal = normal or self._rules.source(source)
        if (key := sentence_key(normal)) in ("", GAP):
            raise InputError("there is no transliteration here to save a translation for")
        with self._changing() as store:
            written = source if sentence_key(source) == key else normal
            return store.corrections.save(
                written, " ".join(translation.replace("\0", "").split()), place_in(digest, start)
            )

    def undo_correction(self, id: int) -> None:
        with self._changing() as store:
            store.corrections.undo(id)

    def search(
        self, query: str, field: Field | None = None, exact: bool = False, offset: int = 0, limit: int = 50
    ) -> Results:
        """With no `field`, the one that has most hits. Diacritics and indices count only if `exact`."""
        _check_range(offset, limit)
        if len(query) > LONGEST_QUERY:
            raise InputError(f"a query can have at most {LONGEST_QUERY} characters")
        with self._reading() as store:
            yours, library = [] if store is None else store.corrections.current(), self._librarian.library(store)
        return self._searcher.search(yours, library.index, query, field, exact, offset, limit)

    def doubtful_pairs(self, offset: int = 0, limit: int = 1) -> Queue:
        """The least sure first."""
        _check_range(offset, limit)
        with self._reading() as store:
            if store is None:
                return Queue(0, [])
            with store.snapshot():
                total, places = store.decisions.doubtful_pairs(offset, limit)
                return Queue(total, [pair_case(store, *each) for each in places])

    def mined_tablets(self, offset: int = 0, limit: int = 1) -> Queue:
        _check_range(offset, limit)
        with self._reading() as store:
            if store is None:
                return Queue(0, [])
            with store.snapshot():
                total, keys = store.decisions.mined_tablets(offset, limit)
                return Queue(total, [tablet_case(store, key) for key in keys])

    def decide_pair(
        self, edition: int, position: int, stamp: str, verdict: str, texts: Mapping[int, tuple[str, str]] | None = None
    ) -> int:
        """A fix has a transliteration and a translation for each position. Returns a number to undo by."""
        _check_texts([text for pair in (texts or {}).values() for text in pair])
        with self._changing() as store:
            return store.decisions.on_pair(edition, position, stamp, Verdict(verdict), texts or {})

    def decide_tablet(self, edition: int, verdict: str, fixed: tuple[str, str, str] | None = None) -> int:
        """A fix has the label, the transliteration and the translation."""
        _check_texts(fixed or ())
        with self._changing() as store:
            return store.decisions.on_tablet(edition, Verdict(verdict), fixed)

    def undo_decision(self, id: int) -> None:
        with self._changing() as store:
            store.decisions.undo(id)

    def page_image(self, edition: int, page: int, whole: bool = False) -> bytes:
        """A PNG of the part of a page that an edition was mined from, or of the whole page with that part framed."""
        from karum.pipeline.shelves import require_pdf_extra

        with self._reading() as store:
            mined = None if store is None else store.decisions.edition(edition)
        if not (mined and (boxes := [box for box in mined.boxes if box.page == page])):
            raise InputError("that edition was not mined from that page")
        require_pdf_extra()
        from karum.mining.snapshots import framed

        return framed(Path(mined.file), boxes, whole)

    def read(self, uploads: Uploads) -> str:
        """The text of dropped files, to be translated."""
        _check_length(text := text_of(uploads, self._encoding))
        return text

    def import_files(self, uploads: Uploads) -> tuple[str, list[str]]:
        with self._writing:
            return import_uploads(uploads, self.path, self._encoding, self._rules)

    def align(self) -> str:
        from karum.pipeline.aligning import align

        with self._writing:
            return str(align(self.path))


def _check_length(text: str) -> None:
    if len(text) > MOST_CHARACTERS:
        raise InputError(f"the limit is {MOST_CHARACTERS:,} characters; `karum translate` takes a file of any size")


def _check_range(offset: int, limit: int) -> None:
    if offset < 0 or not 0 <= limit <= MOST_AT_ONCE:
        raise InputError(f"the offset can't be negative, and the limit is from 0 to {MOST_AT_ONCE}")


def _check_texts(texts: Sequence[str]) -> None:
    if fault := next(filter(None, map(refusal, texts)), ""):
        raise InputError(fault)
