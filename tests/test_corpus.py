import json
import sqlite3
from contextlib import closing
from pathlib import Path

import pytest
from conftest import exported, run, write_csv
from openpyxl import Workbook

import karum

HEADER = ["oare_id", "transliteration", "translation"]
WHOLE = "2 ma-na KÙ.BABBAR a-lá-ḫu-um il₅-qé IGI en-na-nim"
ENGLISH = "2 minas of silver Ali-ahum received. Witnessed by Ennānum."


@pytest.fixture
def kaggle():
    Path("kaggle").mkdir()
    write_csv("kaggle/train.csv", HEADER, ["t1", "2 ma-na KÙ.BABBAR", ENGLISH])
    write_csv(
        "kaggle/published_texts.csv",
        ["oare_id", "label", "AICC_translation", "transliteration"],
        ["t1", "Kt 1", "Machine text.", WHOLE],
        ["t2", "Kt 2", "Machine text.", "0.5 GÍN [x x]"],
    )
    write_csv(
        "kaggle/test.csv", ["id", "text_id", "line_start", "line_end", "transliteration"], [0, "t3", 1, 2, "a-na"]
    )
    write_csv("kaggle/sample_submission.csv", ["id", "translation"], [0, "To"])
    write_csv("kaggle/onomasticon.csv", ["id", "translation", "transliteration"], [1, "Kuliya", "Ku-li-a"])
    return Path("kaggle")


def test_kaggle_folder_restores_and_reports_a_cut_short_source(kaggle):
    result = run("import", kaggle)
    assert "restored 1 cut-short" in result.stdout
    assert "t1: cut-short source restored" in result.stderr
    assert [list(row.values()) for row in exported()] == [
        ["t1", "Kt 1", karum.normalize(WHOLE), ENGLISH, "en", "train.csv:2; published_texts.csv:2"],
        ["t2", "Kt 2", "½ GÍN <gap>", "", "", "published_texts.csv:3"],
    ]
    assert [row["transliteration"] for row in exported(as_written=True)] == [WHOLE, "0.5 GÍN [x x]"]


def test_a_later_import_restores_the_source_and_its_pairs(kaggle):
    karum.import_files(kaggle / "train.csv")
    karum.align()
    assert karum.import_files(kaggle / "published_texts.csv").restored_sources == 1
    dataset = karum.build("smoke", "dataset")
    assert " ".join(each.transliteration for each in dataset.train) == karum.normalize(WHOLE)


def test_the_test_set_is_never_imported(kaggle):
    assert "test set" in run("import", (kaggle / "test.csv").rename("renamed.csv"), code=2).stderr
    assert not Path("karum.db").exists()


def test_importing_twice_changes_nothing(kaggle):
    karum.import_files(kaggle)
    karum.align()
    before = Path("karum.db").read_bytes()
    assert karum.import_files(kaggle).new_editions == 0
    assert Path("karum.db").read_bytes() == before


def test_a_corrected_row_replaces_its_old_self_but_another_text_does_not():
    karum.import_files(write_csv("a.csv", HEADER, ["1", WHOLE, "2 minas of sliver."]))
    karum.import_files(write_csv("a.csv", HEADER, ["1", WHOLE, ENGLISH]))
    karum.import_files(write_csv("a.csv", HEADER, ["1", "KIŠIB ku-li-a", "Seal of Kuliya."]))
    assert [row["translation"] for row in exported()] == [ENGLISH, "Seal of Kuliya."]


def test_rows_without_ids_are_tablets_of_their_own():
    karum.import_files(write_csv("a.csv", HEADER[1:], ["a-dí-in", "I gave."], ["i-dí-in", "He gave."]))
    karum.import_files(write_csv("b.csv", HEADER[1:], ["ni-dí-in", "We gave."]))
    assert len({row["text_id"] for row in exported()}) == 3


def test_a_bad_row_is_reported_and_a_bad_file_adds_nothing():
    write_csv("a.csv", HEADER, ["1", "", "Lost."], ["2", "a-dí-in", "I gave", "it."], ["3'); --", "a-na", "=To"])
    result = run("import", "a.csv")
    assert "a.csv, line 2: skipped: no transliteration" in result.stderr
    assert "a.csv, line 3: skipped: 4 cells" in result.stderr
    run("import", write_csv("b.csv", HEADER, ["4", "i-na", "In"]), write_csv("c.csv", ["text"]), code=2)
    assert [(row["text_id"], row["translation"]) for row in exported()] == [("3'); --", "'=To")]


def test_other_languages_are_named_and_kept_out_of_training():
    german = "Er hat mir das Silber nicht gegeben, und ich werde es auch nicht bezahlen."
    karum.import_files(write_csv("a.csv", HEADER, ["1", WHOLE, german], ["2", WHOLE, ENGLISH]))
    assert [row["language"] for row in exported()] == ["de", "en"]
    assert {each.text_id for each in karum.build("smoke", "dataset").train} == {"2"}


@pytest.mark.parametrize("name", ["out.csv", "out.tsv", "out.xlsx", "out.jsonl"])
def test_an_export_imports_as_the_same_text(kaggle, name):
    karum.import_files(kaggle)
    run("export", "--out", name, "--as-written")
    karum.import_files(name, corpus="copy.db")
    assert [row | {"origin": ""} for row in exported(corpus="copy.db")] == [row | {"origin": ""} for row in exported()]


def test_the_corpus_is_named_by_flag_or_environment(kaggle, monkeypatch):
    monkeypatch.setenv("KARUM_CORPUS", "named.db")
    run("import", kaggle)
    lines = run("export", "--out", "-", "--format", "jsonl", "--corpus", "named.db").stdout.splitlines()
    assert [json.loads(line)["text_id"] for line in lines] == ["t1", "t2"]
    assert "would overwrite" in run("export", "--out", "named.db", code=2).stderr
    assert "no corpus at other.db" in run("align", "--corpus", "other.db", code=2).stderr


def test_other_files_and_newer_corpora_are_left_alone(kaggle):
    with closing(sqlite3.connect("other.db")) as other:
        other.execute("CREATE TABLE mine (x)")
    for path in ("other.db", kaggle / "train.csv"):
        with pytest.raises(karum.InputError, match="not a karum corpus"):
            karum.import_files(kaggle, corpus=path)
    karum.import_files(kaggle)
    with closing(sqlite3.connect("karum.db")) as ours:
        ours.execute("PRAGMA user_version = 99")
    with pytest.raises(karum.InputError, match="corpus format 99"):
        karum.Corpus()


def test_a_copy_with_other_numbers_neither_restores_nor_hides_a_text():
    texts = [
        "8 ma-na KÙ.BABBAR a-dí-in",
        "3 ma-na KÙ.BABBAR a-dí-in IGI ku-li-a DUMU e-lá-ma",
        "9 ma-na KÙ.BABBAR a-dí-in",
    ]
    for name, text, english in zip("abc", texts, ["I gave 8 minas of silver.", "", ""], strict=True):
        karum.import_files(write_csv(f"{name}.csv", HEADER, ["1", text, english]))
    assert [row["transliteration"] for row in exported()] == texts


def test_a_row_without_its_id_is_reported_not_made_a_tablet():
    write_csv("a.csv", HEADER, ["A", "a-na ku-li-a", "To Kuliya"], ["", "qí-bi-ma", "say"])
    assert "line 3: skipped: no id" in run("import", "a.csv").stderr


def test_unsound_sentence_rows_and_copies_stay_out_of_training():
    sound = [["1", "KIŠIB ku-li-a", "Seal of Kuliya."], ["1", "a-dí-in", "I gave it."]]
    karum.import_files(
        write_csv("a.csv", HEADER, *sound, ["1", "2 ma-na KÙ.BABBAR", ENGLISH], ["1", "He paid the silver", WHOLE])
    )
    exported()
    karum.import_files("exported.csv")
    assert [each.translation for each in karum.build("smoke", "dataset").train] == [row[2] for row in sound]


def test_parallel_line_files_are_another_period():
    Path("late.tr").write_text("a-na LUGAL be-li₂-ia\r\n\r\n{d}-UTU\r\n", encoding="utf-8")
    Path("late.en").write_text("To the king, my lord\nOrphan\nŠamaš", encoding="utf-8")
    Path("system.en").write_text("Machine output")
    result = run("import", ".")
    assert "late.tr, line 2: skipped" in result.stderr and "system.en is not imported" in result.stderr
    assert [list(row.values())[2:] for row in exported()] == [
        ["a-na LUGAL be-lí-ia", "To the king, my lord", "en", "late.tr:1 [period later periods]"],
        ["{d}UTU", "Šamaš", "en", "late.tr:3 [period later periods]"],
    ]
    assert karum.import_files("late.en").new_editions == 0
    karum.import_files("late.en", period="OA")
    assert [row["origin"] for row in exported()] == ["late.tr:1", "late.tr:3"]
    Path("late.en").write_text("To the king")
    assert "has 3 lines, but late.en has 1" in run("import", "late.tr", code=2).stderr


def test_the_lexicon_and_dictionary_are_known_by_their_columns():
    write_csv("a.csv", ["type", "form", "norm", "lexeme"], ["word", "kà-sà-ap", "kasap", "kaspu"])
    write_csv("b.csv", ["Word", "Definition", "derived_from"], ["kaspu I", '"silver"', ""], ["", "lost", ""])
    report = karum.import_files("a.csv", "b.csv")
    assert (report.new_lexicon_entries, report.new_definitions, report.skipped_rows) == (1, 1, 1)
    assert karum.import_files("b.csv").new_definitions == 0
    with karum.Corpus() as corpus:
        assert [(each.lexeme, each.definition) for each in corpus.dictionary()] == [("kaspu I", '"silver"')]


def test_importing_its_own_export_adds_no_row(kaggle):
    karum.import_files(kaggle)
    before = exported()
    karum.import_files("exported.csv")
    assert exported() == before


def test_a_correction_takes_effect_in_a_row_without_an_id():
    header = ["transliteration", "translation", "aliases"]
    rows = [["2 ma-na AN.NA a-dí-in", "I took 2 minas of tin.", ""], ["", "Lost.", ""], [WHOLE, ENGLISH, "CCT 1 1"]]
    karum.import_files(write_csv("a.csv", header, *rows))
    rows = [
        ["2 ma-na AN.NA a-dí-in", "I gave 2 minas of tin.", ""],
        ["i-dí-in", "He gave.", ""],
        [WHOLE, ENGLISH, "CCT 1 2"],
    ]
    assert karum.import_files(write_csv("a.csv", header, *rows)).conflicts == 0
    assert sorted(row["translation"] for row in exported()) == sorted(row[1] for row in rows)
    with karum.Corpus() as corpus:
        assert corpus.find("CCT 1 2") and not corpus.find("CCT 1 1") and not list(corpus.skipped())


def test_a_stray_quotation_mark_costs_one_row():
    Path("a.tsv").write_text(
        'id\ttransliteration\ttranslation\n1\tšu-qú-ul\t"Pay" he said.\n2\ta-dí-in\tI gave.\n', "utf-8"
    )
    assert "line 2: skipped: a cell opens with a quotation mark" in run("import", "a.tsv").stderr
    assert [row["origin"] for row in exported()] == ["a.tsv:3"]


def test_a_label_merged_down_a_sheet_names_each_row():
    workbook = Workbook()
    for row in (
        ["label", *HEADER[1:]],
        ["Kt 1", "KIŠIB_x000D_\nku-li-a", "Seal of Kuliya."],
        [None, "a-dí-in", "I gave."],
    ):
        workbook.active.append(row)
    workbook.active.merge_cells("A2:A3")
    workbook.save("a.xlsx")
    karum.import_files("a.xlsx")
    assert [(row["label"], row["transliteration"]) for row in exported()] == [("Kt 1", "KIŠIB ku-li-a a-dí-in")]


def test_an_anchor_without_a_translation_hides_no_tablet():
    write_csv("a.csv", ["text_uuid", "translation", "first_word_spelling"], ["t", "", "a-dí-in"])
    karum.import_files("a.csv", write_csv("b.csv", HEADER[:2], ["t", "a-dí-in"]))
    assert [row["transliteration"] for row in exported()] == ["a-dí-in"]
