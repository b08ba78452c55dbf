"""From glyphs to lines of words, with what is raised or lowered written into the text."""

import math
import re
import unicodedata
from dataclasses import dataclass, replace
from operator import attrgetter

import numpy as np

from karum.mining.glyphs import Glyphs
from karum.mining.pages import BOLD, GLUED, ITALIC, MARK, Line, Word

_SPACE = 0.17  # The least gap between two words, in ems.
_TOUCHING = 0.09  # Less than this is no space, whatever was drawn between.
_SMALLER = 0.9
_MARK = re.compile(r"[(\[]?[0-9*†‡][0-9*†‡a-c'’′,.:)\]–-]*|(?i:obv|rev|vs|rs|lo?\.e|[ul]\.e|[öa]y)\.?")
_NUMBER_AND_SIGN = re.compile(r"([0-9]{1,3}['’′]?)([d-zA-Z]\w*)")
_LIGATURES = str.maketrans({"ﬁ": "fi", "ﬂ": "fl", "ﬀ": "ff", "ﬃ": "ffi", "ﬄ": "ffl"})


@dataclass(slots=True, eq=False)
class Run:
    """Glyphs that touch, in one size and on one baseline. `shift` is 1 if it is raised and -1 if lowered."""

    text: str
    left: float
    right: float
    y: float
    size: float
    style: int
    spaced: bool
    shift: int = 0
    sureness: float = 1


def lines_of(glyphs: Glyphs, page: int) -> list[Line]:
    bands: list[list[Run]] = []
    for run in sorted(_runs(glyphs), key=attrgetter("y")):
        if bands and run.y - bands[-1][0].y < 0.1 * run.size:
            bands[-1].append(run)
        else:
            bands.append([run])
    _adopt_scripts(bands, float(np.median(glyphs.size)) if bands else 0)
    rows: list[tuple[float, list[Run]]] = []
    for band in filter(None, bands):  # The cells of a table's row may stand a little apart.
        if rows and band[0].y - rows[-1][0] < 0.3 * band[0].size:
            rows[-1][1].extend(band)
        else:
            rows.append((band[0].y, band))
    return [Line(page, round(y, 1), words_of(sorted(runs, key=attrgetter("left")))) for y, runs in rows]


def _runs(glyphs: Glyphs) -> list[Run]:
    kept = np.flatnonzero(list(map(bool, glyphs.characters)))
    if not len(kept):
        return []
    left, right, y, size = (each[kept] for each in (glyphs.left, glyphs.right, glyphs.baseline, glyphs.size))
    style, spaced = glyphs.style[kept], glyphs.spaced[kept]
    em = size[1:]
    apart = (left[1:] - right[:-1] > _SPACE * em) | (left[1:] < left[:-1] - 0.15 * em)
    changes = spaced[1:] | apart | (abs(np.diff(y)) > 0.1 * em) | (abs(np.diff(size)) > 0.05 * em)
    starts = np.concatenate([[0], np.flatnonzero(changes) + 1])
    ends = np.append(starts[1:], len(kept))
    characters = list(filter(None, glyphs.characters))
    # Hyphens and brackets are often upright within an italic word.
    italic, bold = (3 * np.add.reduceat((style & flag) // flag, starts) > ends - starts for flag in (ITALIC, BOLD))
    texts = ["".join(characters[start:end]) for start, end in zip(starts.tolist(), ends.tolist(), strict=True)]
    places = left[starts].round(1), np.maximum.reduceat(right, starts).round(1), y[starts], size[starts].round(1)
    return list(map(Run, texts, *(each.tolist() for each in (*places, ITALIC * italic | BOLD * bold, spaced[starts]))))


def _adopt_scripts(bands: list[list[Run]], usual_size: float) -> None:
    """Move each small run that stands a little above or below a neighbour into that neighbour's band."""
    heights = [(band[0].y, max([run.size for run in band])) for band in bands]
    for index, (y, _) in enumerate(heights):
        smallest = min([run.size for run in bands[index]], default=math.inf)
        hosts = [
            other
            for other in range(max(0, index - 8), min(len(bands), index + 9))
            if other != index and smallest <= _SMALLER * heights[other][1]
            if -0.62 < (heights[other][0] - y) / heights[other][1] < 0.65
        ]
        hosts.sort(key=lambda other: abs(heights[other][0] - y))
        adopted = bool(hosts)
        while adopted:  # One that is adopted may be the neighbour of the next.
            adopted = False
            for run in list(bands[index]):
                distances = [_distance(run, bands[host]) for host in hosts]
                host = hosts[distances.index(distance := min(distances))]
                # A line number stands off by a space, which a justified line stretches.
                reach = 2.5 if _MARK.fullmatch(run.text) else 0.6
                if distance < run.size * (reach if run.size < 0.95 * usual_size else _TOUCHING):
                    run.shift, adopted = 1 if y < heights[host][0] else -1, True
                    bands[index].remove(run)
                    bands[host].append(run)


def _distance(run: Run, band: list[Run]) -> float:
    """To the nearest of the band's runs that it could be a script of."""
    gaps = [
        max(other.left - run.right, run.left - other.right)
        for other in band
        if run.size <= _SMALLER * other.size or (other.shift and abs(other.y - run.y) < 0.1)
    ]
    # It stands in a gap of its own line, and over or under the words of the next.
    if not gaps or run.shift or min(gaps) < -0.4 * run.size:
        return math.inf
    return max(0.0, min(gaps) - 0.1 * run.size)


def _parted(run: Run) -> list[Run]:
    """A raised line number may touch a raised determinative."""
    if run.shift > 0 and (found := _NUMBER_AND_SIGN.fullmatch(run.text)):
        middle = run.left + (run.right - run.left) * found.end(1) / len(run.text)
        return [replace(run, text=found[1], right=middle), replace(run, text=found[2], left=middle)]
    return [run]


def words_of(runs: list[Run]) -> list[Word]:
    words: list[Word] = []
    before, runs = None, [part for run in runs for part in _parted(run)]
    for index, run in enumerate(runs):
        gap = (run.left - before.right) / max(run.size, before.size) if before else 1
        scripted = run.shift or (before and before.shift)
        joins = gap < 0.11 if scripted else gap < (_TOUCHING if run.spaced else _SPACE)
        text, style = run.text, run.style
        if run.shift and before and before.shift == -run.shift and gap < -0.1 and (text + before.text).isdigit():
            upper, lower = (run, before) if run.shift > 0 else (before, run)  # A fraction, one figure over the other.
            last = words.pop()
            if whole := last.text.removesuffix(before.text):
                words.append(last._replace(text=whole, right=before.left))
            words.append(Word(f"{upper.text}/{lower.text}", before.left, run.right, max(each.size for each in runs)))
            before = run
            continue
        if run.shift > 0:
            if text.isdigit() and index + 1 < len(runs) and runs[index + 1].text[0] in "/⁄":
                joins = False  # A numerator.
            elif _MARK.fullmatch(text):
                style, joins = MARK | GLUED * joins, False
            elif any(map(str.isalpha, text)) and not text.startswith("sic"):
                text = f"{{{text}}}"
            elif text.startswith("sic"):
                text = "!"
        elif run.shift and text == "x":
            text = "ₓ"
        if joins and not words[-1].style & MARK:
            last = words[-1]
            sureness = min(last.sureness, run.sureness)
            style = style if len(text) > len(last.text) and not run.shift else last.style
            words[-1] = Word(last.text + text, last.left, run.right, max(last.size, run.size), style, sureness)
        else:
            words.append(Word(text, run.left, run.right, run.size, style, run.sureness))
        before = run
    return [word if word.text.isascii() else word._replace(text=_composed(word.text)) for word in words]


def _composed(text: str) -> str:
    return unicodedata.normalize("NFC", text.translate(_LIGATURES))
