"""Open the files that `mine` and `ocr` read, and tell what each page is."""

from collections.abc import Iterator, Sequence
from contextlib import closing, contextmanager
from dataclasses import dataclass
from typing import TYPE_CHECKING

from karum.cores import core_count
from karum.errors import InputError
from karum.extras import require_extra
from karum.formats.files import DEFAULT_ENCODING, StrPath
from karum.mining.fonts import load_profile
from karum.mining.ocr.recognizer import OcrModel, load_model
from karum.mining.pages import Kind
from karum.pipeline.models import cache_folder

if TYPE_CHECKING:
    from karum.mining.shelf import Shelf


@dataclass(frozen=True, slots=True)
class PageVerdict:
    document: str
    page: int
    kind: Kind
    evidence: str

    def __str__(self) -> str:
        return f"{self.document}\t{self.page}\t{self.kind}\t{self.evidence}"


def triage(
    *paths: StrPath,
    fonts: StrPath | None = None,
    ocr: StrPath | None = None,
    workers: int | None = None,
    scheduler: str | None = None,
    cache: bool = True,
    encoding: str = DEFAULT_ENCODING,
) -> Iterator[PageVerdict]:
    """What each page is, and the evidence. If a file can't be read, an error is raised after the others."""
    if ocr is not None:  # No page is read by OCR, but a wrong folder should be known.
        load_model(ocr)
    with open_shelf(paths, fonts, None, workers, scheduler, cache, encoding) as shelf:
        yield from (PageVerdict(name, page.number, page.kind, page.evidence) for name, page in shelf.pages())
    require_all_read(shelf.failures)


def require_all_read(failures: Sequence[tuple[str, str]]) -> None:
    if failures:
        raise InputError(f"these files could not be read: {', '.join(name for name, _ in failures)}")


def require_pdf_extra() -> None:
    require_extra("pdf", "mining")


@contextmanager
def open_shelf(
    paths: Sequence[StrPath],
    fonts: StrPath | None,
    ocr: OcrModel | None,
    workers: int | None,
    scheduler: str | None,
    cache: bool,
    encoding: str,
) -> Iterator["Shelf"]:
    require_pdf_extra()
    if workers is not None and not 1 <= workers <= 1024:
        raise InputError(f"there can be from 1 to 1,024 workers, not {workers}")
    from karum.mining.reading import Method
    from karum.mining.shelf import Shelf
    from karum.mining.workers import Cluster, Cores

    method = Method(load_profile(fonts), ocr)
    with closing(Cluster(scheduler) if scheduler else Cores(workers or core_count())) as pool:
        yield Shelf(paths, pool, method, cache_folder("pages") if cache else None, encoding)
