from pathlib import Path

import pytest
from conftest import exported, run, write_csv
from invented import DEBT, LETTER, LETTER_ENGLISH, invented_tablets

import karum
from karum.alignment.sentences import split_translation

HEADER = ["text_id", "transliteration", "translation"]
SENTENCES_HEADER = ["text_uuid", "sentence_obj_in_text", "translation", "first_word_spelling", "first_word_number"]


def aligned(*files):
    karum.import_files(*files)
    report = karum.align()
    return report, [(row["transliteration"], row["translation"]) for row in exported(level="sentence")]


def test_finds_the_sentences_of_whole_tablets(toy_corpus):
    found = [(row["transliteration"], row["translation"]) for row in exported(corpus=toy_corpus, level="sentence")]
    assert found == [pair for tablet in invented_tablets(200) for pair in tablet]


def test_translation_beyond_a_cut_short_source_stays_out_of_training():
    write_csv(
        "train.csv",
        HEADER,
        ["t", "2 ma-na KÙ.BABBAR", "2 minas of silver Ali-ahum received. Witnessed by Ennānum."],
        ["u", "KIŠIB ku-li-a", "Seal of Kuliya."],
    )
    report, _ = aligned("train.csv")
    assert "source cut short" in report.rejections
    dataset = karum.build("smoke", "dataset")
    assert [each.translation for each in [*dataset.train, *dataset.heldout]] == ["Seal of Kuliya."]
    assert "Witnessed by Ennānum." in [each.translation for each in dataset.rejected]


def test_cut_short_translation_pairs_only_its_own_words():
    write_csv("a.csv", HEADER, ["t", "3 GÍN a-lá-hu-um 4 GÍN en-na-num 7 GÍN bu-za-zu", "3 shekels: Ali-ahum;"])
    report, rows = aligned("a.csv")
    assert rows == [("3 GÍN a-lá-hu-um", "3 shekels: Ali-ahum;"), ("4 GÍN en-na-num 7 GÍN bu-za-zu", "")]
    assert report.rejections == {"translation cut short": 1}


def test_line_breaks_in_a_cell_are_the_only_sentence_breaks():
    lines = ["Seal of Kuliya. Seal of Elamma.", "Buzāzu received 5 minas of tin"]
    write_csv("a.csv", HEADER, ["t", "KIŠIB ku-li-a KIŠIB e-lá-ma 5 ma-na AN.NA bu-za-zu il5-qé", "\r\n".join(lines)])
    assert aligned("a.csv")[1] == [
        ("KIŠIB ku-li-a KIŠIB e-lá-ma", lines[0]),
        ("5 ma-na AN.NA bu-za-zu il5-qé", lines[1]),
    ]


def test_rows_that_share_a_tablet_are_kept_as_its_sentences():
    rows = [("KIŠIB ku-li-a KIŠIB e-lá-ma", "Seal of Kuliya. Seal of Elamma."), ("a-dí-in", "I gave it.")]
    assert aligned(write_csv("a.csv", HEADER, *(["t", *row] for row in rows)))[1] == rows


def test_anchors_survive_numerals_drift_and_disorder():
    text = "a-na-kam lá i-ba-ší <gap> a-ma-kam šu-qú-ul 2.5 ma-na AN.NA a-dí-in a-pu-tum ih-da"
    write_csv("texts.csv", ["oare_id", "transliteration"], ["t", text])
    write_csv(
        "sentences.csv",
        SENTENCES_HEADER,
        ["t", 30, "Please take care.", "a-pu-tum", 13],
        ["t", 3, "There is none here ...", "a-na-kam", 1],
        ["t", 12, "Pay it over there.", "a-ma-kam", 7],
        ["t", 20, "I gave 2 1/2 minas of tin.", "ma-na", 10],
    )
    assert [source for source, _ in aligned("sentences.csv", "texts.csv")[1]] == [
        "a-na-kam lá i-ba-ší <gap>",
        "a-ma-kam šu-qú-ul",
        "2 ½ ma-na AN.NA a-dí-in",
        "a-pu-tum ih-da",
    ]


def test_names_and_numbers_overrule_a_wrong_anchor():
    first, second = "KIŠIB ku-li-a DUMU e-lá-ma", "bu-za-zu ù en-na-num 7 ma-na AN.NA 12 TÚG il5-qé-ú"
    write_csv("texts.csv", ["oare_id", "transliteration"], ["t", f"{first} {second}"])
    write_csv(
        "sentences.csv",
        SENTENCES_HEADER,
        ["t", 1, "Seal of Kuliya son of Elamma.", "KIŠIB", 1],
        ["t", 2, "Buzāzu and Ennānum took 7 minas of tin, 12 textiles.", "il₅-qé-ú", 13],
    )
    assert [source for source, _ in aligned("sentences.csv", "texts.csv")[1]] == [first, second]


def test_degenerate_rows_do_not_stop_the_rest():
    rows = [
        ["a", "1.", "Nothing."],
        ["b", "a-dí-in", "(?)"],
        ["c", "[...]", "..."],
        ["d", "KIŠIB ku-li-a", "Seal of Kuliya."],
    ]
    assert ("KIŠIB ku-li-a", "Seal of Kuliya.") in aligned(write_csv("a.csv", HEADER, *rows))[1]


def test_nothing_to_align_is_an_error():
    karum.import_files(write_csv("a.csv", HEADER, ["t", "", "I gave it."]))
    with pytest.raises(karum.InputError, match="no tablet"):
        karum.align()


@pytest.mark.parametrize(
    "sentences",
    [
        ["Kuliya s. Elamma paid 2.5 minas (fem. plur.) to me.", "He left."],
        ["He said to me: ", '"Come here at once!" ', "So ... I came."],
        ["Witnesses: Kuliya; Elamma."],
        ["He paid 4? shekels and 2 sh. of tin.", "Did he?", "He did."],
    ],
)
def test_sentence_breaks(sentences):
    assert split_translation(" ".join(sentences)) == [each.strip() for each in sentences]


def test_one_tablet_alone_is_aligned_from_the_shipped_statistics():
    report, rows = aligned(write_csv("a.csv", HEADER, ["t", LETTER, LETTER_ENGLISH]))
    assert [source.split()[0] for source, _ in rows] == ["a-na", "5", "a-ma-kam", "šu-ma", "té-er-ta-kà"]
    assert report.sets == {"breaker": 1, "fixer": 0, "generator": 0}
    with karum.Corpus() as corpus:
        assert all(0.5 < pair.confidence <= 1 and pair.fit > 0 for pair in corpus.pairs(corpus.find("t")[0]))


def test_a_missing_sentence_leaves_its_words_unpaired():
    missing = "a-ma-kam 12 TÚG ku-ta-ni ša-ma-am-ma iš-tí en-na-nim šé-bi4-lam"
    english = [each for each in split_translation(LETTER_ENGLISH) if not each.startswith("There")]
    report, rows = aligned(write_csv("a.csv", HEADER, ["t", LETTER, "\n".join(english)]))
    assert rows[2] == (missing, "") and [target for _, target in rows if target] == english
    assert report.rejections == {"no sentence fits these words": 1}


@pytest.mark.parametrize("translation", ["Obverse too broken for translation.", "Hanunu owes 12 shekels of the"])
def test_a_remark_or_half_a_sentence_is_never_paired(translation):
    _, rows = aligned(write_csv("a.csv", HEADER, ["t", DEBT, translation]))
    assert not any(source and target for source, target in rows)


def test_untranslated_tablets_are_the_generator_set_and_are_cut_too():
    report, rows = aligned(write_csv("a.csv", HEADER, ["t", DEBT, ""]))
    assert report.sets["generator"] == 1 and (report.tablets, report.pairs) == (0, 0)
    assert " ".join(source for source, _ in rows) == DEBT and rows[-1] == ("IGI sà-li-a IGI za-ba-a", "")


def test_a_key_scores_the_aligner_and_needs_no_corpus():
    right = [["a", "KIŠIB ku-li-a", "Seal of Kuliya."], ["a", "2.5 GÍN AN.NA a-dí-in", "I gave 2 ½ shekels of tin."]]
    wrong = [["b", "KIŠIB", "Seal of Elamma."], ["b", "e-lá-ma 7 ma-na URUDU il5-qé", "He took 7 minas of copper."]]
    result = run("align", "--key", write_csv("key.csv", HEADER, *right, *wrong))
    assert result.stdout == "50.0% of boundaries exact (1 of 2, in 2 tablets); 2 are within one word.\n"
    assert not Path("karum.db").exists()
    assert "no boundary" in run("align", "--key", write_csv("key.csv", HEADER, right[0]), code=2).stderr


def test_statistics_can_be_learned_from_a_corpus_and_used_on_another(toy_corpus):
    run("align", "--learn", "toy.npz", "--corpus", toy_corpus)
    rows = [[number, *pair] for number, tablet in enumerate(invented_tablets(10, seed=5)) for pair in tablet]
    score = karum.score_alignment(write_csv("key.csv", HEADER, *rows), statistics="toy.npz")
    assert score.exact == score.boundaries == len(rows) - 10
    with pytest.raises(karum.InputError, match="does not hold statistics"):
        karum.align(toy_corpus, statistics="key.csv")


@pytest.mark.parametrize(
    ("source", "missing"),
    [
        ("3 GÍN a-lá-hu-um 7 GÍN bu-za-zu", ("", "4 shekels: Ennānum;")),
        ("3 GÍN a-lá-hu-um 4 GÍN en-na-num", ("", "7 shekels: Buzāzu.")),
    ],
)
def test_a_lists_entries_are_paired_one_by_one(source, missing):
    english = "3 shekels: Ali-ahum; 4 shekels: Ennānum; 7 shekels: Buzāzu."
    _, rows = aligned(write_csv("a.csv", HEADER, ["t", source, english]))
    assert rows[0] == ("3 GÍN a-lá-hu-um", "3 shekels: Ali-ahum;") and len(rows) == 3 and missing in rows


@pytest.mark.parametrize(
    "translation", ["Give 5 fine textiles to the", "Give 5 fine textiles", "Too broken for translation."]
)
def test_a_sentence_row_that_breaks_off_is_no_pair(translation):
    rows = [["t", "KIŠIB ku-li-a", "Seal of Kuliya."], ["t", "5 TÚG SIG5 a-na bu-za-zu ù en-na-nim dí-in", translation]]
    assert aligned(write_csv("a.csv", HEADER, *rows))[0].pairs == 1
