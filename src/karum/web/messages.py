"""What the API takes."""

from typing import Annotated

from pydantic import BaseModel, ConfigDict
from pydantic import Field as Limits

from karum.corpus.decisions import Verdict
from karum.workbench.index import Field

Number = Annotated[int, Limits(ge=0, lt=2**63)]


class Message(BaseModel):
    model_config = ConfigDict(extra="forbid")


class Translate(Message):
    text: str
    breaks: list[list[Number] | None] = []


class Export(Translate):
    format: str


class Check(Message):
    transliteration: str
    translation: str


class Correct(Message):
    source: str
    translation: str
    normal: str | None = None
    digest: str = ""
    start: Number = 0


class Undo(Message):
    id: Number


class Range(Message):
    offset: Number = 0
    limit: Number = 1


class Search(Range):
    query: str
    field: Field | None = None
    exact: bool = False
    limit: Number = 50


class DecidePair(Message):
    edition: Number
    position: Number
    stamp: str
    verdict: Verdict
    texts: dict[Number, tuple[str, str]] = {}


class DecideTablet(Message):
    edition: Number
    verdict: Verdict
    fixed: tuple[str, str, str] | None = None


class Page(Message):
    edition: Number
    page: Number
    whole: bool = False
