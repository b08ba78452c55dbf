"""Time the workbench through its API: a tablet with its evidence, search, and twenty clients at once."""

import csv
import sqlite3
import statistics
import subprocess
import time
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing, contextmanager
from pathlib import Path
from random import Random
from tempfile import TemporaryDirectory

import requests
from common import KARUM, column, data_folder, distinct_passages

import karum

SENTENCES, CLIENTS, EDITS = 100_000, 20, 10
QUERIES = ("a", "a-na", "KU.BABBAR sa-ru-pa-am", "silver", "the", "refined silver", "*a*", "Kt 94/k 1500", "AKT 8")


class Client:
    def __init__(self, url: str) -> None:
        self._url, self._session = url, requests.Session()

    def get(self, path: str, **query: object) -> dict:
        (reply := self._session.get(f"{self._url}api/{path}", params=query)).raise_for_status()
        return reply.json()

    def post(self, path: str, **message: object) -> dict:
        (reply := self._session.post(f"{self._url}api/{path}", json=message)).raise_for_status()
        return reply.json()


@contextmanager
def served(corpus: Path) -> Iterator[str]:
    start = time.perf_counter()
    with subprocess.Popen([KARUM, "serve", "--port", "0", "--corpus", corpus], stdout=subprocess.PIPE) as server:
        try:
            url, listening = server.stdout.readline().split()[-1].decode(), time.perf_counter() - start
            Client(url).get("search", query="a")
            print(
                f"  listening after {listening:.1f} s, with the corpus read after {time.perf_counter() - start:.1f} s"
            )
            yield url
        finally:
            server.terminate()


def timed(call: Callable[[str], object], inputs: Iterable[str]) -> str:
    times = []
    for each in inputs:
        start = time.perf_counter()
        call(each)
        times.append(1000 * (time.perf_counter() - start))
    return f"median {statistics.median(times):.0f} ms, slowest {max(times):.0f} ms"


def tablets(words: int) -> list[str]:
    """Runs of the words of tablets that were not trained on. They differ, so no draft is remembered."""
    every = " ".join(column(data_folder() / "eval/dev_tablets.csv", "transliteration")).split()
    return [" ".join(every[start : start + words]) for start in range(0, len(every) - words, words)][:40]


def enlarge(corpus: Path, folder: Path) -> list[tuple[str, str]]:
    """Add runs of real words, each under the English of some other sentence. Returns all sentences."""

    def sentences() -> list[tuple[str, str]]:
        with karum.Corpus(corpus) as store:
            return [(each.source, each.target) for each in store.excerpts()]

    random, before = Random(0), sentences()
    english = [target for _, target in before if target]
    with (folder / "more.csv").open("w", encoding="utf-8", newline="") as stream:
        passages = enumerate(distinct_passages(SENTENCES - len(before)))
        rows = [(f"m{number // 10}", text, random.choice(english), "en") for number, text in passages]
        csv.writer(stream).writerows([("text_id", "transliteration", "translation", "language"), *rows])
    karum.import_files(folder / "more.csv", corpus=corpus)
    return sentences()


def fts5(sentences: list[tuple[str, str]]) -> str:
    """The peer: a count and the first 50 hits marked, with no HTTP, no type and no labels."""
    with closing(sqlite3.connect(":memory:")) as db:
        db.execute("CREATE VIRTUAL TABLE t USING fts5(source, target, tokenize = 'unicode61 remove_diacritics 2')")
        db.executemany("INSERT INTO t VALUES (?, ?)", sentences)

        def search(query: str) -> None:
            db.execute("SELECT count(*) FROM t(?)", [f'"{query}"']).fetchall()
            db.execute("SELECT highlight(t, 0, '[', ']'), target FROM t(?) LIMIT 50", [f'"{query}"']).fetchall()

        return timed(search, QUERIES * 5)


def crowd(url: str) -> None:
    texts = tablets(40)

    def work(number: int) -> list[tuple[str, str]]:
        client, saved = Client(url), []
        for edit in range(EDITS):
            (sheet,) = client.post("translate", text=texts[number // 2])["tablets"]  # Two clients share each tablet.
            row, english = (
                sheet["sentences"][edit % len(sheet["sentences"])],
                f"Edit {edit} of client {number} at {url}",
            )
            client.post("corrections", source=row["source"], normal=row["normal"], translation=english)
            client.get("search", query=QUERIES[edit % len(QUERIES)])
            saved.append((texts[number // 2], english))
        return saved

    start = time.perf_counter()
    with ThreadPoolExecutor(CLIENTS) as clients:
        saved = [each for own in clients.map(work, range(CLIENTS)) for each in own]
    seconds = time.perf_counter() - start
    sheets = Client(url).post("translate", text="\n\n".join(dict(saved)))["tablets"]
    kept = {each["translation"] for sheet in sheets for row in sheet["sentences"] for each in row["history"]}
    lost = sum(english not in kept for _, english in saved)
    print(f"  {CLIENTS} clients: {3 * len(saved)} requests in {seconds:.1f} s with no error; {lost} edits lost")


def measure(corpus: Path) -> None:
    with served(corpus) as url:
        client = Client(url)
        for words in (60, 600):
            print(
                f"  a tablet of {words} words:", timed(lambda text: client.post("translate", text=text), tablets(words))
            )
        print("  search:", timed(lambda query: client.get("search", query=query), QUERIES * 5))
        crowd(url)


if __name__ == "__main__":
    with TemporaryDirectory() as scratch:
        corpus = Path(scratch, "karum.db")
        karum.import_files(data_folder() / "deep-past", corpus=corpus)
        karum.align(corpus)
        print("deep-past/")
        measure(corpus)
        sentences = enlarge(corpus, Path(scratch))
        print(f"{len(sentences):,} sentences\n  FTS5:", fts5(sentences))
        measure(corpus)
