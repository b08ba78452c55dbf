"""Extraction by an LLM: from blocks, windows and images. Only what the page bears out is kept."""

import base64
import io
from pathlib import Path

import pypdfium2
import pytest
from conftest import exported, run, write_csv
from drawing import drawn, heading, mined
from hypothesis import given, settings
from hypothesis import strategies as st
from PIL import Image
from servers import KEY, Raw, ScriptedLLM, serving

import karum
from karum.llm.questions import BadReply
from karum.mining.fonts import load_profile
from karum.mining.printed import tokens_in
from karum.mining.publications import text_page
from karum.mining.quotations import find_quotation

LABEL = "Kt 94/k 900"
PAIRS = [
    ("5 ma-na AN.NA a-na ku-li-a", "5 minas of tin to Kuliya"),
    ("lá a-dí-in šu-ma bu-za-zu i-li-kam", "I did not give. If Buzazu comes,"),
    ("12 GÍN KÙ.BABBAR šé-bi4-lam", "send me 12 shekels of silver."),
]
SOURCE, ENGLISH = (" ".join(side) for side in zip(*PAIRS, strict=True))


def reply(*tablets):
    sides = "transliteration", "translation"
    return {
        "tablets": [
            {"label": label, "pairs": [dict(zip(sides, each, strict=True)) for each in pairs]}
            for label, pairs in tablets
        ]
    }


def changed(old, new, pairs=PAIRS):
    return [(source.replace(old, new), target.replace(old, new)) for source, target in pairs]


def columns(name="a.pdf"):
    cells = [
        (left, 130 + 16 * row, text)
        for row, pair in enumerate(PAIRS)
        for left, text in zip((60, 320), pair, strict=True)
    ]
    return drawn(name, [heading(LABEL), (30, 130, "1"), *cells])


def table(*pages):
    rows = (["paper.pdf", number, text.replace("\n", "\\n")] for number, text in enumerate(pages, 1))
    return write_csv("publications.csv", ["pdf_name", "page", "page_text"], *rows)


def sentences():
    karum.align()
    return [(row["transliteration"], row["translation"]) for row in exported(level="sentence")]


def test_a_block_keeps_the_publications_own_pairs_and_takes_the_place_of_the_layouts_tablet(llm):
    assert mined(columns()) == [(LABEL, SOURCE, ENGLISH)]
    llm.script = lambda _: reply(("whatever", PAIRS))
    assert "1 of 1 questions got a reply that passed" in run("mine", "a.pdf", "--llm", "m", "--workers", "1").stdout
    (call,) = llm.calls
    assert call.facts["heading"] == LABEL and "\t".join(PAIRS[1]) in call.facts["lines"] and not call.images
    assert sentences() == PAIRS and "extracted by an LLM" in Path("karum-mined.html").read_text("utf-8")
    assert [(row["label"], row["origin"]) for row in exported()] == [(LABEL, "a.pdf:1 [extraction by m]")]
    again = karum.mine("a.pdf", llm="m", workers=1)
    assert (again.new_editions, again.llm.calls) == (0, 0)


@pytest.mark.parametrize(
    "slip", [("12", "13"), (" not", ""), ("lá ", ""), ("5 m", "m"), ("š", "s"), ("Buzazu", "Bazazu")]
)
def test_where_the_pages_text_is_exact_the_model_can_change_no_word_of_it(llm, slip):
    llm.script = lambda _: reply((LABEL, changed(*slip)))
    assert karum.mine(columns(), llm="m", workers=1).llm.passed == 1 and sentences() == PAIRS


@pytest.mark.parametrize(
    ("tablets", "fault"),
    [
        ([[(PAIRS[0][0], "Five pounds of lead for the merchant"), *PAIRS[1:]]], "not on the page"),
        ([[*PAIRS, ("IGI e-lá-ma DUMU en-na-nim", "Witnessed by Elamma.")]], "not on the page"),
        ([[PAIRS[0], PAIRS[2]]], "not on the page"),
        ([PAIRS[:2]], "text is left out"),
        ([[(source, "") for source, _ in PAIRS]], "text is left out"),
        ([[*PAIRS[:2], (PAIRS[2][0], "")]], "text is left out"),
        ([[(SOURCE, " ".join(target for _, target in PAIRS[:2]))]], "text is left out"),
        ([[pair[::-1] for pair in PAIRS]], "not on the page"),
        ([PAIRS, PAIRS], "not on the page"),
        ([[(PAIRS[1][1], "")]], "no transliteration"),
        ([[]], "no transliteration"),
        ([], "text is left out"),
    ],
)
def test_what_the_page_does_not_bear_out_changes_nothing(llm, tablets, fault):
    mined(columns())
    before, llm.script = exported(as_written=True), lambda _: reply(*((LABEL, each) for each in tablets))
    report = karum.mine("a.pdf", llm="m", workers=1)
    assert report.llm.faults == {fault: 1} and not report.new_editions and exported(as_written=True) == before


@pytest.mark.parametrize("slip", [("10 ku", "ku"), ("a-na e", "5 a-na e")])
def test_a_quantity_is_not_taken_for_a_line_number_nor_a_line_number_for_a_quantity(llm, slip):
    pairs = [*PAIRS, ("10 ku-ta-ni SIG5", "10 fine textiles"), ("a-na e-lá-ma dí-in", "give to Elamma.")]
    rows = [(60, 130 + 16 * row, source) for row, (source, _) in enumerate(pairs)]
    english = [(60, 230 + 16 * row, target) for row, (_, target) in enumerate(pairs)]
    before = mined(drawn("a.pdf", [heading(LABEL), *rows[:4], (50, 194, "5"), rows[4], *english]))
    assert "10 ku-ta-ni SIG5 a-na" in before[0][1]
    llm.script = lambda call: reply((LABEL, pairs if call.fault else changed(*slip, pairs)))
    assert karum.mine("a.pdf", llm="m", workers=1).llm.passed == 1
    assert [row["transliteration"] for row in exported()] == [before[0][1]]


@pytest.mark.parametrize("label", ["Kt 94/k", "900", "Kt 94/k 7"])
def test_a_window_does_not_rename_a_tablet(llm, label):
    rows = ["This letter is an answer to Kt 94/k 7, which was found with it.", SOURCE, ENGLISH]
    before = mined(drawn("a.pdf", [heading(LABEL), *((60, 130 + 30 * row, text) for row, text in enumerate(rows))]))
    llm.script = lambda call: reply((LABEL if call.fault else label, [(SOURCE, ENGLISH)]))
    assert mined("a.pdf", llm="m", windows=True) == before and before[0][0] == LABEL


def test_a_correction_that_the_server_refuses_loses_nothing(llm, scan):
    llm.script = lambda call: Raw(400, "too long") if "tablets" in call.facts else reply((LABEL, PAIRS))
    assert karum.mine(scan, llm="m", workers=1).llm.faults == {"HTTP 400": 1} and sentences() == PAIRS


def test_numbered_page_images_are_shown_from_their_own_files(llm, scan):
    Image.new("L", (300, 400), 255).save("p08.png")
    Path(scan).rename("p09.png")
    llm.script = lambda _: reply((LABEL, PAIRS))
    assert karum.mine("p08.png", "p09.png", llm="m", workers=1).llm.passed == 2 and sentences() == PAIRS
    assert Image.open(io.BytesIO(base64.b64decode(llm.calls[0].images[0].partition(",")[2]))).size == (1500, 2000)


@pytest.mark.parametrize("kept", [(-1, None), (None, -2)])
def test_the_end_of_a_long_tablet_is_not_lost(llm, kept):
    pairs = [*PAIRS * 4, ("IGI e-lá-ma", "Witnessed by Elamma, the son of Ennanum.")]
    sides = list(zip(*pairs, strict=True))
    rows = [(60, 130 + 16 * row, text) for row, text in enumerate([*sides[0], *sides[1]])]
    before = mined(drawn("a.pdf", [heading(LABEL), *rows]))
    llm.script = lambda _: reply((LABEL, [[" ".join(side[:end]) for side, end in zip(sides, kept, strict=True)]]))
    assert karum.mine("a.pdf", llm="m", workers=1).llm.faults == {"text is left out": 1}
    assert mined("a.pdf") == before and before[0][2].endswith("Ennanum.")


def test_windows_find_what_the_layout_cannot_and_take_each_tablet_once(llm):
    prose = "The archive was found in a house of the lower town.\nIts letters, which open with um-ma, are many."
    bare = "\n".join(source.replace("š", "s").replace("í", "i") for source, _ in PAIRS)
    quoted = f"{prose}\nAs is said in {LABEL}, of which the writer is not known:\n{bare}\n"
    quoted += f"That is to say: {ENGLISH} So much for that."
    assert mined(table(prose, prose, quoted, prose, prose)) == []
    llm.script = lambda _: reply((LABEL, [("\n".join(source for source, _ in PAIRS), ENGLISH)]))
    assert mined("publications.csv", llm="m") == [(LABEL, SOURCE, ENGLISH)]
    assert len(llm.calls) == 2 and "heading" not in llm.calls[0].facts
    llm.script = lambda _: reply(("Kt 94/k 90", [(bare, ENGLISH)]))
    assert "the label" in karum.mine("publications.csv", llm="other").llm.examples["not on the page"]


def test_a_window_does_not_pair_a_tablet_with_its_neighbours_translation(llm):
    other = ("2 ma-na URUDU a-na e-lá-ma a-dí-in", "I gave 2 minas of copper to Elamma.")
    first = ("3 ma-na KÙ.GI iš-tí bu-za-zu al-qé", "From Buzazu I took 3 minas of gold.")
    pages = [
        [heading(f"Kt 94/k {number}"), (60, 130, each[0]), (60, 160, each[1])]
        for number, each in enumerate([first, other], 1)
    ]
    before = mined(drawn("a.pdf", *pages))
    llm.script = lambda _: reply(("Kt 94/k 1", [(first[0], other[1])]))
    assert mined("a.pdf", llm="m", windows=True) == before and llm.calls[1].fault.startswith("not on the page")
    llm.script = lambda _: reply(("Kt 94/k 1", [first, (other[0], "")]))
    assert mined("a.pdf", llm="joiner", windows=True) == before


def test_an_envelope_stays_apart_from_its_tablet(llm):
    seal = ("KIŠIB ku-li-a DUMU e-lá-ma", "Seal of Kuliya son of Elamma.")
    rows = [(60, 130 + 30 * row, text) for row, text in enumerate([SOURCE, ENGLISH, "Envelope", *seal])]
    before = mined(drawn("a.pdf", [heading(LABEL), *rows]))
    apart = reply((f"{LABEL} envelope", [(SOURCE, ENGLISH)]), (f"{LABEL} envelope", [seal]))
    llm.script = lambda call: apart if call.fault else reply((LABEL, [(SOURCE, ENGLISH)]), (LABEL, [seal]))
    assert karum.mine("a.pdf", llm="m", workers=1, corpus="llm.db").llm.passed == 1
    assert (
        [row["label"] for row in exported(corpus="llm.db")]
        == [LABEL, f"{LABEL} envelope"]
        == [each[0] for each in before]
    )
    assert llm.calls[1].fault.startswith("an envelope")


@pytest.fixture
def scan():
    pypdfium2.PdfDocument(columns())[0].render(4, grayscale=True).to_pil().save("scan.png")
    return "scan.png"


def test_a_scan_is_read_extracted_with_its_image_and_corrected(llm, scan, monkeypatch):
    drafts = changed("šé-bi4", "ṣé-bi4")
    llm.script = lambda call: reply((LABEL, PAIRS if "tablets" in call.facts else drafts))
    rows = "".join(f"<tr><td>{source}</td><td>{target}</td></tr>" for source, target in PAIRS)
    with serving(reader := ScriptedLLM(lambda _: f"## {LABEL}\n<table>{rows}</table>")) as url:
        command = ["mine", scan, "--llm", "m", "--vision", "glm-ocr", "--vision-url", f"{url}/v1", "--workers", "1"]
        estimate = run(*command, "--dry-run").stdout
        assert "1 calls to glm-ocr" in estimate and "2 calls to m" in estimate and not Path("karum.db").exists()
        run(*command)
    (reading,), (extraction, correction) = reader.calls, llm.calls
    assert reading.prompt == "Text Recognition:" and not any(KEY in each for each in reader.keys)
    assert "\t".join(PAIRS[2]) in extraction.facts["second_reading"] and reading.images == correction.images
    assert Image.open(io.BytesIO(base64.b64decode(extraction.images[0].partition(",")[2]))).size == (1500, 2000)
    assert correction.facts["tablets"][0]["pairs"][2]["transliteration"] == drafts[2][0] and sentences() == PAIRS


def test_a_bad_reading_or_correction_of_a_scan_changes_nothing(llm, scan):
    def script(call):
        return reply((LABEL, changed("12", "13") if "tablets" in call.facts else PAIRS)) if call.facts else "A cat."

    llm.script = script
    report = karum.mine(scan, llm="m", vision="v", workers=1)
    assert (report.vision.faults, report.llm.faults) == ({"not on the page": 1}, {"a number is changed": 1})
    assert sentences() == PAIRS
    assert karum.mine(scan, llm="m", images=False, workers=1).llm.calls == 1 and not llm.calls[-1].images


def found(page, pieces, is_source, is_exact=True):
    return find_quotation(pieces, tokens_in(text_page(1, page, load_profile(None)).lines), is_source, is_exact).texts


def test_line_numbers_ranges_side_marks_and_broken_words_are_no_edits():
    page = "obv.\n1. a-na ku-li-a\n2. 2½ ma-na [x x] AN.NA\nrev. 3'. a-dí-in\n"
    page += "(1-2) To Kuliya I gave 2 1/2 mi-\nnas of tin for Ali-\nahum."
    assert found(page, ["a-na ku-li-a", "2 ½ ma-na AN.NA a-dí-in"], True) == [
        "a-na ku-li-a",
        "2 ½ ma-na [x x] AN.NA\na-dí-in",
    ]
    english = "To Kuliya I gave 2 ½ minas of tin for Ali-ahum."
    assert found(page, [english], False) == found(page, [english], False, False) == [english]


def test_a_letter_that_ocr_made_of_a_digit_may_be_mended():
    assert found(SOURCE.replace("12", "l2"), [SOURCE], True, is_exact=False) == [SOURCE]


@pytest.mark.parametrize(
    ("printed", "said"),
    [
        ("in ITU.3.KAM", "in ITU.4.KAM"),
        ("x+5 minas", "x+6 minas"),
        ("1,5 Minen", "15 Minen"),
        ("10+2 minas", "102 minas"),
        ("eight minas", "eighty minas"),
        ("sechzehn Minen", "siebzehn Minen"),
        ("he can pay", "he can't pay"),
        ("keinen Esel", "einen Esel"),
        ("kalayı vermedim", "kalayı verdim"),
        ("to [...] he paid", "to he paid"),
    ],
)
def test_a_small_edit_that_changes_the_sense_of_an_ocr_reading_is_refused(printed, said):
    page, copy = (f"{ENGLISH} Then {each} for the house." for each in (printed, said))
    assert found(page, [page], False, is_exact=False) == [page]
    with pytest.raises(BadReply, match="is changed"):
        found(page, [copy], False, is_exact=False)


def test_the_index_of_a_sign_and_the_length_of_a_gap_may_be_mended():
    page = SOURCE.replace("bi4", "bi1").replace("a-na ku", "x x x ku")
    assert found(page, [copy := SOURCE.replace("a-na ku", "[...] ku")], True, is_exact=False) == [copy]


def test_a_damaged_line_may_not_be_dropped():
    lines = [SOURCE, "[x] ša [...]", "IGI e-lá-ma DUMU en-na-nim"]
    with pytest.raises(BadReply, match="a line is left out"):
        found("\n".join(lines), ["\n".join(lines[::2])], True)


@settings(max_examples=150)
@given(st.data(), st.booleans())
def test_no_number_or_negation_of_an_ocr_reading_can_be_changed(data, is_source):
    words = (text := SOURCE if is_source else ENGLISH).split()
    place = data.draw(st.integers(0, len(words) - 1))
    edited = [
        *words[:place],
        *data.draw(st.lists(st.sampled_from(["7", "12", "not", "lá", "gold"]), max_size=1)),
        *words[place + data.draw(st.booleans()) :],
    ]
    try:
        (kept,) = found(text, [" ".join(edited)], is_source, is_exact=False)
    except BadReply:
        assert edited != words
    else:
        telling = ("5", "7", "12", "not", "lá", "gold")
        assert [each for each in kept.split() if each in telling] == [each for each in words if each in telling]


def test_a_key_that_is_refused_amid_a_long_run_is_bad_usage_and_no_fault_of_the_file(llm, monkeypatch, caplog):
    monkeypatch.setattr("karum.mining.extractor._BLOCKS_AT_ONCE", 1)
    llm.script = lambda _: Raw(401, {"error": {"message": "Bad key"}})
    with pytest.raises(karum.InputError, match="OPENAI_API_KEY"):
        karum.mine(columns(), columns("b.pdf"), llm="m", workers=1)
    assert len(llm.calls) == 1 and "skipped" not in caplog.text and not Path("karum.db").exists()
