"""Select from a file of candidates."""

import json
import logging
from collections.abc import Iterator
from contextlib import ExitStack
from functools import partial
from typing import Any

from karum.cores import become_a_worker
from karum.errors import InputError
from karum.formats.files import DEFAULT_ENCODING, StrPath, display_name, read_text, refuse_to_overwrite, split_lines
from karum.formats.writers import output_format, write_records
from karum.notation import GAP
from karum.notation.characters import composed
from karum.notation.limits import refusal
from karum.translation.selection import select
from karum.translation.utilities import Utility

log = logging.getLogger(__name__)
_WORTH_A_PROCESS = 200_000  # Characters of input.
_POOLS_AT_ONCE = 25


def select_file(
    path: StrPath,
    out: StrPath | None = None,
    *,
    utility: str = "score",
    format: str | None = None,
    encoding: str = DEFAULT_ENCODING,
    workers: int = 1,
) -> None:
    """From JSONL lines of `id` and `candidates` (`-` is stdin) to lines of `id` and `translation`.

    With several `workers`, a script needs multiprocessing's usual `if __name__ == "__main__"`.
    """
    refuse_to_overwrite(out, path)
    format = output_format(format, out, "jsonl")
    choose = partial(_select_line, Utility.parse(utility), display_name(path))
    text = read_text(path, encoding)
    lines = [line for line in enumerate(split_lines(text), 1) if line[1].strip()]
    with ExitStack() as stack:
        results: Iterator[tuple[int, Any, str | None]] = map(choose, lines)
        if (workers := min(workers, len(text) // _WORTH_A_PROCESS)) > 1:
            results = stack.enter_context(_processes(workers)).imap(choose, lines, _POOLS_AT_ONCE)
        records = []  # All are chosen before any is written, so that a bad line leaves no half of a result.
        for number, id, translation in results:
            if translation is None:
                log.warning("%s, line %d: every candidate is empty", display_name(path), number)
            records.append({"id": id, "translation": translation or GAP})
    write_records(records, ["id", "translation"], format, out)


def _processes(count: int) -> Any:
    import multiprocessing

    return multiprocessing.Pool(count, become_a_worker)


def _select_line(utility: Utility, name: str, line: tuple[int, str]) -> tuple[int, Any, str | None]:
    number, text = line
    try:
        record = {key.strip().lower(): value for key, value in json.loads(text).items()}
        source = record.get("transliteration", record.get("source"))
        if isinstance(source, str) and (fault := refusal(source)):
            raise InputError(fault)
        if isinstance(candidates := record.get("candidates"), list):
            candidates = [composed(each) if isinstance(each, str) else each for each in candidates]
        best = select(candidates, utility, transliteration=source, weights=record.get("weights"))  # type: ignore[arg-type]
        json.dumps([record.get("id"), best], ensure_ascii=False).encode()
    except InputError as error:
        raise InputError(f"{name}, line {number}: {error}") from None
    except (ValueError, AttributeError, RecursionError):
        raise InputError(f"{name}, line {number}: not a JSON object; JSONL has one whole object on each line") from None
    return number, record.get("id", number), best
