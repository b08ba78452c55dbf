"""The bundled recogniser, on fonts that it has never seen."""

import json
import os
import shutil
import zlib
from pathlib import Path
from random import Random

import numpy as np
import pytest
from conftest import run
from drawing import drawn, heading, mined, put, words_right
from invented import invented_tablets
from PIL import Image, ImageDraw, ImageFilter, ImageFont, ImageOps
from rapidfuzz.distance import Levenshtein
from reportlab.lib.utils import ImageReader
from scanning import FAMILIES, edition, scanned, scans, with_lying_text

import karum
from karum.mining.ocr.recognizer import BUNDLED
from karum.training.ocr.typefaces import HELD_OUT

KEY = [
    (f"Kt 94/k {number}", *map(" ".join, zip(*sentences, strict=True)))
    for number, sentences in enumerate(invented_tablets(10), 231)
]
SHORT = [
    (
        "Kt 94/k 77",
        "2 ⅓ ma-na KÙ.BABBAR ṣa-ru-pá-am i-ṣé-er šu-{d}EN.LÍL DUMU a-hu-ni ku-li-a i-šu SIG5 ṭup-pu-um",
        "Šu-Illil, son of Ahuni, owes 2 ⅓ minas of good refined silver to Kuliya.",
    )
]


@pytest.fixture(scope="module", autouse=True)
def _fonts():
    if not all((folder / f"{name}-Italic.ttf").exists() for name, folder in FAMILIES.items()):
        (pytest.fail if os.environ.get("CI") else pytest.skip)("install fonts-sil-charis and fonts-noto-core")


@pytest.fixture(scope="module")
def page(tmp_path_factory):
    (image,) = scans(edition(tmp_path_factory.mktemp("ocr") / "a.pdf", "CharisSIL", "blocks", SHORT, 12), is_grey=True)
    return image


def is_short_tablet(found):
    return words_right(found, SHORT) == [1, 1]


def lines_image(lines, style="Regular"):
    font = ImageFont.truetype(FAMILIES["NotoSerif"] / f"NotoSerif-{style}.ttf", 36)
    image = Image.new("L", (1500, 60 + 52 * len(lines)), 255)
    for row, line in enumerate(lines):
        ImageDraw.Draw(image).text((30, 30 + 52 * row), line, 0, font)
    return image


def errors_in(lines, style="Regular"):
    lines_image(lines, style).save("lines.png")
    (text,) = karum.read_print("lines.png")
    return Levenshtein.distance(text, "".join(f"{line}\n" for line in lines)) / len(text)


@pytest.mark.parametrize(("family", "layout", "dpi"), [("CharisSIL", "columns", 300), ("NotoSerif", "blocks", 200)])
def test_scans_are_mined(family, layout, dpi):
    assert min(words_right(mined(scanned("scan.pdf", edition("a.pdf", family, layout, KEY), dpi)), KEY)) >= 0.97


def test_a_font_that_gives_several_letters_one_symbol_is_read(monkeypatch):
    with_lying_text(monkeypatch, dict(zip("šṣṭḫáàŠÙā", "$$$°°°$¿£", strict=True)))
    pdf = edition("a.pdf", "CharisSIL", "blocks", KEY)
    assert "broken text" in {each.kind for each in karum.triage(pdf)}
    assert min(words_right(mined(pdf), KEY)) >= 0.99


def test_a_text_layer_with_no_right_letter_is_set_aside(monkeypatch):
    with_lying_text(monkeypatch, {chr(code): chr(0xE000 + code) for code in range(32, 0x180)})
    assert is_short_tablet(mined(edition("a.pdf", "NotoSerif", "blocks", SHORT)))


def test_what_is_printed_is_read_and_not_what_is_likely():
    random = Random(0)

    def word():
        return "-".join(random.choice("bdgḫklmnpqrsṣštṭz") + random.choice("aeiuáéíúàìù") for _ in range(4))

    assert errors_in([" ".join(word() for _ in range(5)) for _ in range(20)], "Italic") < 0.01


def test_prose_in_four_languages():
    lines = [
        "Aššur-idī owes 14 ½ shekels of silver; he will pay within 23 weeks.",
        "Şalim-ahum üç mina gümüşü İddin-abum’a ödeyeceğini söylemiştir.",
        "Die Gläubiger müssen den größten Teil für Būr-Aššur übernehmen.",
        "Voilà la tablette scellée: il reçoit même les étoffes de son frère.",
    ]
    assert errors_in(lines) < 0.015


@pytest.mark.parametrize("angle", [90, 180, 270, 7])
def test_a_turned_page_is_set_upright(page, angle):
    page.rotate(angle, Image.Resampling.BICUBIC, expand=True, fillcolor=200).save("a.png", compress_level=1)
    assert is_short_tablet(mined("a.png"))


def test_rules_underlines_and_fading_hide_nothing():
    lines = ["To Kuliya, from Elamma: send 12 minas of tin", "and 3 good textiles by the very next caravan."] * 3
    image = lines_image(lines)
    pen = ImageDraw.Draw(image)
    pen.rectangle([20, 22, 900, 350], outline=0, width=3)
    pen.line([(30, 124), (700, 124)], 0, 3)
    image.paste(image.crop((0, 190, 1500, 372)).point(lambda shade: 140 + shade * 115 // 255), (0, 190))
    image.save("a.png")
    assert Levenshtein.distance("".join(karum.read_print("a.png")).splitlines(), lines) <= 1


def test_close_columns_whose_lines_are_staggered_stay_apart():
    image = Image.new("L", (1500, 900), 255)
    block = ImageOps.invert(lines_image(["seal of Kuliya son of Elamma"] * 14))
    block = ImageOps.invert(block.crop(block.getbbox()))
    image.paste(block, (150, 50))
    image.paste(block, (150 + block.width + 32, 70))
    image.save("a.png")
    assert "".join(karum.read_print("a.png")).count("seal of Kuliya son of Elamma") == 28


def test_a_librarys_stamp_is_not_the_pages_text(page):
    def scan(canvas):
        canvas.drawImage(ImageReader(page), 0, 0, 600, 800)
        put(
            canvas, *((60, 770 + 9 * row, "This content was downloaded for private study. " * 2, 7) for row in range(3))
        )

    assert is_short_tablet(mined(drawn("a.pdf", scan)))


def saved_by_a_phone(image, name):
    exif = Image.Exif()
    exif[0x0112] = 6
    ImageOps.colorize(image, "#201008", "#fff0d0").rotate(90, expand=True).save(name, exif=exif, quality=70)


SAVINGS = {
    "Seite 1 ä.JPG": saved_by_a_phone,
    "deep.tif": lambda image, name: Image.fromarray(np.asarray(image).astype(np.uint16) * 257).save(name),
    "clear.png": lambda image, name: Image.merge("LA", [image.point(lambda _: 0), ImageOps.invert(image)]).save(name),
    "press.jpeg": lambda image, name: image.convert("CMYK").save(name),
    "fine.bmp": lambda image, name: image.resize((2 * image.width, 2 * image.height)).save(name),
}


@pytest.mark.parametrize("name", SAVINGS)
def test_images_as_people_save_them(page, name):
    SAVINGS[name](page, name)
    assert is_short_tablet(mined(name))


def test_a_tablet_runs_on_across_a_tiffs_pages_and_a_folders_images():
    key = [("Kt 94/k 5", *(" ".join(row[side] for row in KEY) for side in (1, 2)))]
    first, *others = scans(edition("a.pdf", "NotoSerif", "blocks", key), 250)
    first.save("a.tif", save_all=True, append_images=others, compression="group4")
    assert others and min(words_right(found := mined("a.tif"), key)) >= 0.97
    Path("karum.db").unlink()
    Path("book").mkdir()
    for number, image in enumerate([first, *others], 9):
        image.save(f"book/page {number}.png")
    assert mined("book") == found


def pictures():
    random = np.random.default_rng(0)
    grain = Image.fromarray(random.integers(0, 256, (1400, 1000), np.uint8))
    clay = ImageOps.autocontrast(grain.filter(ImageFilter.GaussianBlur(5)))
    copy = Image.new("L", grain.size, 255)
    for y in range(100, 1300, 50):
        for x in range(100, 900, 22):
            dx, dy = random.integers(-9, 10, 2)
            ImageDraw.Draw(copy).line([(x, y), (x + 10, y + dy), (x + 4, y + 8), (x, y), (x + dx, y + 26)], 0, 2)
    paper = Image.fromarray(random.normal(225, 6, (1400, 1000)).clip(0, 255).astype(np.uint8))
    return [paper, grain, clay, clay.convert("1"), copy, Image.new("L", (900, 900)), Image.new("L", (1, 1), 255)]


def test_blank_pages_and_pictures_give_no_text():
    first, *others = pictures()
    first.save("a.tif", save_all=True, append_images=others)
    assert list(karum.read_print("a.tif")) == [""] * 7
    result = karum.mine("a.tif")
    assert (result.tablets, result.pages["blank"], result.unread_pages) == (0, 2, 5)


def scraps(page, count):
    random, sources = Random(0), [page.crop((100, 50, 1500, 700)), *pictures()[1:5]]
    for _ in range(count):
        scrap = Image.new("L", (random.choice((3, 40, 300, 900)), random.choice((3, 40, 300))), 230)
        for source in random.choices(sources, (6, 1, 1, 1, 1), k=random.randint(1, 3)):
            left, top = random.randrange(500), random.randrange(400)
            piece = source.crop((left, top, left + random.randint(1, 500), top + random.randint(1, 250)))
            scrap.paste(piece, (random.randrange(scrap.width) // 2, random.randrange(scrap.height) // 2))
        yield scrap.rotate(random.choice((0, 0, 0, 3, 40, 90)), expand=True, fillcolor=230)


def test_any_scrap_of_print_and_picture_can_be_read(page):
    first, *others = scraps(page, 60)
    first.save("a.tif", save_all=True, append_images=others)
    result = karum.mine("a.tif")
    assert not result.failures and sum(result.pages.values()) == 60 > result.unread_pages


def test_a_plates_caption_is_read_and_its_photograph_is_not():
    plate = Image.new("L", (1500, 2000), 255)
    plate.paste(pictures()[2], (250, 100))
    plate.paste(lines_image(["Plate 12. The envelope, from above"]), (0, 1600))
    plate.save("a.png")
    assert run("ocr", "a.png").stdout == "Plate 12. The envelope, from above\n"


def test_a_huge_or_damaged_image_is_named_and_the_rest_are_mined(page):
    page.save("good.jpg")
    Image.new("1", (1, 1)).save("huge.png")
    png = Path("huge.png").read_bytes()
    header = b"IHDR" + (60_000).to_bytes(4) * 2 + png[24:29]  # It has no pixels to decode.
    Path("huge.png").write_bytes(png[:12] + header + zlib.crc32(header).to_bytes(4) + png[33:])
    Image.new("1", (9500, 9500)).save("large.pdf")
    Path("cut.jpg").write_bytes(Path("good.jpg").read_bytes()[:20_000])
    Path("words.png").write_text("no picture")
    reasons = dict(karum.mine("huge.png", "large.pdf", "cut.jpg", "words.png", "good.jpg").failures)
    assert "million pixels" in reasons["huge.png"] and "million pixels" in reasons["large.pdf"]
    assert "damaged" in reasons["cut.jpg"] and "no image" in reasons["words.png"]
    assert len(reasons) == 4 and is_short_tablet(mined("good.jpg"))


def test_the_old_ocr_layer_of_a_scan_is_ignored_and_its_box_is_on_the_page(page):
    def scan(canvas):
        canvas.drawImage(ImageReader(page), 0, 0, 600, 800)
        text = canvas.beginText(60, 600)
        text.setTextRenderMode(3)
        text.textLines("Kt 94/k 901\n5 ma-na AN.NA a-di-in\nI gave 5 minas of tin.")
        canvas.drawText(text)

    assert is_short_tablet(mined(drawn("a.pdf", [heading("Plates")], scan)))
    with karum.Corpus() as corpus:
        ((reading,),) = corpus.tablets()
    (box,) = reading.edition.boxes
    assert box.page == 2 and 45 < box.left < 75 and 45 < box.top < 75 and 150 < box.bottom < 220


def test_the_bundled_recogniser_is_small_and_has_not_seen_the_test_fonts():
    fonts = json.loads((BUNDLED / "card.json").read_text(encoding="utf-8"))["fonts"]
    assert len(fonts) > 100 and not any(map(HELD_OUT.search, fonts))
    assert sum(each.stat().st_size for each in BUNDLED.iterdir()) < 8e6


def test_a_recogniser_that_is_damaged_or_newer_is_refused(page):
    page.save("a.jpg")
    card = Path(shutil.copytree(BUNDLED, "own"), "card.json")
    assert is_short_tablet(mined("a.jpg", ocr="own"))
    Path("own/network.onnx").write_bytes(b"cut short")
    assert "damaged" in run("mine", "a.jpg", "--ocr", "own", code=2).stderr
    card.write_text(json.dumps({**json.loads(card.read_bytes()), "format": 99}))
    assert "newer karum" in run("ocr", "a.jpg", "--ocr", "own", code=2).stderr
