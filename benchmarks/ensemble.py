"""An ensemble of ByT5-small's shape, against transformers with sacrebleu and against a hand-written script."""

import sys
from pathlib import Path
from tempfile import TemporaryDirectory

from common import KARUM, column, data_folder, measure, side_by_side, write_lines
from shapes import random_byt5

import karum

MODELS, SENTENCES, OUTPUT_BYTES = 2, 24, 100
READ = (
    "import os, sys; sources = open(sys.argv[1], encoding='utf-8').read().splitlines(); pools = [[] for _ in sources]\n"
)
SELECT = """
from sacrebleu.metrics import CHRF
metric = CHRF(word_order=2)
for pool in pools:
    print(max(pool, key=lambda ours: sum(metric.sentence_score(ours, [theirs]).score for theirs in pool)))
"""
TRANSFORMERS = f"""{READ}import transformers
order = sorted(range(len(sources)), key=lambda index: len(sources[index].encode()))
for folder in sys.argv[2:]:
    model, tokenizer = transformers.T5ForConditionalGeneration.from_pretrained(folder), transformers.ByT5Tokenizer()
    for batch in (order[start : start + 8] for start in range(0, len(order), 8)):
        inputs = tokenizer([sources[index] for index in batch], padding=True, return_tensors="pt")
        ids = model.generate(**inputs, num_beams=4, num_return_sequences=4, max_new_tokens={OUTPUT_BYTES})
        for place, text in enumerate(tokenizer.batch_decode(ids, skip_special_tokens=True)):
            pools[batch[place // 4]].append(text)
{SELECT}"""
HAND_WRITTEN = f"""{READ}import ctranslate2
pieces = [[*source.encode().decode("latin-1"), "</s>"] for source in sources]
for folder in sys.argv[2:]:
    model = ctranslate2.Translator(folder, compute_type="int8", inter_threads=os.cpu_count(), intra_threads=1)
    options = dict(beam_size=4, num_hypotheses=4, max_decoding_length={OUTPUT_BYTES})
    for pool, result in zip(pools, model.translate_batch(pieces, max_batch_size=12, **options)):
        pool += ["".join(each) for each in result.hypotheses]
    del model
{SELECT}"""

with TemporaryDirectory() as scratch:
    folder = Path(scratch)
    texts = map(karum.normalize, column(data_folder() / "eval/dev_sentences.csv", "transliteration"))
    sources = write_lines(folder / "sources.txt", [text for text in texts if 50 < len(text.encode()) < 160][:SENTENCES])
    originals = [random_byt5("small", folder / f"original-{seed}", seed) for seed in range(MODELS)]
    converted = [folder / f"converted-{seed}" for seed in range(MODELS)]
    for original, target in zip(originals, converted, strict=True):
        print(f"karum convert, once for each model: {measure(KARUM, 'convert', original, '--out', target)[0]:.1f} s")
    tables = [f"[[models]]\nname = '{each.name}'" for each in converted]
    ensemble = write_lines(folder / "ensemble.toml", [f"max_tokens = {OUTPUT_BYTES}", *tables])
    commands = {
        "karum translate": [KARUM, "translate", sources, "--lines", "--model", ensemble, "--no-cache"],
        "A hand-written CTranslate2 script": [sys.executable, "-c", HAND_WRITTEN, sources, *converted],
    }
    seconds = side_by_side(commands, repeats=3)
    seconds["transformers.generate and sacrebleu"] = measure(sys.executable, "-c", TRANSFORMERS, sources, *originals)[0]
for name, value in seconds.items():
    print(f"{name:36} {value:6.1f} s  {value / seconds['karum translate']:.2f}×")
