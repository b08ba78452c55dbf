"""The `ocr` and `train-ocr` steps."""

import re
from collections.abc import Iterator, Sequence
from pathlib import Path

from karum.corpus.store import Corpus
from karum.errors import InputError
from karum.extras import require_extra
from karum.formats.files import DEFAULT_ENCODING, StrPath, open_output, read_text, refuse_to_overwrite
from karum.mining.ocr.recognizer import load_model
from karum.notation import normalize
from karum.notation.characters import composed
from karum.pipeline.shelves import open_shelf, require_all_read

STEPS, LINES = 14_000, 32


def read_print(*paths: StrPath, ocr: StrPath | None = None, cache: bool = True) -> Iterator[str]:
    """The text of each page, as it is printed. If a file can't be read, an error is raised after the others."""
    with open_shelf(paths, None, load_model(ocr), None, None, cache, DEFAULT_ENCODING) as shelf:
        yield from (page.text for _, page in shelf.pages())
    require_all_read(shelf.failures)


def ocr_files(*paths: StrPath, out: StrPath | None = None, ocr: StrPath | None = None) -> None:
    """Write the pages' text, with a form feed before each page but the first."""
    for path in paths:
        refuse_to_overwrite(out, path)
    with open_output(out) as stream:
        stream.writelines("\f" * bool(index) + text for index, text in enumerate(read_print(*paths, ocr=ocr)))


def train_ocr(
    out: StrPath,
    *,
    fonts: Sequence[StrPath],
    words: Sequence[StrPath] = (),
    corpus: StrPath | None = None,
    steps: int = STEPS,
    lines: int = LINES,
    encoding: str = DEFAULT_ENCODING,
) -> None:
    """Train a line recogniser for `mine`, on the corpus's words and those of one text file for each other language."""
    for extra in ("train", "pdf"):
        require_extra(extra, "training a recogniser")
    from karum.training.ocr.job import train_recognizer
    from karum.training.ocr.texts import Vocabulary, Writer, spellings_in

    if steps < 1 or lines < 1:
        raise InputError("--steps and --lines must be at least 1")
    for folder in fonts:
        if not Path(folder).is_dir():
            raise InputError(f"--fonts {folder}: there is no such folder")
    with Corpus(corpus) as store:
        editions = [readings[0].edition for readings in store.tablets() if readings]
    spellings = spellings_in(normalize(edition.transliteration) for edition in editions)
    english = Vocabulary(word for edition in editions for word in edition.translation.split() if "<" not in word)
    if not (spellings.words and english.words):
        raise InputError("the corpus has no translated tablet to take words from; run `karum import` first")
    languages = [Vocabulary(re.findall(r"[^\W\d_]+", composed(read_text(path, encoding)))) for path in words]
    for path, language in zip(words, languages, strict=True):
        if not language.words:
            raise InputError(f"--words {path} has no word in Latin letters")
    train_recognizer(Path(out), Writer(spellings, [english, *languages]), list(map(Path, fonts)), steps, lines)
