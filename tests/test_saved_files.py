"""Files as Excel, Notepad, Word and a Mac save them, through the readers that other tests give clean files."""

import json
import re
import unicodedata
from pathlib import Path

import pytest
from conftest import exported
from openpyxl import Workbook
from openpyxl.styles import Font

import karum
from karum.formats.atf_editions import atf_records
from karum.formats.oare import read_reply
from karum.formats.sources import read_sources
from karum.formats.tables import read_table
from karum.llm.prompting import load_prompts
from karum.mining.fonts import FontProfile, load_profile
from karum.mining.publications import documents
from karum.pipeline.ensembles import read_ensemble
from karum.pipeline.recipe import load_system

ENGLISH = "Buzāzu paid 2 minas of silver to Aššur-malik.\nSeal of Šu-Ištar, son of Ilī-bāni.\n"
ATF = """&P000001 = CCT 4, 12
#atf: lang nb
@reverse
1'. um-ma e-la2-ma-ma
2'. qi2-bi-ma
3'. a-di2-in
@translation labeled en project
@label r 1' - r 2'
Thus Elamma: say!
"""


def saved(name, text, encoding="utf-8"):
    Path(name).write_bytes(text.encode(encoding))
    return name


def decomposed(text):
    return unicodedata.normalize("NFD", text)


def records(path):
    return [record for _, found in read_sources([path], "utf-8-sig") for record in found]


@pytest.mark.parametrize("text", [decomposed(ENGLISH), ENGLISH + "\n \n", "\ufeff" + ENGLISH.replace("\n", "\r\n")])
def test_a_line_file_scores_as_the_clean_one(text):
    clean, other = saved("clean.txt", ENGLISH), saved("Kültepe drafts.TXT", text)
    assert karum.score_files(other, clean).score == karum.score_files(clean, other).score == pytest.approx(100)


def test_a_missing_last_line_is_still_refused():
    with pytest.raises(karum.InputError, match=r"has 2 translations, but b\.txt has 4"):
        karum.score_files(saved("a.txt", ENGLISH), saved("b.txt", ENGLISH + "\nHe came.\n"))


def test_candidates_agree_however_their_accents_are_saved(capsys):
    candidates = ["Su-Istar", "Šū-Īštār", decomposed("Šū-Īštār")]
    karum.select_file(saved("pool.jsonl", json.dumps({"id": 1, "candidates": candidates})), utility="chrf")
    assert json.loads(capsys.readouterr().out)["translation"] == "Šū-Īštār"


@pytest.mark.parametrize(("before", "after"), [("", ","), (",", ""), ("", ",notes")])
def test_kaggles_test_set_is_not_imported_with_another_column(before, after):
    rows = ["id,text_id,line_start,line_end,transliteration", "0,a,1,7,a-dí-in"]
    assert records(saved("test.csv", "".join(f"{before}{row}{after}\n" for row in rows))) == []


def test_a_lexicons_types_may_be_in_any_case():
    lexicon = saved("lexicon.csv", "Type,Form,Norm,Lexeme\nWord,a-na,ana,ana\npn,ku-li-a,Kuliya,Kuliya\n")
    assert [each.kind for each in records(lexicon)] == ["word", "PN"]


def test_a_spreadsheets_error_is_no_translation():
    (skipped,) = records(saved("a.csv", "id,transliteration,translation\n1,a-dí-in,#NAME?\n"))
    assert skipped.line == 2 and "spreadsheet's error" in skipped.reason


def test_headings_may_have_words_quotes_and_hyphens():
    table = read_table(saved("a.csv", "Text‑ID,“Transliteration”\n"), ["transliteration"])
    assert table.columns == ["text_id", "transliteration"]


@pytest.mark.parametrize(
    ("name", "text", "message"),
    [
        ("a.RTF", r"{\rtf1 a-na}", "Save it as plain text"),
        ("a.xls", "", "Save it as xlsx or CSV"),
        ("a.json", '[\n {"transliteration": "a-na"}\n]', "line 1: not a JSON object"),
    ],
)
def test_another_format_is_named(name, text, message):
    with pytest.raises(karum.InputError, match=f"{name}.*{message}"):
        karum.translate_file(saved(name, text))


def test_a_workbook_is_as_large_as_its_text_whatever_is_formatted():
    workbook = Workbook()
    for row in [["id", "transliteration"], ["t1", "a-na", "a note with no heading"], [None, "i-na"]]:
        workbook.active.append(row)
    workbook.active["XFD1048576"].font = Font(bold=True)
    workbook.active.merged_cells.add("A2:A1048576")
    workbook.save("a.XLSX")
    rows = read_table("a.XLSX", ["transliteration"]).sound_rows()
    assert [(row.line, row.get("id"), row.get("transliteration")) for row in rows] == [
        (2, "t1", "a-na"),
        (3, "t1", "i-na"),
    ]


def test_parallel_files_may_differ_in_the_case_of_their_extensions():
    saved("lines.en", "I gave.\n")
    karum.import_files(saved("lines.TR", "a-dí-in\n"), "lines.en")
    assert [(row["transliteration"], row["translation"]) for row in exported()] == [("a-dí-in", "I gave.")]


@pytest.mark.parametrize(("old", "new"), [(" - ", " – "), ("'", "’"), (" ", "\u00a0"), ("@transl", "@Transl")])
def test_atf_that_has_been_through_word(old, new):
    def read(text):
        (edition,) = atf_records("a.atf", text)
        return edition.label, edition.period, [(each.place, each.translation) for each in edition.passages]

    passages = [("reverse 1'-2'", "Thus Elamma: say!"), ("reverse 3'", "")]
    assert read(ATF.replace(old, new)) == read(ATF) == ("CCT 4, 12", "Neo-Babylonian", passages)


def test_publications_with_a_title_and_windows_line_ends():
    def read(text):
        found = documents(Path(saved("publications.csv", text)), "utf-8-sig", FontProfile())
        return [(name, page.number, page.text) for name, pages in found for page in pages]

    clean = 'pdf_name,page,page_text\na.pdf,1,"|---|---|\n1. a-na ku-li-a qí-bi-ma"\n'
    assert read('"Kültepe" pages\r\n' + clean.replace("\n", "\r\n")) == read(clean)
    assert read(clean) == [("a.pdf", 1, "1. a-na ku-li-a qí-bi-ma\n")]


def test_decomposed_accents_in_a_saved_reply_and_a_fonts_name():
    reply = '{"units": [], "discourseUnits": [{"type": "word", "spelling": " qí-bi-ma"}]}'
    assert read_reply(decomposed(reply), "a.json").words[0].spelling == "qí-bi-ma"
    profile = load_profile(saved("fonts.toml", decomposed('[fonts."Sémiramis*"]\n"é" = "ṣ"')))
    assert profile.of_font("Sémiramis-Italic") == {"é": "ṣ"}


def test_a_rules_phrase_is_found_across_a_no_break_space():
    rules = karum.load_rules(saved("rules.toml", '[target.words]\n"sh. s." = "shekels of silver"'))
    assert karum.normalize("2 sh.\u00a0s.", "target", rules=rules) == "2 shekels of silver"


def test_a_prompts_name_may_be_in_any_case():
    Path("prompts").mkdir()
    saved("prompts/Fix.MD", "\ufeffMend it.\r\n")
    assert load_prompts("prompts")["fix"] == "Mend it."


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        ("rules = “a.toml”", "line 2.*curly"),
        ('rules = "a.toml”\n', "line 2.*curly"),
        ('rules =\u00a0"“a”.toml"', "line 2.*no-break"),
        ("limit = –1", "line 2.*dash"),
        (r'rules = "C:\Users\a.toml"', "line 2.*forward slashes"),
        (r'rules = "data\a.toml"', "line 2.*forward slashes"),
        ('rules = "data\\"\n', "line 2.*forward slashes"),
        (r'paths = ["data\train.csv"]', r"import\.paths.*forward slashes"),
        ("limit = " + "1" * 5000, "not valid TOML"),
        ("paths = " + "[" * 5000, "nested too deeply"),
    ],
    ids=lambda value: value[:20],
)
def test_toml_from_word_or_windows_names_the_cause(line, cause):
    with pytest.raises(karum.InputError, match=rf"recipe\.toml.*{cause}"):
        load_system(saved("recipe.toml", f"[import]\n{line}"))


def test_a_backslash_is_refused_only_in_a_path():
    text = 'prefix = "Akkadian:\\n"\n[[models]]\nname = "models/best"'
    assert read_ensemble(saved("a.toml", text)).models[0].prefix == "Akkadian:\n"
    with pytest.raises(karum.InputError, match=r"models\.name.*forward slashes"):
        read_ensemble(saved("a.toml", text.replace("/", "\\")))


def test_toml_in_utf_16_gets_no_advice_that_would_not_help():
    with pytest.raises(karum.InputError, match=re.escape("Save it as UTF-8") + "$"):
        karum.load_rules(saved("rules.toml", "[source.words]", "utf-16"))
