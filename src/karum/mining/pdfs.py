"""Open PDFs, and cut pages out of them."""

import io
from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path
from threading import RLock

import pypdfium2

from karum.errors import InputError

_PDFIUM = RLock()  # It is not thread-safe, and a Dask worker may have threads.


@contextmanager
def opened(source: Path | bytes) -> Iterator[pypdfium2.PdfDocument]:
    try:
        with _PDFIUM, closing(pypdfium2.PdfDocument(source)) as document:
            yield document
    except pypdfium2.PdfiumError as error:
        if error.err_code in (pypdfium2.raw.FPDF_ERR_PASSWORD, pypdfium2.raw.FPDF_ERR_SECURITY):
            raise InputError("it is encrypted; save a copy that needs no password") from None
        raise InputError(f"it is damaged, or is no PDF: {error}") from None


def excerpt(path: Path, indices: range) -> bytes:
    """Those pages as a PDF of their own, for a worker that can't see the file."""
    with opened(path) as document, closing(pypdfium2.PdfDocument.new()) as part:
        part.import_pages(document, list(indices))
        part.save(buffer := io.BytesIO())
    return buffer.getvalue()
