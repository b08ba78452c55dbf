import json
import os
from pathlib import Path
from random import Random

import pytest
from conftest import run
from PIL import Image, ImageDraw, ImageFont
from rapidfuzz.distance import Levenshtein
from scanning import FAMILIES

import karum
from karum.mining.ocr.strips import FRAME
from karum.training.ocr.examples import WIDTH, Examples
from karum.training.ocr.texts import ALPHABET, Vocabulary, Writer, spellings_in
from karum.training.ocr.typefaces import find_families

FONTS = Path("/usr/share/fonts/truetype/liberation")


@pytest.fixture(autouse=True)
def _fonts():
    if not FONTS.exists():
        (pytest.fail if os.environ.get("CI") else pytest.skip)("install fonts-liberation")


def test_a_new_recogniser_learns_to_read_and_its_run_resumes(toy_corpus):
    options = {"fonts": [FONTS], "corpus": toy_corpus, "lines": 12}
    karum.train_ocr("own", steps=2, **options)
    karum.train_ocr("own", steps=260, **options)
    card = json.loads(Path("own/card.json").read_text(encoding="utf-8"))
    assert card["steps"] == 260 and "Liberation Serif" in card["fonts"]
    text, image = "The merchant gave silver and ten textiles to his brother", Image.new("L", (1200, 120), 255)
    ImageDraw.Draw(image).text((30, 30), text, 0, ImageFont.truetype(FONTS / "LiberationSerif-Regular.ttf", 40))
    image.save("a.png")
    assert Levenshtein.distance(run("ocr", "a.png", "--ocr", "own").stdout.strip(), text) < 0.25 * len(text)


def test_every_made_up_line_has_its_characters_in_order_within_the_strip():
    writer = Writer(spellings_in(["a-na {d}UTU-ba-ni il₅-qé"]), [Vocabulary(["office", "öğle", "中"])])
    examples = Examples(writer, find_families([FONTS]), 16)
    batches = [examples[number] for number in range(12)]
    for batch in batches:
        assert 0 <= batch.strips.min() <= batch.strips.max() <= 1 and batch.frames.max() < WIDTH // FRAME
        lines = zip(*(each.split(batch.lengths.tolist()) for each in (batch.frames, batch.traits)), strict=True)
        assert all((frames.diff() >= 0).all() for frames, traits in lines if traits[0, 4])
    assert examples[3].strips.equal(batches[3].strips)
    assert set("ṭḫṣ⅓⸢[") <= {ALPHABET[number - 1] for batch in batches for number in batch.classes.tolist()}


def test_every_character_can_be_drawn_even_where_the_font_lacks_it():
    face = Random(0).choice(find_families([FONTS])).faces[0]
    for pieced in (False, True):
        assert all(face.glyph(each, pieced=pieced).ink.any() for each in ALPHABET.strip())
        assert len(face.glyph("ḫ", pieced=pieced).ink) > len(face.glyph("h").ink) + 4


def test_the_test_fonts_and_a_folder_in_use_are_refused(toy_corpus):
    with pytest.raises(karum.InputError, match="no family"):
        karum.train_ocr("own", fonts=[FAMILIES["CharisSIL"]], corpus=toy_corpus)
    Path("notes.txt").touch()
    with pytest.raises(karum.InputError, match="not an empty folder"):
        karum.train_ocr(".", fonts=[FONTS], corpus=toy_corpus)
