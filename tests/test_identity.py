from pathlib import Path
from uuid import UUID

import pytest
from conftest import exported, run, write_csv
from hypothesis import given
from hypothesis import strategies as st
from invented import DEBT, DEBT_ENGLISH, LETTER, LETTER_ENGLISH

import karum
from karum.notation.labels import citations

HEADER = ["id", "label", "transliteration", "translation"]
GERMAN = "Sage zu Kuliya, so spricht Elamma: Ich habe dir das Silber geschickt, und du hast es mir nicht bezahlt."


def imported(*files):
    """Each argument is the rows of one file."""
    for number, rows in enumerate(files):
        report = karum.import_files(write_csv(f"{'abcdef'[number]}.csv", HEADER, *rows))
    return report


@pytest.mark.parametrize(
    "spellings",
    [
        [
            "Kt 88/k 71",
            "kt. 88/k, 71",
            "Kt.88/K.071",
            "88/k 71",
            "Kt_88_k_71",
            "kt88k71",
            "Cuneiform Tablet Kt 88/k 71 (AKT 7a 5)",
        ],
        ["CCT 4 12a", "CCT IV, 12a", "C.C.T. 4, pl. 12 a", "CCT 04, 012A tablet"],
        ["AKT 6a 106", "AKT VIa 106", "AKT VI-a, no. 106"],
        ["Kt a/k 71b", "Kt a/k 71/b", "Kt-a-k 71 B"],
        ["TC 3 91", "TCL 21, 091"],
        ["Prag I 438", "Prag 438"],
    ],
)
def test_spellings_of_a_label_give_one_name(spellings):
    assert len({citations(each)[0] for each in spellings}) == 1


def test_different_tablets_have_different_names():
    labels = [
        "Kt 88/k 71",
        "Kt 88/k 71a",
        "Kt 88/k 71 envelope",
        "Kt 88/t 71",
        "Kt 88/k 7",
        "CCT 4 12",
        "CCT 41 2",
        "CCT 4 12b",
    ]
    assert len({citations(each)[0] for each in labels}) == len(labels)
    assert not any(map(citations, ["letter", "Text 1", "12", "?", ""]))


@given(st.lists(st.sampled_from([*"ktcIVXab0189/ .,-+()|", "Kt ", "env", "P000001"]), max_size=30).map("".join))
def test_case_and_padding_never_change_a_name(label):
    assert citations(f"  {label.upper()} ") == citations(label)


def test_labels_p_numbers_and_aliases_resolve_to_one_tablet():
    write_csv(
        "published.csv",
        ["oare_id", "label", "aliases", "cdli_id", "transliteration"],
        [UUID(int=1), "Kt 88/k 71", "CCT 4 12a|BM 100001", "P000007", "a-na ku-li-a"],
        [UUID(int=2), "Kt 88/k 72", "", "", "a-na e-lá-ma"],
    )
    Path("cdli.atf").write_text("&P000007 = Unpublished\n1. a-na ku-li-a\n")
    imported(
        [["x", "kt. 88/k, 71", "a-na ku-li-a", "To Kuliya."]], [["y", "CCT IV, 12a", "a-na ku-li-a", "For Kuliya."]]
    )
    assert karum.import_files("cdli.atf", "published.csv").tablets == 2
    assert [row["text_id"] for row in exported()] == [str(UUID(int=number)) for number in (1, 1, 2)]
    with karum.Corpus() as corpus:
        assert {corpus.find(name)[0].text_id for name in ("y", "BM 100001", "P000007")} == {str(UUID(int=1))}


def test_an_unlabelled_copy_in_another_notation_is_found_by_its_text():
    copy = LETTER.replace("š", "sz").replace("qí", "qi2").replace("a-ma-kam", "[x x]")
    assert (
        imported([["1", "CCT 4 12a", LETTER, ""], ["2", "", DEBT, ""]], [["z", "", copy, LETTER_ENGLISH]]).tablets == 2
    )
    row = exported()[0]
    assert (row["text_id"], row["label"], row["translation"]) == ("1", "CCT 4 12a", LETTER_ENGLISH)


@pytest.mark.parametrize(
    ("first", "second"),
    [
        (["1", "Kt 88/k 71", DEBT], ["2", "Kt 88/k 71 envelope", f"KIŠIB ku-li-a {DEBT}"]),
        (["1", "Kt 88/k 71", DEBT], ["2", "Kt 88/k 90", DEBT]),
        ([UUID(int=1), "", DEBT], [UUID(int=2), "", DEBT]),
        (["1", "", DEBT], ["2", "", DEBT.replace("12", "7").replace("3", "9")]),
    ],
)
def test_envelopes_duplicates_and_like_debts_stay_apart_but_are_a_family(first, second):
    assert imported([[*first, ""]], [[*second, ""]]).tablets == 2
    assert len(karum.audit().findings.families) == 1


def test_a_volume_as_every_rows_label_joins_nothing():
    assert imported([[number, "AKT 8", f"{number} GÍN a-dí-in", ""] for number in range(1, 15)]).tablets == 14
    assert not karum.audit().findings.families


def test_a_conflict_is_reported_with_both_origins_and_stays_on_one_side():
    source = "KÙ.BABBAR lá i-dí-in"
    write_csv("a.csv", HEADER, ["1", "Kt 88/k 71", source, "He gave the silver."], ["5", "", DEBT, DEBT_ENGLISH])
    write_csv("b.csv", HEADER, ["2", "kt. 88/k, 71", source, "He did not give the silver."])
    for message in (run("import", "a.csv", "b.csv").stderr, run("audit").stdout):
        assert 'differ in a negation: a.csv:2 has "He gave the silver.", and b.csv:2 has "He did not give' in message
    for fold in (1, 2):
        Path("recipe.toml").write_text(f"[dataset]\nfolds = 2\nheldout_fold = {fold}")
        dataset = karum.build("recipe.toml", f"fold-{fold}")
        assert sorted(
            sum(each.transliteration == source for each in part) for part in (dataset.train, dataset.heldout)
        ) == [0, 2]


def test_machine_renderings_are_versions_until_there_is_an_english_edition():
    imported([["1", "CCT 4 12a", LETTER, GERMAN]])
    versions = [
        ["CCT IV 12a", LETTER, LETTER_ENGLISH.replace("Say", word), "machine", word] for word in ("Speak", "Talk")
    ]
    karum.import_files(write_csv("m.csv", ["label", "transliteration", "translation", "author", "version"], *versions))
    assert [row["origin"] for row in exported()] == ["a.csv:2", "m.csv:2 [author machine]", "m.csv:3 [author machine]"]
    train = karum.build("smoke", "versions").train
    assert {each.kind for each in train} == {"versions"} and {"Speak", "Talk"} <= {
        each.translation.split()[0] for each in train
    }
    assert karum.import_files(write_csv("e.csv", HEADER, ["2", "CCT 4 12a", LETTER, LETTER_ENGLISH])).conflicts == 0
    dataset = karum.build("smoke", "english")
    assert {each.origin for each in dataset.train} == {"e.csv:2"} and exported()[0]["origin"] == "e.csv:2"
    assert {"there is an English edition", "not English"} <= {each.rejection for each in dataset.rejected}


def test_an_export_keeps_author_and_period():
    header = [*HEADER, "author", "period"]
    karum.import_files(write_csv("a.csv", header, ["1", "", LETTER, LETTER_ENGLISH, "Machine", "Old Babylonian"]))
    exported()
    karum.import_files("exported.csv", corpus="copy.db")
    assert exported(corpus="copy.db")[0]["origin"] == "exported.csv:2 [author machine] [period Old Babylonian]"


def test_files_that_number_their_own_rows_keep_their_tablets():
    first = [["1", "", DEBT, ""], ["2", "CCT 1 1", "1 GÍN KÙ.BABBAR", "1 shekel of silver"]]
    second = [["1", "", LETTER, ""], ["2", "BIN 4 3", "1 GÍN KÙ.BABBAR i-ṣé-er bu-za-zu ku-ra i-šu", ""]]
    assert imported(first, second).restored_sources == 0
    assert [(row["text_id"], row["transliteration"]) for row in exported()] == [
        *((row[0], row[2]) for row in first),
        *((f"{row[0]}#2", row[2]) for row in second),
    ]


def test_one_formula_with_other_people_is_another_tablet():
    other = DEBT.replace("ha-nu-nu", "e-lá-ma").replace("sà-li-a", "bu-za-zu")
    assert imported([["1", "CCT 1 1", DEBT, ""]], [["2", "BIN 4 3", other, ""]]).tablets == 2


@pytest.mark.parametrize("label", ["Kt 88/k 71", "kt. 88/k, 71"])
def test_two_editions_in_one_table_are_a_conflict_not_two_sentences(label):
    rows = [
        ["Kt 88/k 71", "KÙ.BABBAR lá i-dí-in", "He gave the silver."],
        [label, "KÙ.BABBAR la i-dí-in", "He did not give it."],
    ]
    report = karum.import_files(write_csv("a.csv", HEADER[1:], *rows))
    assert (report.tablets, report.conflicts) == (1, 1)
