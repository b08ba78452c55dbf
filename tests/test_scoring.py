import json
import math
from pathlib import Path
from random import Random

import pytest
import sacrebleu
from conftest import run, write_csv
from hypothesis import given
from hypothesis import strategies as st
from invented import varied_tablets

import karum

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


@given(st.lists(st.tuples(*[st.text("ab1-\n š.,(\t\u00a0", max_size=24)] * 2), min_size=1, max_size=60))
def test_any_texts_score_as_in_sacrebleu(pairs):
    ours, theirs = map(list, zip(*pairs, strict=True))
    bleu, chrf, result = sacrebleu.BLEU(), sacrebleu.CHRF(word_order=2), karum.score(ours, theirs)
    assert [result.bleu, result.chrf] == [each.corpus_score(ours, [theirs]).score for each in (bleu, chrf)]
    assert result.signature == f"BLEU {bleu.get_signature()} chrF++ {chrf.get_signature()}"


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


def test_the_interval_holds_the_score_and_narrows_with_more_texts():
    def width(times):
        result = json.loads(
            run("score", line_file("a", OURS * times), line_file("b", THEIRS * times), "--details", "--json").stdout
        )
        assert result["interval"][0] < result["score"] < result["interval"][1]
        return result["interval"][1] - result["interval"][0]

    assert width(40) / width(10) == pytest.approx(0.5, abs=0.1)


def test_the_paired_test_tells_a_real_gain_from_luck():
    random = Random(0)
    references = [english for _, english in varied_tablets(60)]

    def system(name, slips):
        return line_file(
            name, (" ".join(word if random.random() > slips else "so" for word in text.split()) for text in references)
        )

    ours, twin, worse, expected = system("a", 0.2), system("b", 0.2), system("c", 0.3), line_file("ref", references)
    same, like, unlike = (karum.analyze_files(ours, expected, against=other).against for other in (ours, twin, worse))
    assert (same.difference, same.p_value) == (0, 1) and like.p_value > 0.05
    assert unlike.p_value < 0.01 and 0 < unlike.interval[0] < unlike.difference < unlike.interval[1]


def test_numerals_count_by_value_and_names_without_diacritics_and_the_report_shows_the_worst():
    write_csv(
        "ref.csv",
        ["id", "label", "transliteration", "translation"],
        [
            1,
            "Kt 1/k 1 (AKT 8 1)",
            "2 me-at 3 TÚG 0.5 GÍN",
            "He gave Pūšu-kēn's son 203 textiles, ½ shekel, in month 4.",
        ],
        [2, "AKT 5 2", "7 GÍN", "Then Kuliya paid 7 shekels <script>"],
    )
    write_csv(
        "hyp.csv", ["id", "translation"], [2, "Kulia paid 9."], [1, "He gave Pusu-ken 203 textiles and 1/2 shekel."]
    )
    output = run("score", "hyp.csv", "ref.csv", "--report", "report.html").stdout
    assert "numerals 66.7% (2 of 3)" in output and "names 50.0% (1 of 2)" in output
    page = Path("report.html").read_text(encoding="utf-8")
    assert all(group in page for group in ("AKT 8", "AKT 5", "6 to 10", "11 to 20")) and "<script>" not in page
    assert page.index("Kulia paid") < page.index("Pusu-ken")
    assert "would overwrite" in run("score", "hyp.csv", "ref.csv", "--report", "hyp.csv", code=2).stderr


def test_two_systems_tables_are_paired_by_id_even_where_the_references_have_none():
    tables = [
        write_csv(name, ["id", "translation"], *order(list(enumerate(OURS))))
        for name, order in (("a.csv", list), ("b.csv", reversed))
    ]
    assert karum.analyze_files(tables[0], line_file("ref.txt", THEIRS), against=tables[1]).against.difference == 0
