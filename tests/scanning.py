"""Editions in a chosen font, as a scanner would give them or with a text layer that lies."""

import re
from pathlib import Path
from random import Random

import numpy as np
import pypdfium2
from PIL import Image, ImageFilter
from reportlab.lib.styles import ParagraphStyle
from reportlab.pdfbase import pdfmetrics, ttfonts
from reportlab.platypus import Paragraph, SimpleDocTemplate, Spacer, Table

_STYLES = ("Regular", "Bold", "Italic", "BoldItalic")
_FONTS = Path("/usr/share/fonts/truetype")
# The recogniser has seen neither.
FAMILIES = {name: _FONTS / folder for name, folder in (("CharisSIL", "charis"), ("NotoSerif", "noto"))}


def _source(text):
    def piece(match):
        if match[0][0] == "{":
            return f"<super>{match[0][1:-1]}</super>"
        return f"<sub>{match[0]}</sub>" if match[0].isdigit() else f"<i>{match[0]}</i>"

    text = text.replace("<gap>", "[...]").replace("h", "ḫ")
    return re.sub(r"\{\w+\}|[a-zšṣṭḫà-ú][a-zšṣṭḫà-ú-]*|(?<=[^\W\d])[0-9]+", piece, text)


def _prose(text):
    return text.replace("<gap>", "...").replace("&", "&amp;").replace("<", "&lt;")


def _in_parts(text, count):
    words = text.split()
    return [" ".join(words[len(words) * part // count : len(words) * (part + 1) // count]) for part in range(count)]


def edition(name, family, layout, rows, size=10.5):
    """`rows` are label, transliteration and translation. `layout` is `columns` or `blocks`."""
    faces = [f"{family}-{style}" for style in _STYLES]
    for face in faces:
        pdfmetrics.registerFont(ttfonts.TTFont(face, FAMILIES[family] / f"{face}.ttf"))
    pdfmetrics.registerFontFamily(faces[0], *faces)
    body = ParagraphStyle("body", fontName=faces[0], fontSize=size, leading=1.3 * size)
    note = ParagraphStyle("note", body, fontSize=0.86 * size, leading=1.1 * size, spaceBefore=6)
    title = ParagraphStyle("title", body, alignment=layout == "columns", spaceBefore=14, spaceAfter=6, keepWithNext=1)
    story, random = [], Random(0)
    for number, (label, source, target) in enumerate(rows, 1):
        story.append(Paragraph(f"<b>{number}. {label}</b>", title))
        lines = [_source(line) for line in _in_parts(source, 1 + len(source.split()) // 4)]
        if layout == "columns":
            cells = [
                [Paragraph(text, body) for text in (str(n) * (n % 5 == 0), line, _prose(beside))]
                for n, (line, beside) in enumerate(zip(lines, _in_parts(target, len(lines)), strict=True), 1)
            ]
            padding = [(f"{side}PADDING", (0, 0), (-1, -1), 0) for side in ("TOP", "BOTTOM")]
            story.append(Table(cells, (30, 200, 210), style=[*padding, ("VALIGN", (0, 0), (-1, -1), "TOP")]))
        else:
            indented = ParagraphStyle("line", body, leftIndent=25)
            story += [Paragraph(f"{n}. {line}", indented) for n, line in enumerate(lines, 1)]
            story += [Spacer(0, 7), Paragraph(_prose(target), ParagraphStyle("prose", body, alignment=4))]
        if random.random() < 0.6:
            remark = f"The same man appears in Kt 88/k {random.randint(1, 99)}, where he owes silver (cf. CCT 4 2a)."
            story.append(Paragraph(f"<b>{random.randint(1, len(lines))}.</b> {remark}", note))

    def furniture(canvas, document):
        canvas.setFont(faces[0], 8)
        canvas.drawCentredString(270, 705, "TABLETS FROM THE LOWER TOWN")
        canvas.drawCentredString(270, 28, str(document.page))

    margins = dict.fromkeys(("leftMargin", "rightMargin", "topMargin", "bottomMargin"), 48)
    SimpleDocTemplate(str(name), pagesize=(540, 740), **margins).build(story, furniture, furniture)
    return Path(name)


def scans(pdf, dpi=250, is_grey=False, seed=0):
    """Each page skewed, blurred, grainy and specked; black and white, or on unevenly lit paper."""
    random, pages = np.random.default_rng(seed), []
    for page in pypdfium2.PdfDocument(pdf):
        image = page.render(dpi / 72).to_pil().convert("L")
        image = image.rotate(random.uniform(-1.5, 1.5), Image.Resampling.BICUBIC, fillcolor=255)
        grey = np.asarray(image.filter(ImageFilter.GaussianBlur(dpi / 350)), np.float32)
        grey = grey + 12 * random.standard_normal(grey.shape, np.float32)
        grey[random.random(grey.shape, np.float32) < 5e-5] = 0
        shaded = (40 + 0.75 * grey) * np.linspace(0.7, 1, grey.shape[1])
        pages.append(Image.fromarray(shaded.clip(0, 255).astype(np.uint8) if is_grey else grey > 150))
    return pages


def scanned(name, pdf, dpi=250, **options):
    first, *others = scans(pdf, dpi, **options)
    first.save(name, save_all=True, append_images=others, resolution=dpi)
    return Path(name)


def with_lying_text(monkeypatch, symbols):
    """From now on, reportlab maps these letters to these symbols."""
    honest = ttfonts.makeToUnicodeCMap
    table = str.maketrans(symbols)
    monkeypatch.setattr(
        ttfonts, "makeToUnicodeCMap", lambda name, codes: honest(name, [ord(chr(n).translate(table)) for n in codes])
    )
