import json
import math
from pathlib import Path

import pytest
import sacrebleu
from conftest import run, write_csv

OURS = ["He paid 2 minas of silver to Kuliya.", "", "Seal of Pūšu-kēn, son of Sueyya"]
THEIRS = ["He gave 2 minas of silver to Kuliya.", "Come here, translation, and all!", "Seal of Pūšu-kēn son of Suēya."]


def expected():
    bleu = sacrebleu.corpus_bleu(OURS, [THEIRS]).score
    chrf = sacrebleu.corpus_chrf(OURS, [THEIRS], word_order=2).score
    return {"score": pytest.approx(math.sqrt(bleu * chrf)), "bleu": bleu, "chrf": chrf}


def scored(*files):
    result = json.loads(run("score", *files, "--json").stdout)
    assert "nw:2" in result.pop("signature")
    return result


def line_file(name, lines):
    Path(name).write_text("".join(f"{line}\n" for line in lines), encoding="utf-8")
    return name


def test_line_files_score_as_in_sacrebleu():
    assert scored(line_file("hyp.txt", OURS), line_file("ref.en", THEIRS)) == expected()


def test_tables_are_matched_by_id():
    write_csv("hyp.csv", ["id", "translation"], *reversed(list(enumerate(OURS))))
    line_file("ref.jsonl", (json.dumps({"id": key, "translation": text}) for key, text in enumerate(THEIRS)))
    assert scored("hyp.csv", "ref.jsonl") == expected()


def test_unequal_files_give_both_counts():
    error = run("score", line_file("hyp.txt", OURS[:1]), line_file("ref.txt", THEIRS), code=2).stderr
    assert "hyp.txt has 1 " in error and "ref.txt has 3" in error


def test_a_missing_id_is_named():
    files = (
        write_csv("hyp.csv", ["id", "translation"], ["a", "x"]),
        write_csv("ref.csv", ["id", "translation"], ["b", "x"]),
    )
    assert "'b'" in run("score", *files, code=2).stderr


def test_empty_files_have_no_score():
    assert "nothing to score" in run("score", line_file("a.txt", []), "a.txt", code=2).stderr
