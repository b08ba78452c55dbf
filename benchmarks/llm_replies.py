"""How many of an LLM's replies pass at each step, and whether the others leave the corpus as it was.

    python benchmarks/llm_replies.py MODEL [TABLETS [MAX_TOKENS]]

The model is at $OPENAI_BASE_URL. It gets the shortest real tablets of each set that have two or more sentences, and
the first page of a typeset edition.
"""

import csv
import sys
import tempfile
from pathlib import Path

import pypdfium2
from common import data_folder

import karum

FILES = ["train.csv", "published_texts.csv", "Sentences_Oare_FirstWord_LinNum.csv"]


def sentences(corpus):
    """Each tablet's rows."""
    karum.align(corpus)
    karum.export(table := corpus.with_suffix(".csv"), corpus=corpus, level="sentence", as_written=True)
    tablets = {}
    for row in csv.DictReader(table.read_text("utf-8").splitlines(keepends=True)):
        tablets.setdefault(row["text_id"], []).append(row)
    return tablets


def small_corpus(folder, ids):
    folder.mkdir()
    for name in FILES:
        with (data_folder() / "deep-past" / name).open(encoding="utf-8-sig", newline="") as stream:
            header, *rows = csv.reader(stream)
        with (folder / name).open("w", encoding="utf-8", newline="") as stream:
            csv.writer(stream).writerows([header, *(row for row in rows if ids & set(row))])
    words = (data_folder() / "deep-past" / name for name in ("OA_Lexicon_eBL.csv", "eBL_Dictionary.csv"))
    karum.import_files(folder, *words, corpus=folder / "karum.db")
    return folder / "karum.db"


def report(name, corpus, step):
    before, usage = sentences(corpus), step(corpus).llm
    after = sentences(corpus)
    changed = sum(before.get(each) != after.get(each) for each in before | after)
    print(f"{name}: {changed} tablets changed; a second run made {step(corpus).llm.calls} calls\n{usage}", flush=True)


def main(model, count="10", max_tokens=None):
    llm = karum.LLM(model, concurrency=1, max_tokens=max_tokens and int(max_tokens), options={"temperature": 0})
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        karum.import_files(data_folder() / "deep-past", corpus=folder / "all.db")
        tablets = {key: rows for key, rows in sentences(folder / "all.db").items() if len(rows) > 1}
        in_order = sorted(tablets, key=lambda key: sum(len(row["transliteration"]) for row in tablets[key]))

        def shortest(origin, language):
            fitting = (
                key
                for key in in_order
                if all(row["origin"].startswith(origin) and row["language"] == language for row in tablets[key])
            )
            return set(list(fitting)[: int(count)])

        breaker = shortest("train", "en")
        steps = {
            "Breaker": (breaker, lambda corpus: karum.align(corpus, llm=llm)),
            "Fixer": (shortest("Sentences", "en"), lambda corpus: karum.align(corpus, llm=llm)),
            "Versions": (
                shortest("Sentences", "de"),
                lambda corpus: karum.make_versions(llm, corpus=corpus, versions=1),
            ),
            "Labels": (shortest("published", "") | breaker, lambda corpus: karum.make_labels(llm=llm, corpus=corpus)),
        }
        for step, (ids, run) in steps.items():
            report(step, small_corpus(folder / step, ids), run)

        (page := pypdfium2.PdfDocument.new()).import_pages(
            pypdfium2.PdfDocument(data_folder() / "editions/text-blocks.pdf"), [0]
        )
        page.save(pdf := folder / "page.pdf")
        for step, windows in (("Blocks", False), ("Windows", True)):
            karum.mine(pdf, corpus=folder / f"{step}.db", workers=1)
            report(
                step,
                folder / f"{step}.db",
                lambda corpus, windows=windows: karum.mine(pdf, corpus=corpus, llm=llm, windows=windows, workers=1),
            )


if __name__ == "__main__":
    main(*sys.argv[1:]) if sys.argv[1:] else sys.exit(__doc__)
