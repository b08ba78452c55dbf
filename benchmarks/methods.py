"""What each method is worth: `methods.py decoding [MODEL TABLE...]`, or `methods.py training CORPUS`.

Each is taken away in turn, and the result is held against the whole by a paired bootstrap.
"""

import sys
from collections.abc import Sequence
from contextlib import nullcontext
from pathlib import Path
from tempfile import TemporaryDirectory
from unittest.mock import patch

from common import data_folder

import karum
from karum.evaluation.accuracy import name_accuracy, numeral_accuracy
from karum.evaluation.bootstrap import compare
from karum.evaluation.files import Item
from karum.evaluation.metrics import Statistics
from karum.pipeline.cards import TestSet, read_test_set
from karum.translation import drafter, segmenting

DEV = [data_folder() / "eval" / name for name in ("dev_sentences.csv", "dev_tablets.csv")]
SMALL = {
    "dataset.heldout_volumes": ["AKT 8"],
    "model.width": 128,
    "model.feed_forward": 384,
    "model.encoder_layers": 3,
    "training.steps": 1200,
    "training.batch_tokens": 2500,
    "training.learning_rate": 6e-3,
    "training.dropout": 0.1,
    "training.evaluations": 0,
}
TRAINING = {
    "All": {},
    "Another seed": {"training.seed": 2},
    "AdamW for Muon": {"training.optimizer": "adamw", "training.learning_rate": 3e-3},
    "No swaps or drills": {f"sampling.{key}": 0 for key in ("name_swap_rate", "number_swap_rate", "name_drills")},
    "Single sentences": {"sampling.run_weights": [1]},
    "No subword dropout": {"training.subword_dropout": 0},
}


def without(*names: str) -> dict[str, str]:
    return {"utility": " + ".join(term for term in drafter.DEFAULT_UTILITY.split(" + ") if not term.endswith(names))}


DECODING = {
    "All": ({}, nullcontext()),
    "Greedy": ({"beams": 1}, nullcontext()),
    "4 beams": ({"beams": 4}, nullcontext()),
    "Likelihood for chrf++": ({"utility": drafter.DEFAULT_UTILITY.replace("chrf++", "likelihood")}, nullcontext()),
    "No numbers or names": (without("numbers", "names"), nullcontext()),
    "No figures": (without("figures"), nullcontext()),
    "No style": (without("style"), nullcontext()),
    "No second try": ({}, patch.object(drafter, "_MOST_HALVINGS", 0)),
    "Sentences of 20 words": ({}, patch.object(segmenting, "_LONGEST_SENTENCE", 20)),
}


def report(name: str, texts: Sequence[str], whole: Sequence[str], pairs: TestSet) -> None:
    references, items = [english for _, english in pairs], [Item("", english, source) for source, english in pairs]
    ours = Statistics(texts, references)
    change = compare(ours, Statistics(whole, references))
    print(
        f"{name:22} {ours.score().score:.2f} {change.difference:+.2f}",
        "({:+.2f} to {:+.2f})".format(*change.interval),
        f"numerals {numeral_accuracy(texts, items)}  names {name_accuracy(texts, items)}",
        flush=True,
    )


def decoding(model: str = "bundled", *tables: str) -> None:
    pairs, drafts = [pair for path in tables or DEV for pair in read_test_set(path)], {}
    for name, (options, change) in DECODING.items():
        with change:
            drafts[name] = karum.Translator(model, **{"beams": 8, **options}).translate(source for source, _ in pairs)
        report(name, drafts[name], drafts["All"], pairs)


def training(corpus: str) -> None:
    drafts = {}
    with TemporaryDirectory() as folder:
        dataset = karum.build("default", data := Path(folder, "data"), corpus=corpus, overrides=SMALL)
        pairs = [(each.transliteration, each.translation) for each in dataset.heldout]
        for name, keys in TRAINING.items():
            karum.train("default", Path(folder, name), data=data, overrides=SMALL | keys)
            drafts[name] = karum.translate([source for source, _ in pairs], Path(folder, name))
            report(name, drafts[name], drafts["All"], pairs)


if __name__ == "__main__":
    {"decoding": decoding, "training": training}[sys.argv[1]](*sys.argv[2:])
