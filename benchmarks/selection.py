"""`karum select` against fastchrf and a sacrebleu loop."""

import json
import sys
from pathlib import Path
from random import Random
from tempfile import TemporaryDirectory

from common import KARUM, column, data_folder, measure, write_lines

POOLS, CANDIDATES, LOOP_POOLS = 4000, 60, 20
READ = "import json, sys; pools = [json.loads(line)['candidates'] for line in open(sys.argv[1], encoding='utf-8')]\n"
FASTCHRF = f"""{READ}import fastchrf, numpy
for start in range(0, len(pools), 100):
    print(numpy.array(fastchrf.pairwise_chrf(pools[start : start + 100], pools[start : start + 100])).mean(2).argmax(1))
"""
SACREBLEU = f"""{READ}from sacrebleu.metrics import CHRF
metric = CHRF(word_order=2)
for pool in pools:
    print(max(pool, key=lambda ours: sum(metric.sentence_score(ours, [theirs]).score for theirs in pool)))
"""


def pools(count: int) -> list[str]:
    """Real sentences with a fifth of their words replaced. No candidate is repeated, so none is saved work."""
    random = Random(0)
    texts = column(data_folder() / "deep-past/Sentences_Oare_FirstWord_LinNum.csv", "translation")
    sentences, words = [text.split() for text in texts if 8 <= len(text.split()) <= 40], " ".join(texts).split()
    lines = []
    for number, sentence in enumerate(random.choices(sentences, k=count)):
        pool: dict[str, None] = {}
        while len(pool) < CANDIDATES:
            pool[" ".join(random.choice(words) if random.random() < 0.2 else word for word in sentence)] = None
        lines.append(json.dumps({"id": number, "candidates": list(pool)}, ensure_ascii=False))
    return lines


with TemporaryDirectory() as folder:
    lines = pools(POOLS)
    whole, part = write_lines(Path(folder, "all.jsonl"), lines), write_lines(Path(folder, "part"), lines[:LOOP_POOLS])
    results = {
        f"karum select --utility {utility}": measure(KARUM, "select", whole, "--utility", utility)[0]
        for utility in ("chrf++", "score")
    }
    results["fastchrf.pairwise_chrf"] = measure(sys.executable, "-c", FASTCHRF, whole)[0]
    loop = measure(sys.executable, "-c", SACREBLEU, part)[0]
    results[f"A sacrebleu loop, scaled from {LOOP_POOLS} pools"] = loop * POOLS / LOOP_POOLS
for name, seconds in results.items():
    print(f"{name:42} {seconds:7.1f} s  {seconds / next(iter(results.values())):.1f}×")
