"""The bundled model at its defaults, against ByT5-base's shape in CTranslate2 with 8-bit weights and 4 beams."""

import sys
from pathlib import Path
from tempfile import TemporaryDirectory

from common import KARUM, data_folder, measure, side_by_side
from shapes import random_byt5

# Each batch writes its references' mean length in bytes, which flatters it: a real one waits for its longest.
BYT5 = """
import csv, os, sys, ctranslate2
rows = list(csv.DictReader(open(sys.argv[1], encoding="utf-8")))
rows.sort(key=lambda row: -len(row["transliteration"].encode()))
model = ctranslate2.Translator(sys.argv[2], compute_type="int8", inter_threads=os.cpu_count(), intra_threads=1)
results = []
for batch in (rows[start : start + 12] for start in range(0, len(rows), 12)):
    length = sum(len(row["translation"].encode()) for row in batch) // len(batch)
    pieces = [[*row["transliteration"].encode().decode("latin-1"), "</s>"] for row in batch]
    results += model.translate_batch(pieces, beam_size=4, max_decoding_length=length, asynchronous=True)
print([each.result() for each in results])
"""

table = data_folder() / "eval/dev_sentences.csv"
with TemporaryDirectory() as scratch:
    measure(KARUM, "convert", random_byt5("base", Path(scratch, "original")), "--out", Path(scratch, "converted"))
    ours = side_by_side({"karum": [KARUM, "translate", table]}, repeats=3)["karum"]
    theirs = measure(sys.executable, "-c", BYT5, table, Path(scratch, "converted"))[0]
print(f"karum translate {ours:.1f} s; ByT5-base's shape {theirs:.0f} s: {theirs / ours:.0f}×")
