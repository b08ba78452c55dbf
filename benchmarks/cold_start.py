"""One sentence in a new process, against importing the libraries that any such program needs."""

import sys

from common import KARUM, side_by_side

SENTENCE = "2 ma-na KÙ.BABBAR a-dí-in"

seconds = side_by_side(
    {
        "imports alone": [sys.executable, "-c", "import ctranslate2, sentencepiece, numpy"],
        "karum translate": [KARUM, "translate", "--text", SENTENCE],
        "karum.translate": [sys.executable, "-c", f"import karum; karum.translate('{SENTENCE}')"],
        "karum --help": [KARUM, "--help"],
    },
    repeats=21,
)
for name, value in seconds.items():
    print(f"{name:16} {value:.3f} s  {value / seconds['imports alone']:.2f}×")
