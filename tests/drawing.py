"""Small PDFs with each piece of text put where a test wants it."""

from pathlib import Path

import reportlab
from conftest import exported
from invented import invented_tablets
from rapidfuzz.distance import Levenshtein
from reportlab.pdfbase import pdfmetrics, ttfonts
from reportlab.pdfgen.canvas import Canvas

import karum

# It comes with reportlab, and has š and the accented vowels.
for _name, _file in (("Plain", "Vera"), ("Bold", "VeraBd")):
    pdfmetrics.registerFont(ttfonts.TTFont(_name, Path(reportlab.__file__).parent / f"fonts/{_file}.ttf"))
HEIGHT = 800


def drawn(name, *pages, **options):
    """A page is a function of the canvas, or rows of (left, depth, text), with a size and a font if need be."""
    canvas = Canvas(name, (600, HEIGHT), **options)
    for page in pages:
        page(canvas) if callable(page) else put(canvas, *page)
        canvas.showPage()
    canvas.save()
    return Path(name)


def put(canvas, *rows):
    for left, depth, text, *style in rows:
        size, font = [*style, *(11, "Plain")[len(style) :]]
        canvas.setFont(font, size)
        canvas.drawString(left, HEIGHT - depth, text)


def in_a_row(left, depth, *pieces):
    """Each piece is (text, size, rise), and touches the one before."""
    for text, size, rise in pieces:
        yield left, depth - rise, text, size
        left += pdfmetrics.stringWidth(text, "Plain", size)


def heading(label, depth=100):
    return 60, depth, label, 11, "Bold"


def plain_tablets(count):
    """By label, with no letter that the font lacks."""
    plain = str.maketrans("āēū", "aeu")
    return {
        f"Kt 94/k {number}": [(source, target.translate(plain)) for source, target in sentences]
        for number, sentences in enumerate(invented_tablets(count), 1)
    }


def side_by_side(name, tablets):
    """A tablet a page."""

    def page(label, sentences):
        cells = (
            (left, 130 + 14 * row, text, 9)
            for row, pair in enumerate(sentences)
            for left, text in zip((60, 320), pair, strict=True)
        )
        return [heading(label), *cells]

    return drawn(name, *map(page, tablets, tablets.values()))


def mined(*paths, **options):
    karum.mine(*paths, workers=1, **options)
    return [(row["label"], row["transliteration"], row["translation"]) for row in exported()]


def whole(tablets):
    return [(label, *map(" ".join, zip(*sentences, strict=True))) for label, sentences in tablets.items()]


def words_right(found, key):
    """For each side, one less the word error rate. Both are rows of label, source and translation."""
    assert [label for label, *_ in found] == [label for label, *_ in key]
    shares = []
    for column, side in (1, "source"), (2, "target"):
        pairs = [
            (ours[column].split(), karum.normalize(theirs[column], side).split())
            for ours, theirs in zip(found, key, strict=True)
        ]
        shares.append(1 - sum(Levenshtein.distance(*pair) for pair in pairs) / sum(len(right) for _, right in pairs))
    return shares
