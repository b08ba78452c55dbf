"""Add OARE's own analysis of each word to the corpus, from its service or from saved replies."""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

from karum.corpus.store import Corpus
from karum.enrichment.fetching import Fetcher
from karum.errors import InputError
from karum.formats.files import StrPath, display_name, read_text
from karum.formats.oare import OareText, read_reply
from karum.formats.records import OARE_ID
from karum.progress import progress_bar


@dataclass(frozen=True, slots=True)
class OareReport:
    """`missed` counts the tablets that got no word data, by reason."""

    tablets: int
    words: int
    calls: int
    missed: dict[str, int]

    def __str__(self) -> str:
        reasons = "".join(f"\n  {count:>6,}  {reason}" for reason, count in self.missed.items())
        return f"Stored OARE's data on {self.words:,} words of {self.tablets:,} tablets; {self.calls:,} calls." + (
            reasons and f" Left out:{reasons}"
        )


def fetch_parses(store: Corpus, fetcher: Fetcher, refresh: bool, limit: int | None) -> OareReport:
    """For the tablets that have none yet. Each is stored as it comes."""
    ids = [tablet[0].text_id for tablet in store.tablets() if tablet and OARE_ID.fullmatch(tablet[0].text_id)]
    if not ids:
        raise InputError(f"no tablet of {store.path} has an OARE id. Import the Kaggle folder first.")
    wanted = [each for each in ids if refresh or not store.parses(each)]
    tally = _Tally(store)
    with progress_bar("Fetching", len(wanted)) as advance:
        for text_id in wanted:
            if fetcher.calls == limit:
                break
            tally.add(text_id, fetcher.text(text_id))
            advance()
    return tally.report(fetcher.calls)


def import_parses(store: Corpus, paths: Sequence[StrPath], encoding: str) -> OareReport:
    """A reply's tablet is the OARE id in its file's name, else the id or the name that it holds. All or none."""
    files, tally = [file for path in paths for file in _files_in(path)], _Tally(store)
    if not files:
        raise InputError("nothing to import: give OARE's replies as .json files, or a folder that holds some")
    with store.transaction():
        for file in files:
            text = read_reply(read_text(file, encoding), display_name(file))
            ids = [*OARE_ID.findall(Path(file).name.lower()), *filter(None, [text.text_id])][:1]
            found = {tablet for tablet, _, _ in store.editions(ids)} or {each.text_id for each in store.find(text.name)}
            reason = "several tablets have its name" if found else "not in the corpus"
            tally.add(min(found, default=""), text if len(found) == 1 else reason)
    return tally.report(0)


def _files_in(path: StrPath) -> Iterator[StrPath]:
    if Path(path).is_dir():
        files = sorted(Path(path).iterdir())
        yield from (each for each in files if each.suffix.lower() == ".json" and not each.name.startswith("."))
    else:
        yield path


class _Tally:
    def __init__(self, store: Corpus) -> None:
        self._store, self._words, self._missed = store, dict[str, int](), Counter[str]()

    def add(self, text_id: str, text: OareText | str) -> None:
        if isinstance(text, str) or not text.words:
            self._missed[text if isinstance(text, str) else "no words"] += 1
        else:
            self._store.add_parses(text_id, text.words)
            self._words[text_id] = len(text.words)

    def report(self, calls: int) -> OareReport:
        return OareReport(len(self._words), sum(self._words.values()), calls, dict(self._missed.most_common()))
