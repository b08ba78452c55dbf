"""Whole commands against their peers: a plain CTranslate2 script on the same model and beams, and sacrebleu."""

import sys
from pathlib import Path
from tempfile import TemporaryDirectory

from common import KARUM, column, data_folder, distinct_passages, side_by_side, write_lines

from karum import normalize
from karum.translation.card import BUNDLED_MODEL

PLAIN_SCRIPT = """
import os, sys, ctranslate2, sentencepiece
folder, source, out, threads = sys.argv[1:]
tokenizer = sentencepiece.SentencePieceProcessor(folder + "/tokenizer.model")
cores = {"inter_threads": os.cpu_count(), "intra_threads": 1} if threads == "tuned" else {}
pieces = tokenizer.encode(open(source, encoding="utf-8").read().splitlines(), out_type=str)
results = ctranslate2.Translator(folder, **cores).translate_batch(pieces, beam_size=8, max_batch_size=32)
open(out, "w", encoding="utf-8").writelines(tokenizer.decode(each.hypotheses[0]) + "\\n" for each in results)
"""


def report(title: str, commands: dict[str, list[object]]) -> None:
    seconds = side_by_side(commands, repeats=3)
    ours = next(iter(seconds.values()))
    print(title)
    for name, value in seconds.items():
        print(f"  {name:34} {value:6.2f} s  {value / ours:.2f}×")


with TemporaryDirectory() as folder:
    source, out = Path(folder, "source.txt"), Path(folder, "out.txt")
    for count in (100, 1000):
        write_lines(source, [normalize(passage) for passage in distinct_passages(count)])
        in_python = f"import karum; karum.translate(open({str(source)!r}, encoding='utf-8'))"
        plain = [sys.executable, "-c", PLAIN_SCRIPT, BUNDLED_MODEL, source, out]
        commands = {
            "karum translate": [KARUM, "translate", source, "--lines", "--out", out],
            "karum.translate": [sys.executable, "-c", in_python],
            "CTranslate2, default threads": [*plain, "default"],
            "CTranslate2, a batch for each core": [*plain, "tuned"],
        }
        report(f"Translate {count:,} sentences", commands)

    files = [
        write_lines(Path(folder, release), column(data_folder() / release / "train.csv", "translation"))
        for release in ("deep-past", "deep-past-first-release")
    ]
    peer = [sys.executable, "-m", "sacrebleu", files[1], "-i", files[0], "-m", "bleu", "chrf", "--chrf-word-order", 2]
    report("Score train.csv's two releases", {"karum score": [KARUM, "score", *files], "sacrebleu": peer})
