"""The `check` step: hold anyone's translations against their sources."""

from collections.abc import Iterator
from pathlib import Path

from karum.errors import InputError
from karum.formats.files import DEFAULT_ENCODING, StrPath, refuse_to_overwrite
from karum.formats.records import OLD_ASSYRIAN
from karum.formats.tables import Row, read_table
from karum.formats.writers import output_format, write_records
from karum.notation import normalize_source, normalize_target
from karum.notation.doubts import doubts_in
from karum.notation.limits import refusal
from karum.notation.words import source_words
from karum.translation.checks import cautions, differences, learning
from karum.translation.checks.findings import Finding
from karum.translation.checks.vocabulary import Vocabulary, load_vocabulary, shipped_vocabulary

_MOST_WORDS = 3000  # On either side. Each name is held against each word.


def check(transliteration: str, translation: str, vocabulary: Vocabulary | None = None) -> list[Finding]:
    """What the checks find in an English translation, and in its source."""
    if fault := refusal(transliteration) or refusal(translation):
        raise InputError(fault)
    known, source, english = (
        vocabulary or shipped_vocabulary(),
        normalize_source(transliteration),
        normalize_target(translation),
    )
    if (words := max(len(source.split()), len(english.split()))) > _MOST_WORDS:
        raise InputError(f"these are {words:,} words, and the limit for a check is {_MOST_WORDS:,}; give it in parts")
    (doubts,) = doubts_in([(transliteration, source_words(source))])
    return list(dict.fromkeys([*differences(source, english, known), *cautions(source, doubts, english, known)]))


def check_file(
    path: StrPath,
    out: StrPath | None = None,
    *,
    format: str | None = None,
    vocabulary: StrPath | None = None,
    encoding: str = DEFAULT_ENCODING,
) -> None:
    """Write a row for each finding in a table of transliterations and translations."""
    refuse_to_overwrite(out, path)
    format = output_format(format, out, "csv")
    known = None if vocabulary is None else load_vocabulary(vocabulary)
    table = read_table(path, ["transliteration"], encoding)
    if "translation" not in table.columns:
        raise InputError(f"{table.name}: no column is named 'translation'")

    def findings(row: Row) -> list[Finding]:
        try:
            return check(row.get("transliteration"), row.get("translation"), known) if row.get("translation") else []
        except InputError as error:
            raise InputError(f"{table.name}, line {row.line}: {error}") from None

    records = [
        {"id": name, "kind": each.kind, "warning": each.message}
        for name, row in table.named_rows()
        for each in findings(row)
    ]
    write_records(records, ["id", "kind", "warning"], format, out)


def learn_vocabulary(out: StrPath, *, corpus: StrPath | None = None) -> None:
    """Learn what the checks know of spellings and names from the corpus's Old Assyrian and its lexicon."""
    from karum.pipeline.building import aligned_corpus  # It loads SciPy and pydantic.

    with aligned_corpus(corpus) as store:
        refuse_to_overwrite(out, store.path)

        def pairs() -> Iterator[tuple[str, str]]:
            for reading in (each for tablet in store.tablets() for each in tablet):
                for pair in store.pairs(reading) if reading.edition.period == OLD_ASSYRIAN else ():
                    is_sound = reading.is_reference and pair.language == reading.edition.language and not pair.rejection
                    yield pair.source, pair.target * is_sound

        learning.learn_vocabulary(pairs(), store.lexicon()).save(Path(out))
