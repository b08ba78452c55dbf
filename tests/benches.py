"""A small invented corpus, and a real workbench server on it."""

import os
import signal
import subprocess
import sys
from contextlib import contextmanager

from conftest import write_csv
from invented import DEBT, DEBT_ENGLISH, LETTER, LETTER_ENGLISH

import karum

OARE_ID = "00000000-0000-4000-8000-000000000001"
# The words between the sentences could go with either, so the aligner is in doubt.
DOUBTFUL = (
    "KÙ.BABBAR šu-qú-ul ù a-ma-kam a-ha-ma AN.NA le-qé ù a-ma-kam a-ha-ma URUDU dí-in",
    "Pay the silver at once.\nTake the tin as well.\nSell all of the copper.",
)


def library_files():
    tablets = [
        (OARE_ID, "Kt 94/k 9001", LETTER, LETTER_ENGLISH),
        ("P999001", "CCT 9 12a", DEBT, DEBT_ENGLISH),
        ("t3", "BIN 9 3", *DOUBTFUL),
    ]
    lexicon = [("word", "KÙ.BABBAR", "kaspum", "kaspu"), ("PN", "ku-li-a", "Kuliya", "Kuliya")]
    return [
        write_csv("tablets.csv", ["text_id", "label", "transliteration", "translation"], *tablets),
        write_csv("lexicon.csv", ["type", "form", "norm", "lexeme"], *lexicon),
        write_csv("dictionary.csv", ["word", "definition"], ["kaspu I", '"silver"; "money"']),
    ]


def library():
    karum.import_files(*library_files())
    karum.align()


@contextmanager
def served(*flags, python=sys.executable, **environment):
    """The address that `karum serve` prints. It must stop cleanly on Ctrl-C."""
    command = [python, "-m", "karum", "serve", "--port", "0", *flags]
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "encoding": "utf-8"}
    with subprocess.Popen(command, env=os.environ | environment, **pipes) as server:
        try:
            yield server.stdout.readline().split()[-1]
        finally:
            server.send_signal(signal.SIGINT)
            _, messages = server.communicate(timeout=30)
    assert server.returncode == 0 and "Traceback" not in messages, messages
