import json
import multiprocessing
from pathlib import Path
from random import Random

import numpy as np
import pytest
import sacrebleu
from conftest import parse_csv, run
from hypothesis import given
from hypothesis import strategies as st
from threadpoolctl import threadpool_info

import karum
from karum.cores import become_a_worker
from karum.evaluation.pairwise import Pool

PIECES = [
    "a",
    "b",
    "ab",
    "the",
    "Aššur",
    "½",
    "2",
    "2.5",
    "𒀀",
    *'.,"(-',
    "<gap>",
    "&amp;",
    " ",
    " ",
    " ",
    "\n",
    "\u00a0",
]
texts = st.lists(st.sampled_from(PIECES), max_size=14).map("".join) | st.text(max_size=12)
pools = st.lists(texts, min_size=1, max_size=6)


def jaccard(ours, theirs):
    ours, theirs = set(ours.split()), set(theirs.split())
    return 100 * len(ours & theirs) / max(1, len(ours | theirs))


PEERS = {
    "chrf": lambda ours, theirs: sacrebleu.sentence_chrf(ours, [theirs]).score,
    "chrf_plus": lambda ours, theirs: sacrebleu.sentence_chrf(ours, [theirs], word_order=2).score,
    "bleu": lambda ours, theirs: sacrebleu.sentence_bleu(ours, [theirs]).score,
    "score": lambda *pair: (PEERS["bleu"](*pair) * PEERS["chrf_plus"](*pair)) ** 0.5,
    "jaccard": jaccard,
}


def table(name, pool):
    return np.array([[PEERS[name](ours, theirs) for theirs in pool] for ours in pool]) / 100


@pytest.mark.parametrize("name", PEERS)
@given(pool=pools)
def test_each_metric_equals_its_peer(name, pool):
    assert getattr(Pool(pool), name) == pytest.approx(table(name, pool), abs=1e-9)


def test_an_alphabet_too_large_for_64_bits_is_exact_too():
    pool = ["".join(map(chr, range(0x4E00 + start, 0x5600 + start))) for start in (0, 900)]
    assert Pool(pool).chrf == pytest.approx(table("chrf", pool))


@given(pools.filter(lambda pool: any(map(str.strip, pool))), st.randoms())
def test_the_choice_has_the_highest_mean_utility_with_repeats_counted(pool, random):
    pool = pool + random.choices(pool, k=3)
    means = (0.55 * table("chrf_plus", pool) + 0.25 * table("bleu", pool) + 0.2 * table("jaccard", pool)).mean(axis=1)
    chosen = karum.select(pool, "0.55*chrf++ + 0.25 bleu + 0.2*jaccard")
    assert chosen.strip() and means[pool.index(chosen)] == pytest.approx(means.max())


def test_repeats_and_weights_count_and_ties_go_to_the_first():
    assert karum.select(["He paid.", "I took."]) == "He paid."
    assert karum.select(["He paid.", "I took.", "I took."]) == "I took."
    assert karum.select(["He paid.", "I took.", "I took."], weights=[3, 1, 1]) == "He paid."
    assert karum.select(["", " ", "", "I took."]) == "I took." and karum.select(["", " "]) is None


@pytest.mark.parametrize(
    ("utility", "source", "wrong", "right"),
    [
        ("numbers", "2 me-at 45 TÚG", "24 textiles", "245 textiles"),
        ("figures", "a-na 4 ha-am-ša-tim", "in four weeks", "in 4 weeks"),
        ("names", "KIŠIB bu-za-zi", "Seal of Ennānum", "Seal of Buzāzu"),
        ("names", "IGI ku-li-a IGI e-lá-ma", "Before Kuliya.", "Before Kuliya, Elamma."),
        ("gaps", "a-na [x x] a-dí-in", "I gave it to him.", "I gave it to <gap>."),
    ],
)
def test_the_source_can_outvote_the_majority(utility, source, wrong, right):
    assert karum.select([wrong, wrong, right], "chrf++") == wrong
    assert karum.select([wrong, wrong, right], f"chrf++=1, {utility}=1", transliteration=source) == right


def test_the_command_keeps_ids_and_order_on_all_cores():
    random, words = Random(0), ["he", "gave", "took", "the", "silver", "tin", "to", "Kuliya", "Pūšu-kēn", "2", "minas"]
    pools = [[" ".join(random.choices(words, k=12)) for _ in range(20)] for _ in range(400)]
    lines = [json.dumps({"id": 400 - number, "candidates": pool}) for number, pool in enumerate(pools)]
    Path("pools.jsonl").write_text("\r\n".join([*lines, "", '{"id": "=x", "candidates": [""]}']), "utf-8-sig")
    result = run("select", "pools.jsonl", "--utility", "chrf++")
    expected = [{"id": 400 - number, "translation": karum.select(pool, "chrf++")} for number, pool in enumerate(pools)]
    assert list(map(json.loads, result.stdout.splitlines())) == [*expected, {"id": "=x", "translation": "<gap>"}]
    assert "line 402: every candidate is empty" in result.stderr
    assert parse_csv(run("select", "--format", "csv", stdin=lines[0]).stdout)[0]["id"] == "400"
    Path("pools.jsonl").write_text("\n".join([*lines, "{"]))
    assert run("select", "pools.jsonl", code=2).stdout == ""


@pytest.mark.parametrize(
    ("line", "utility", "message"),
    [
        ("[1]", "bleu", "line 1: not a JSON object"),
        ('{"id": 1, "candidates": "ab"}', "bleu", "line 1: 'candidates' must be a list of strings"),
        ('{"id": 1, "candidates": ["a"], "weights": [0]}', "bleu", "positive number"),
        (json.dumps({"candidates": ["a"] * 1001}), "bleu", "the limit for one pool"),
        ('{"id": 1, "candidates": ["a"]}', "numbers", "need the 'transliteration'"),
        ("", "blue", "Did you mean bleu"),
        ("", "0.5*", "not a name, or a mix"),
    ],
)
def test_bad_input_names_the_fault(line, utility, message):
    Path("pools.jsonl").write_text(line)
    with pytest.raises(karum.InputError, match=message):
        karum.select_file("pools.jsonl", utility=utility)


@pytest.mark.parametrize("start", ["fork", "spawn"])
def test_a_worker_keeps_numpy_to_one_thread(start, monkeypatch):
    monkeypatch.setenv("OPENBLAS_NUM_THREADS", "2")
    with multiprocessing.get_context(start).Pool(1, become_a_worker) as pool:
        assert {each["num_threads"] for each in pool.apply(threadpool_info) if each["user_api"] == "blas"} == {1}
