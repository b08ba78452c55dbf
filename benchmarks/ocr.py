"""karum's OCR against Tesseract's `script/Latin`: pages a second on the same cores, and errors on real print.

usage: python benchmarks/ocr.py speed | words | print READINGS

`words` mines the data folder's scans, and tablets of eval/ set in two fonts that the recogniser has not seen.
READINGS is a folder with a crop-N.txt for each crop-N.png of the data folder.
"""

import os
import re
import subprocess
import sys
import tempfile
import time
import unicodedata
from concurrent.futures import ThreadPoolExecutor
from contextlib import chdir
from pathlib import Path

import pypdfium2
from common import KARUM, column, data_folder, measure
from rapidfuzz.distance import Levenshtein

import karum
from karum.cores import core_count

sys.path.append(str(Path(__file__).parents[1] / "tests"))
from scanning import FAMILIES, edition, scanned

_ALIKE = str.maketrans("‘’′ʾ“”–—", "''''\"\"--", "{}")


def tesseract(image, *flags):
    listed = subprocess.run(["tesseract", "--list-langs"], capture_output=True, text=True, check=True).stdout.split()
    command = ["tesseract", image, "-", "-l", "Latin" if "Latin" in listed else "script/Latin", *flags]
    one_thread = {**os.environ, "OMP_THREAD_LIMIT": "1"}  # A process for each core is its fastest way.
    return subprocess.run(command, capture_output=True, text=True, check=True, env=one_thread).stdout


def unseen_tablets(start, count):
    table = data_folder() / "eval/dev_tablets.csv"
    pairs = zip(column(table, "transliteration"), column(table, "translation"), strict=True)
    rows = [(f"Kt 93/k {101 + 7 * n}", karum.normalize(source), target) for n, (source, target) in enumerate(pairs)]
    return rows[start : start + count]


def speed():
    """Tesseract is handed each page as an image, for free, and does no layout of tablets."""
    book = scanned("book.pdf", edition("clean.pdf", "NotoSerif", "blocks", unseen_tablets(0, 103)), 300)
    for pdf in (*sorted((data_folder() / "editions").glob("scan-*.pdf")), book):
        images = []
        for number, page in enumerate(pypdfium2.PdfDocument(pdf)):
            picture = next(page.get_objects([pypdfium2.raw.FPDF_PAGEOBJ_IMAGE]))
            picture.get_bitmap().to_pil().convert("L").save(name := f"{number}.pgm")
            images.append(name)
        ours, _ = measure(KARUM, "mine", pdf, "--no-cache", "--corpus", f"{pdf.stem}.db")
        start = time.perf_counter()
        with ThreadPoolExecutor(core_count()) as pool:
            list(pool.map(tesseract, images))
        theirs, pages = time.perf_counter() - start, len(images)
        rates = f"karum {pages / ours:.1f} a second, Tesseract {pages / theirs:.1f}"
        print(f"{pdf.name}, {pages} pages: {rates}; ratio {theirs / ours:.2f}")


def words_right(pdf, key):
    corpus = Path(f"{pdf.stem}.db")
    karum.mine(pdf, corpus=corpus, cache=False)
    karum.export("found.csv", corpus=corpus)
    shares = []
    for place, name, side in (1, "transliteration", "source"), (2, "translation", "target"):
        found = dict(zip(column(Path("found.csv"), "label"), column(Path("found.csv"), name), strict=True))
        pairs = [(found.get(row[0], "").split(), karum.normalize(row[place], side).split()) for row in key]
        errors = sum(Levenshtein.distance(*pair) for pair in pairs)
        shares.append(f"{name} {1 - errors / sum(len(right) for _, right in pairs):.1%}")
    print(f"{pdf.stem}: {sum(row[0] in found for row in key)} of {len(key)} labels; {', '.join(shares)}")


def words():
    for name in ("scan-columns", "scan-blocks", "broken-font"):
        pdf = data_folder() / f"editions/{name}.pdf"
        cells = (column(pdf.with_suffix(".key.csv"), each) for each in ("label", "transliteration", "translation"))
        words_right(pdf, list(zip(*cells, strict=True)))
    for number, family in enumerate(FAMILIES):
        for place, (layout, dpi) in enumerate((("columns", 300), ("blocks", 200))):
            key = unseen_tablets(40 * number + 20 * place, 20)
            words_right(scanned(f"{family}-{layout}-{dpi}.pdf", edition("clean.pdf", family, layout, key), dpi), key)


def printed(readings):
    """Height above the line and the shapes of quotes and dashes are not counted, since Tesseract does not tell them."""

    def plain(text):
        return re.sub(r"\s+", " ", unicodedata.normalize("NFKC", text).translate(_ALIKE)).strip()

    totals = {"characters": 0, "karum": 0, "Tesseract": 0}
    for image in sorted((data_folder() / "print").glob("crop-*.png")):
        right = plain((readings / f"{image.stem}.txt").read_text(encoding="utf-8"))
        ours = Levenshtein.distance(plain("".join(karum.read_print(image, cache=False))), right)
        theirs = min(Levenshtein.distance(plain(tesseract(image, "--psm", mode)), right) for mode in "346")
        print(f"{image.name}: {len(right)} characters; errors: karum {ours}, Tesseract at its best {theirs}")
        totals = {
            key: total + more for (key, total), more in zip(totals.items(), (len(right), ours, theirs), strict=True)
        }
    print(totals)


if __name__ == "__main__":
    os.environ["KARUM_DATA"] = str(data_folder().resolve())
    task = {"speed": speed, "words": words, "print": printed}.get("".join(sys.argv[1:2])) or sys.exit(__doc__)
    folders = [Path(each).resolve() for each in sys.argv[2:]]
    with tempfile.TemporaryDirectory() as scratch, chdir(scratch):
        task(*folders)
