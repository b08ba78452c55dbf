"""Whole `karum mine` against pdfplumber's plain `extract_text` on the same cores; and its memory as the pages grow.

The input is the born-digital editions of the data folder, repeated into one PDF. The cache is off.
"""

import sys
import tempfile
from concurrent.futures import ProcessPoolExecutor
from itertools import cycle, repeat
from pathlib import Path

import pdfplumber
import pypdfium2
from common import KARUM, data_folder, measure

from karum.cores import core_count


def extract(path, first):
    with pdfplumber.open(path) as pdf:
        for page in pdf.pages[first :: core_count()]:
            page.extract_text()
            page.close()


def book(path, pages):
    files = sorted((data_folder() / "editions").glob("text-*.pdf"))
    whole = pypdfium2.PdfDocument.new()
    for file in cycle(files):
        if len(whole) >= pages:
            whole.save(path)
            return len(whole)
        whole.import_pages(pypdfium2.PdfDocument(file))


if __name__ == "__main__" and sys.argv[1:]:
    with ProcessPoolExecutor(core_count()) as pool:
        list(pool.map(extract, repeat(sys.argv[1]), range(core_count())))
elif __name__ == "__main__":
    with tempfile.TemporaryDirectory() as name:
        for size in (30, 250, 1000):
            pdf = Path(name, f"{size}.pdf")
            with ProcessPoolExecutor(1) as apart:  # A child's peak memory starts from its parent's.
                pages = apart.submit(book, pdf, size).result()
            ours, memory = measure(KARUM, "mine", pdf, "--no-cache", "--corpus", pdf.with_suffix(".db"))
            theirs, _ = measure(sys.executable, __file__, pdf)
            rates = f"karum {pages / ours:.0f} a second, pdfplumber {pages / theirs:.0f}"
            print(f"{pages:,} pages: {rates}; ratio {theirs / ours:.2f}; largest process {memory:.0f} MB")
