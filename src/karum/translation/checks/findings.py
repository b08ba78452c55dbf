"""What a check finds."""

from dataclasses import dataclass
from enum import StrEnum

from karum.notation.amounts import DROPPED, INVENTED


class Kind(StrEnum):
    NUMBER = "number"  # Weights too.
    NAME = "name"
    NEGATION = "negation"
    GAP = "gap"
    SPELLING = "spelling"
    RESTORED = "restored"
    UNREAD = "unread"
    MODEL = "model"


DIFFERENCES = (Kind.NUMBER, Kind.NAME, Kind.NEGATION, Kind.GAP)  # These are faults of the translation.


@dataclass(frozen=True, slots=True)
class Finding:
    """`source` is the normalised text that it concerns, and `english` the translation's. Either may be empty."""

    kind: Kind
    message: str
    source: str = ""
    english: str = ""


def dropped(kind: Kind, source: str, what: str = "") -> Finding:
    return Finding(kind, DROPPED.format(what or source), source=source)


def invented(kind: Kind, english: str, what: str = "") -> Finding:
    return Finding(kind, INVENTED.format(what or english), english=english)
