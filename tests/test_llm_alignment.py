"""The breaker and the fixer."""

from pathlib import Path

import pytest
from conftest import exported, run, write_csv
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st
from invented import DEBT, DEBT_ENGLISH, LETTER, LETTER_ENGLISH, invented_tablets

import karum
from karum.alignment.aligner import jobs_in, run_jobs
from karum.alignment.asking import links_from, question_about
from karum.alignment.statistics import load_statistics
from karum.alignment.tasks import pairs_of
from karum.alignment.word_model import WordModel
from karum.llm.questions import BadReply, Reply, as_json

HEADER = ["id", "transliteration", "translation"]
# The aligner cuts the debt after its 7th word, and this after the 8th.
MOVED = [([1, 1], [1, 9]), ([2, 2], [10, 16]), ([3, 3], [17, 20])]


def reply(ranges):
    return {"pairs": [{"sentences": sentences, "words": words} for sentences, words in ranges]}


def pairs():
    with karum.Corpus() as corpus:
        return [pair for tablet in corpus.tablets() for reading in tablet for pair in corpus.pairs(reading)]


@pytest.fixture
def debt():
    written = "1. " + DEBT.replace(" iš-tù", "\n2. iš-tù").replace("ha-nu-nu", "ḫa-nu-[nu]")
    karum.import_files(write_csv("a.csv", HEADER, ["debt", written, DEBT_ENGLISH]))
    karum.align()
    return pairs()


def test_a_good_reply_moves_the_breaks_and_no_letter_and_stays_through_later_alignments(llm, debt):
    lexicon = write_csv("lexicon.csv", ["type", "form", "norm", "lexeme"], ["word", "KÙ.BABBAR", "kaspam", "kaspu"])
    karum.import_files(lexicon, write_csv("dictionary.csv", ["word", "definition"], ["kaspu I", '"silver" [KÙ]']))
    llm.script = lambda _: reply(MOVED)
    assert "An LLM found the breaks of 3." in run("align", "--llm", "m").stdout
    (call,) = llm.calls
    assert call.facts["lines"] == {"1": 1, "2": 9} and "silver" in call.facts["glossary"]["KÙ.BABBAR"]
    moved = pairs()
    assert [(each.method, len(each.source.split())) for each in moved] == [("llm", 9), ("llm", 7), ("llm", 4)]
    assert [each.confidence > 0.5 for each in moved] == [False, False, True]
    for side in ("transliteration", "translation"):
        assert [word for each in moved for word in getattr(each, side).split()] == [
            word for each in debt for word in getattr(each, side).split()
        ]
    assert karum.align(llm="m").llm.calls == 0
    karum.import_files(write_csv("b.csv", HEADER, ["letter", LETTER, LETTER_ENGLISH]))
    assert moved[0].source in [each.transliteration for each in karum.build("smoke", "dataset").train]
    karum.align(forget_llm=True)
    assert [each.source for each in pairs()[:3]] == [each.source for each in debt] and len(llm.calls) == 1


@pytest.mark.parametrize(
    ("ranges", "fault"),
    [
        (MOVED[:2], "the tablet is not covered"),
        (MOVED[::-1], "ranges out of order"),
        ([([1, 1], [1, 9]), ([2, 3], [9, 20])], "ranges out of order"),
        ([([1, 1], [1, 7]), ([2, 3], [9, 20])], "ranges out of order"),
        ([([1, 3], [1, 21])], "not a range"),
        ([([1, 3], [0, 19])], "not a range"),
        ([([1, 2, 3], [1, 20])], "not a range"),
        ([([1, 1], [1, 1]), ([2, 2], [2, 2]), ([3, 3], [3, 20])], "the lengths differ too much"),
        ([([1, 3], []), ([], [1, 20])], "too little paired"),
        ([], "the tablet is not covered"),
    ],
)
def test_a_bad_reply_is_retried_with_the_reason_and_then_the_aligners_result_stands(llm, debt, ranges, fault):
    llm.script = lambda _: reply(ranges)
    assert karum.align(llm="m").llm.faults == {fault: 1} and pairs() == debt
    assert len(llm.calls) == 2 and llm.calls[1].fault.startswith(fault)


def test_whatever_passes_keeps_all_of_the_scholars_text(debt):
    with karum.Corpus() as corpus:
        run_jobs(jobs := jobs_in(corpus), known := load_statistics(None))
    ((reading, task),), (own,), model, passed = jobs[0].tasks, jobs[0].links, WordModel(known.counts), []

    @settings(max_examples=150, suppress_health_check=list(HealthCheck))
    @given(st.integers(4, 12), st.integers(12, 20), st.sampled_from([0, 0, 0, 1, -1]), st.integers(0, 3))
    def check(first, second, slip, dropped):
        ranges = [([1, 1], [1, first]), ([2, 2], [first + 1 + slip, second]), ([3, 3], [second + 1, 20])]
        if dropped < 3:
            ranges[dropped : dropped + 1] = [(ranges[dropped][0], []), ([], ranges[dropped][1])]
        try:
            lengths = question_about(task, own, [], model).result_of(Reply(as_json(reply(ranges))))
        except BadReply:
            return
        passed.append(found := list(pairs_of(reading, task, links_from(lengths, task, own, model))))
        assert not slip and " ".join(each.translation for each in found).split() == DEBT_ENGLISH.split()
        assert " ".join(each.transliteration for each in found).split() == reading.edition.transliteration.split()

    check()
    assert len(passed) > 5


def test_the_editors_own_line_breaks_are_kept(llm):
    karum.import_files(write_csv("a.csv", HEADER, ["debt", DEBT, DEBT_ENGLISH.replace(". ", ".\n")]))
    llm.script = lambda call: reply(MOVED if call.fault else [([1, 2], [1, 16]), ([3, 3], [17, 20])])
    assert karum.align(llm="m").llm_pairs == 3 and llm.calls[1].fault.startswith("sentences joined")


def test_the_fixer_gets_the_anchors_as_hints(llm):
    anchors = zip(DEBT_ENGLISH.split(". "), ["GÍN", "a-na", "nowhere"], [2, 13, 17], strict=True)
    columns = ["text_uuid", "translation", "first_word_spelling", "first_word_number"]
    sentences = write_csv("sentences.csv", columns, *(["debt", *row] for row in anchors))
    karum.import_files(write_csv("texts.csv", HEADER[:2], ["debt", DEBT]), sentences)
    llm.script = lambda _: reply(MOVED)
    assert karum.align(llm="m").llm_pairs == 3
    assert llm.calls[0].facts["hints"] == {"1": 1, "2": 13} and "hints" in llm.calls[0].prompt


def test_only_the_unsure_are_sent_on_request_and_a_dry_run_changes_nothing(llm):
    sure = [
        "sure",
        "KIŠIB ku-li-a DUMU e-lá-ma 5 ma-na AN.NA a-dí-in",
        "Seal of Kuliya son of Elamma. I gave 5 minas of tin.",
    ]
    unsure = ["unsure", "li-ba-kà lá i-ma-ra-aṣ", "Do not worry. I have sent you 20 minas of good copper with Kuliya."]
    karum.import_files(write_csv("a.csv", HEADER, sure, unsure, ["bare", LETTER, ""]))
    before = Path("karum.db").read_bytes()
    assert run("align", "--llm", "m", "--dry-run").stdout.startswith("Dry run: 2 calls to m")
    assert Path("karum.db").read_bytes() == before and not llm.calls
    llm.script = lambda _: "no"
    karum.align(llm=karum.LLM("m", attempts=1), only_unsure=True)
    assert [call.facts["sentences"]["1"] for call in llm.calls] == ["Do not worry."]
    assert len(exported(level="sentence")) > 4


def test_a_key_scores_the_llm_beside_the_aligner(llm):
    tablets = invented_tablets(4)
    write_csv(
        "key.csv", ["text_id", *HEADER[1:]], *([name, *pair] for name, each in enumerate(tablets) for pair in each)
    )

    def script(call):
        assert call.facts.keys() == {"may_join", "sentences", "words"}, "nothing may give the answer away"
        index = [[target for _, target in each] for each in tablets].index(list(call.facts["sentences"].values()))
        ends = [0]
        for source, _ in tablets[index]:
            ends.append(ends[-1] + len(source.split()))
        ends[1] += index == 1
        ranges = [([number, number], [ends[number - 1] + 1, ends[number]]) for number in range(1, len(ends))]
        return reply(ranges) if index else "nonsense"

    llm.script = script
    score = karum.score_alignment("key.csv", llm="m")
    assert score.offline == karum.score_alignment("key.csv") and score.offline.exact == score.boundaries
    assert (score.exact, score.passed[0].tablets) == (score.boundaries - 1, 3)
    printed = run("align", "--llm", "m", "--key", "key.csv").stdout
    assert "The aligner alone: 100.0%" in printed and "3 of 4 questions" in printed and "0 calls" in printed
    assert not Path("karum.db").exists()
