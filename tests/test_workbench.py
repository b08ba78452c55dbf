"""Drafts, evidence, corrections and search, through Python."""

from io import BytesIO
from pathlib import Path

import pytest
from benches import OARE_ID, library, library_files
from conftest import exported, parse_csv, write_csv
from hypothesis import given
from hypothesis import strategies as st
from invented import DEBT, LETTER

import karum
from karum.corpus.concordance import Concordance
from karum.pipeline.translating import _bundled

SENTENCE = "2 ma-na KÙ.BABBAR a-na ku-li-a a-dí-in"
ATF = "&P999002 = Example 2\n@obverse\n1. 2(disz) ma-na _ku3-babbar_\n2. a-na ku-li-a a-di2-in\n3. _igi_ e-la2-ma\n"


@pytest.fixture
def bench():
    return karum.Workbench()


def rows(bench, text, breaks=None):
    (sheet,) = bench.translate(text, [breaks])
    return sheet.sentences


def text_of(pieces):
    return "".join(text for text, _ in pieces)


def test_with_no_corpus_it_translates_and_links_words_and_makes_no_file(bench):
    (row,) = rows(bench, SENTENCE)
    assert row.translation == karum.translate(SENTENCE) == "".join(each.text for each in row.english)
    links = {each.text: [row.words[index].spelling for index in each.words] for each in row.english}
    assert (links["2"], links["silver"], links["Kuliya"]) == (["2"], ["KÙ.BABBAR"], ["ku-li-a"])
    assert not row.parallels and not bench.search("silver").hits and bench.doubtful_pairs().total == 0
    assert not list(Path().iterdir())


def test_a_corpus_gives_senses_and_parallels_as_soon_as_it_is_there(bench):
    rows(bench, SENTENCE)
    library()
    (row,) = rows(bench, "7 ma-na KÙ.BABBAR ku-nu-ki-a ku-li-a na-áš-a-ku-um")
    assert [(each.name, each.senses) for each in row.words[2].lemmas] == [("kaspu I", ("silver", "money"))]
    nearest = row.parallels[0]
    assert nearest.translation == "Buzāzu brings you 5 minas of silver under my seal."
    assert (nearest.provenance.label, nearest.provenance.edition) == ("Kt 94/k 9001", "tablets.csv, line 2")
    assert [link.url for link in nearest.provenance.links] == [f"https://oare.byu.edu/epigraphies/{OARE_ID}"]
    assert rows(bench, DEBT)[0].parallels[0].provenance.links[0].url == "https://cdli.earth/P999001"


def test_machine_text_and_corrections_are_never_parallels(bench):
    karum.import_files(
        write_csv("m.csv", ["transliteration", "translation", "author"], [SENTENCE, "I paid.", "machine"])
    )
    bench.correct(SENTENCE, "I paid it.")
    assert not rows(bench, SENTENCE)[0].parallels
    assert [hit.provenance.author for hit in bench.search("paid").hits] == ["user", "machine"]


def test_a_spelling_of_the_users_corpus_is_not_unknown(bench):
    text = "KÙ.BABBAR i-gú-ṣa-gú-ṣu"
    assert "spelling" in [each.kind for each in rows(bench, text)[0].findings]
    karum.import_files(write_csv("t.csv", ["transliteration"], [text]))
    assert "spelling" not in [each.kind for each in rows(bench, text)[0].findings]


def test_breaks_cut_the_text_as_written_and_leave_a_heading_apart(bench):
    text = "A letter about some silver\n1. 2 ½ ma-na [KÙ.BABBAR]\n2. a-dí-in IGI ku-li-a"
    found = rows(bench, text, [4, 5])
    assert [(row.start, row.source) for row in found] == [
        (0, "A letter about some silver"),
        (1, "1. 2 ½ ma-na [KÙ.BABBAR]"),
        (4, "2. a-dí-in"),
        (5, "IGI ku-li-a"),
    ]
    assert found[0].findings[0].kind == "unread" and found[2].lines[0].number == "2."
    with pytest.raises(karum.InputError, match="at most 100 words"):
        rows(bench, " ".join([LETTER] * 5), [0])


@given(st.lists(st.integers(0, 40), max_size=5))
def test_no_break_loses_a_word(breaks):
    text = "\n".join(f"{number}. {line}" for number, line in enumerate(LETTER.split(" ku-"), 1))
    segments = _bundled().segments(text, breaks)
    assert " ".join(each.written for each in segments).split() == text.split()
    assert " ".join(each.source for each in segments) == karum.normalize(text)


def test_a_correction_is_offered_in_any_notation_checked_and_undone(bench):
    draft = rows(bench, SENTENCE)[0].translation
    bench.correct(SENTENCE, "I paid Kuliya 2 minas of silver.")
    second = bench.correct(SENTENCE, "I paid Elamma 2 minas of silver.")
    row = rows(karum.Workbench(), ATF)[0]
    assert (row.translation, row.author, row.confidence) == (second.translation, "user", None)
    assert {each.kind for each in row.findings} == {"name"} and row.others[0].translation == draft
    assert [each.text for each in row.english if each.flagged] == ["Elamma"]
    bench.undo_correction(second.id)
    (row,) = rows(bench, SENTENCE)
    assert row.translation == "I paid Kuliya 2 minas of silver." and [each.undone for each in row.history] == [
        True,
        False,
    ]
    with pytest.raises(karum.InputError, match="changed since"):
        bench.undo_correction(second.id)
    bench.correct(SENTENCE, "")
    assert rows(bench, SENTENCE)[0].translation == draft and exported() == []


def test_a_sentence_corrected_between_moved_breaks_is_found_again(bench):
    (sheet,) = bench.translate(LETTER, [[0, 2, 9]])
    for row in sheet.sentences[:2]:
        bench.correct(row.source, f"Mine from {row.start}.", row.normal, sheet.digest, row.start)
    assert [row.translation for row in rows(bench, LETTER)[:2]] == ["Mine from 0.", "Mine from 2."]
    # In another text, two words are too few to cut a sentence for.
    assert [row.author for row in rows(bench, SENTENCE)] == ["machine"]
    assert "Mine from 2." in [row.translation for row in rows(bench, f"{LETTER} IGI bu-za-zu")]


def test_a_short_correction_cuts_its_text_only_where_it_was_made(bench):
    text = f"{SENTENCE} IGI ku-li-a"
    (sheet,) = bench.translate(text, [[0, 7]])
    bench.correct("ku-li-a", "Kuliya.", digest=sheet.digest, start=7)
    bench.correct("ku-li-a", "Kuliya himself.", digest="of another text")
    assert [(row.start, row.translation) for row in rows(bench, text) if row.author == "user"] == [
        (7, "Kuliya himself.")
    ]


def test_an_exported_atf_takes_a_later_correction_once_and_says_what_it_is(bench):
    bench.correct(SENTENCE, "I paid Kuliya 2 minas of silver.")
    first = bench.export(ATF, "atf", [[0, 6]])
    assert bench.export(first, "atf", [[0, 6]]) == first
    bench.correct(SENTENCE, "I gave Kuliya 2 minas of silver.")
    second = bench.export(first, "atf", [[0, 6]])
    assert "#tr.en: I paid Kuliya 2 minas of silver.\n#note: [correction] I gave Kuliya" in second
    assert bench.export(second, "atf", [[0, 6]]) == second


def test_dropped_files_do_not_run_together(bench):
    def read(*texts):
        return bench.read({f"{number}.txt": BytesIO(text.encode()) for number, text in enumerate(texts)})

    assert len(bench.translate(read(ATF, ATF))) == len(bench.translate(read(SENTENCE, DEBT))) == 2
    with pytest.raises(karum.InputError, match="run together"):
        read(ATF, SENTENCE)
    with pytest.raises(karum.InputError, match="the limit is"):
        read("a-na " * 300_000)


def test_the_current_correction_enters_the_next_dataset_whatever_its_thresholds(bench):
    library()
    bench.correct(SENTENCE, "An early try.")
    bench.correct(SENTENCE, "Paid.")
    bench.undo_correction(bench.correct("IGI bu-za-zu", "Witness: Buzāzu.").id)
    assert not bench.status().needs_alignment
    train = karum.build("default", "dataset", overrides=["dataset.heldout_share=0"]).train
    assert [(each.transliteration, each.translation) for each in train if each.kind == "corrections"] == [
        (SENTENCE, "Paid.")
    ]
    assert [row["origin"] for row in exported() if row["translation"] == "Paid."] == ["corrections:2 [author user]"]
    assert rows(bench, SENTENCE)[0].translation == "Paid."


def test_exports_mark_the_machines_text_and_keep_the_users(bench):
    bench.correct(SENTENCE, "=2 minas of <b>silver</b> to Kuliya.")
    atf, table, page = (bench.export(ATF, format, [[0, 6]]) for format in ("atf", "csv", "html"))
    assert [row for row in atf.splitlines() if not row.startswith("#")] == ATF.splitlines()
    assert "#tr.en: =2 minas of <b>silver</b> to Kuliya.\n3." in atf and "#tr.en: [machine draft, obverse 3]" in atf
    assert [(row["translation"][:3], row["author"]) for row in parse_csv(table)] == [
        ("'=2", "user"),
        (rows(bench, ATF, [0, 6])[1].translation[:3], "machine"),
    ]
    assert page.count("Machine draft, confidence") == page.count("Your translation") == 1 and "<b>" not in page
    Path("draft.csv").write_text(table, encoding="utf-8")
    karum.import_files("draft.csv", corpus="other.db")
    assert [row["origin"].split("[")[1] for row in exported(corpus="other.db")] == ["author user]", "author machine]"]


@pytest.mark.parametrize(
    ("query", "exact", "field", "matches"),
    [
        ("sa-ru-pa-am", False, "source", ["ṣa-ru-pá-am"]),
        ("s,a-ru-pa2-am", True, "source", ["ṣa-ru-pá-am"]),
        ("sa-ru-pa-am", True, "source", []),
        ("se-bi-lam", False, "source", ["šé-bi4-lam"]),
        ("ku.babbar ku-nu", False, "source", ["KÙ.BABBAR ku-nu"]),
        ("BUZAZU", False, "translation", ["Buzāzu"]),
        ("tin", False, "translation", ["tin", "tin"]),
        ("witness* by", False, "translation", ["Witnessed by"]),
        ("""'; DROP TABLE pairs; -- " NEAR( [a-""", False, "source", []),
    ],
)
def test_search(query, exact, field, matches):
    library()
    found = karum.Workbench().search(query, exact=exact)
    assert (found.field, [text_of(hit.match) for hit in found.hits]) == (field, matches)


def test_a_label_finds_its_tablet_and_hits_come_in_pages(bench):
    library()
    for query in ("CCT IX, 12a", "p999001", "cct 9"):
        assert {hit.provenance.label for hit in bench.search(query, "label").hits} == {"CCT 9 12a"}
    bench.correct(SENTENCE, "I paid.")
    whole = bench.search("a")
    assert [hit for offset in range(0, 40, 2) for hit in bench.search("a", offset=offset, limit=2).hits] == whole.hits
    assert len(whole.hits) == whole.counts["source"] > 10


@given(
    st.lists(st.text("ab -\n", max_size=8), max_size=6),
    st.lists(st.sampled_from(["a", "b", "ab"]), min_size=1, max_size=3),
)
def test_a_concordance_finds_what_a_plain_search_does(texts, terms):
    concordance = Concordance(texts)
    split = [text.replace("-", " ").split() for text in texts]
    expected = [
        index for index, own in enumerate(split) for at in range(len(own)) if own[at : at + len(terms)] == terms
    ]
    found = [concordance.locate(place, len(terms)) for place in concordance.find(terms, exact=False)]
    assert [index for index, _, _ in found] == expected
    assert all(texts[index][start:end].replace("-", " ").split() == terms for index, start, end in found)


def test_uploads_are_imported_once_and_searched_before_they_are_aligned(bench):
    files = {path.name: path.read_bytes() for path in library_files()}
    for added in (3, 0):
        report, _ = bench.import_files({name: BytesIO(content) for name, content in files.items()})
        assert report.startswith(f"Added {added} editions")
    assert bench.status().needs_alignment and len(bench.search("Hanunu").hits) == 1
    bench.align()
    assert not bench.status().needs_alignment and len(bench.search("Hanunu").hits) == 1
    with pytest.raises(karum.InputError, match=r"^bad\.csv is not utf-8"):
        bench.import_files({"../bad.csv": BytesIO("transliteration\nqí-bi-ma".encode("cp1252"))})
    assert (
        bench.read({"t.csv": BytesIO(b'id;Transliteration\r\n1;"a-na\n\num-ma"\r\n2;IGI\r\n')}) == "a-na\num-ma\n\nIGI"
    )
