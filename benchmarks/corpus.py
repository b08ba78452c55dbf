"""Import, align and build the Kaggle folder, and ten times as much."""

import csv
import re
import uuid
from pathlib import Path
from random import Random
from tempfile import TemporaryDirectory

from common import KARUM, data_folder, measure

TABLET_FILES = ("train.csv", "published_texts.csv", "Sentences_Oare_FirstWord_LinNum.csv")
SIGNS = ("ša", "ku", "na", "ma", "ta", "ri", "ni", "lá", "um", "im", "kà", "tí")


def variant(row: dict[str, str], copy: int) -> dict[str, str]:
    """The row under another id, with no label and a fifth of its longer words changed, so that none can be skipped."""

    def respell(word: re.Match[str]) -> str:
        random = Random(f"{copy} {word[0]}")
        return f"{word[0]}-{random.choice(SIGNS)}" if random.random() < 0.2 else word[0]

    changed = dict(row)
    for column, cell in row.items():
        if column in ("oare_id", "text_uuid"):
            changed[column] = str(uuid.uuid5(uuid.NAMESPACE_OID, f"{copy} {cell}"))
        elif column in ("label", "excavation_no", "display_name"):
            changed[column] = ""
        elif column in ("transliteration", "first_word_spelling"):
            changed[column] = re.sub(r"\w+(?:-\w+){2,}", respell, cell)
    return changed


def multiply(source: Path, folder: Path, times: int) -> Path:
    folder.mkdir()
    for path in source.iterdir():
        (folder / path.name).write_bytes(path.read_bytes())
    for name in TABLET_FILES:
        with (source / name).open(encoding="utf-8-sig", newline="") as stream:
            rows = list(csv.DictReader(stream))
        with (folder / name).open("a", encoding="utf-8", newline="") as stream:
            csv.DictWriter(stream, rows[0]).writerows(variant(row, copy) for copy in range(1, times) for row in rows)
    return folder


totals = []
for times in (1, 10):
    with TemporaryDirectory() as scratch:
        files = multiply(data_folder() / "deep-past", Path(scratch, "files"), times)
        steps = [["import", files], ["align"], ["build", "default", "--out", Path(scratch, "dataset")]]
        steps += [["audit"], ["export", "--out", Path(scratch, "tablets.csv")]]
        results = [measure(KARUM, *step, "--corpus", Path(scratch, "karum.db")) for step in steps]
    for step, (seconds, megabytes) in zip(steps, results, strict=True):
        print(f"{times:2}× {step[0]:7} {seconds:6.1f} s {megabytes:6.0f} MB", flush=True)
    totals.append(sum(seconds for seconds, _ in results[:3]))
print(f"import, align and build: {totals[0]:.0f} s, and {totals[1]:.0f} s, which is {totals[1] / totals[0]:.1f}×")
