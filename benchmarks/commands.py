"""Time the commands at a usual size and at ten times that, through the command line, Python and the web API."""

import csv
import json
import os
import shutil
import sys
import time
from collections.abc import Callable
from contextlib import chdir
from itertools import cycle, islice
from pathlib import Path
from random import Random
from tempfile import TemporaryDirectory

import pypdfium2
import requests
from common import KARUM, column, data_folder, distinct_passages, measure, write_lines
from workbench import Client, served

import karum

TEXTS, ROWS, POOLS, TABLETS, PAGES = 100, 1000, 200, 475, 10
COMMANDS: dict[str, tuple[str, Callable[[], object]]] = {
    "translate": ("translate texts.txt --out out.csv", lambda: karum.translate_file("texts.txt", "out.csv")),
    "normalize": ("normalize lines.txt --out out.txt", lambda: karum.normalize_file("lines.txt", "out.txt")),
    "check": ("check rows.csv --out out.csv", lambda: karum.check_file("rows.csv", "out.csv")),
    "score": ("score drafts.csv rows.csv", lambda: karum.score_files("drafts.csv", "rows.csv")),
    "select": ("select pools.jsonl --out out.csv", lambda: karum.select_file("pools.jsonl", "out.csv", workers=2)),
    "import": ("import cdli.atf rows.csv", lambda: karum.import_files("cdli.atf", "rows.csv")),
    "align": ("align", karum.align),
    "audit": ("audit", karum.audit),
    "export": ("export --out out.csv", lambda: karum.export("out.csv")),
    "enrich words": ("enrich words --out out.csv", lambda: karum.export_words("out.csv")),
    "build": ("build default --out dataset", lambda: karum.build("default", "dataset")),
    "mine": ("mine pages.pdf --no-cache", lambda: karum.mine("pages.pdf", cache=False)),
}


def write_inputs(times: int) -> None:
    """CDLI's tablets and Akkademia's English, to which nothing here has been tuned, beside Kaggle's own."""
    data, random = data_folder(), Random(0)
    entries = (data / "atf/cdli-old-assyrian.atf").read_text(encoding="utf-8").split("\n&")
    Path("cdli.atf").write_text("\n&".join(entries[:: 10 // times][: TABLETS * times]), encoding="utf-8")
    lines = [line for entry in entries for line in entry.splitlines() if line[:1].isdigit()]
    write_lines(Path("lines.txt"), lines[: 10 * ROWS * times])
    write_lines(Path("texts.txt"), [f"{each}\n" for each in distinct_passages(TEXTS * times)])
    tablets = (column(data / "deep-past-first-release/train.csv", side) for side in ("transliteration", "translation"))
    rows = [(f"t{number}", *pair) for number, pair in enumerate(islice(zip(*tablets, strict=True), ROWS * times // 8))]
    drafts = [(name, "", " ".join(filter(lambda _: random.random() < 0.8, text.split()))) for name, _, text in rows]
    for name, table in (("rows.csv", rows), ("drafts.csv", drafts)):
        with Path(name).open("w", encoding="utf-8", newline="") as stream:
            csv.writer(stream).writerows([("id", "transliteration", "translation"), *table])
    english = (data / "akkademia/train.en").read_text(encoding="utf-8").splitlines()
    pools = ({"id": each, "candidates": english[20 * each : 20 * each + 20]} for each in range(POOLS * times))
    write_lines(Path("pools.jsonl"), list(map(json.dumps, pools)))
    whole, edition = pypdfium2.PdfDocument.new(), pypdfium2.PdfDocument(data / "editions/text-blocks.pdf")
    for page in islice(cycle(range(len(edition))), PAGES * times):
        whole.import_pages(edition, [page])
    whole.save("pages.pdf")


def seconds(call: Callable[[], object]) -> float:
    start = time.perf_counter()
    call()
    return time.perf_counter() - start


def through_the_api() -> dict[str, float]:
    with served(Path("web.db")) as url, Path("cdli.atf").open("rb") as atf, Path("rows.csv").open("rb") as table:
        client, text = Client(url), Path("texts.txt").read_text(encoding="utf-8")
        calls = {
            "translate": lambda: client.post("translate", text=" ".join(text.split(" ")[:9000])),
            "import": lambda: requests.post(f"{url}api/import", files={"a": atf, "b": table}).raise_for_status(),
            "align": lambda: client.post("align"),
        }
        return {name: seconds(call) for name, call in calls.items()}


def table_at(times: int) -> dict[str, tuple[float, float, float, float | None]]:
    """The command's seconds and megabytes, the function's seconds in a process that has run before, and the API's."""
    with TemporaryDirectory() as folder, chdir(folder):
        write_inputs(times)
        lines = {name: measure(KARUM, *line.split()) for name, (line, _) in COMMANDS.items()}
        Path("karum.db").unlink()
        shutil.rmtree("dataset")
        functions = {name: seconds(call) for name, (_, call) in COMMANDS.items()}
        api = through_the_api()
    return {name: (*lines[name], functions[name], api.get(name)) for name in COMMANDS}


if __name__ == "__main__":
    os.environ["KARUM_DATA"] = str(data_folder().resolve())
    usual, tenfold = table_at(1), table_at(10)
    sys.stdout.write("| Command | Seconds | MB | Python | API | Tenfold: seconds | MB | Python | API |\n")
    for name in COMMANDS:
        figures = zip([*usual[name], *tenfold[name]], [1, 0, 1, 1] * 2, strict=True)
        print(f"| `{name}` |", *("|" if each is None else f"{each:.{places}f} |" for each, places in figures))
