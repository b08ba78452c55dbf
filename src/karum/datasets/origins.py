"""Kinds of origin, by which a recipe selects, weighs and stages pairs."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from fnmatch import fnmatchcase
from pathlib import PurePath

from karum.corpus.languages import ENGLISH
from karum.corpus.tablets import Reading
from karum.formats.records import OARE_ID, OLD_ASSYRIAN, Author, Made

COMPETITION, PAPERS, CORRECTIONS, VERSIONS, MACHINE, OTHER_PERIODS = KINDS = (
    *("competition", "papers", "corrections"),
    *("versions", "machine", "other-periods"),
)


@dataclass(frozen=True, slots=True)
class Origin:
    kind: str
    file: str

    def matches(self, selectors: Iterable[str]) -> bool:
        """A selector is a kind, or a file's name, in which `*` stands for anything."""
        file = self.file.lower()
        return any(each == self.kind or each.lower() == file or fnmatchcase(file, each.lower()) for each in selectors)


def origin_of_reading(reading: Reading, tablet: Sequence[Reading]) -> Origin:
    edition = reading.edition
    file = PurePath(edition.file).name
    if edition.period != OLD_ASSYRIAN:
        kind = OTHER_PERIODS
    elif edition.made in (Made.VERSION, Made.LABEL):
        kind = VERSIONS if edition.made == Made.VERSION else MACHINE
    elif edition.author == Author.MACHINE:
        foreign = any(
            each.edition.language not in ("", ENGLISH) and each.edition.author != Author.MACHINE for each in tablet
        )
        kind = VERSIONS if foreign else MACHINE
    elif edition.author == Author.USER:
        kind = CORRECTIONS
    else:
        from_kaggle = OARE_ID.fullmatch(edition.text_id) or file.lower() == "train.csv" or not edition.transliteration
        kind = COMPETITION if from_kaggle else PAPERS
    return Origin(kind, file)
