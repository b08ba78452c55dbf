"""One search through the user's corrections and the published sentences."""

from dataclasses import dataclass

from karum.corpus.corrections import FILE, Correction
from karum.corpus.languages import ENGLISH
from karum.corpus.sentences import Excerpt, Provenance
from karum.formats.records import OLD_ASSYRIAN, Author
from karum.notation import normalize_target
from karum.workbench.index import Field, Hit, Index

_YOURS = Provenance("", "Your corrections", (), (), FILE, Author.USER, OLD_ASSYRIAN)


@dataclass(frozen=True, slots=True)
class Results:
    """`counts` has the hits in each field, and `hits` some of those in `field`."""

    field: Field
    counts: dict[Field, int]
    hits: list[Hit]


class Searcher:
    """The corrections have an index of their own, since they change far more often."""

    def __init__(self) -> None:
        self._yours = list[Correction](), Index([])

    def search(
        self,
        yours: list[Correction],
        published: Index,
        query: str,
        field: Field | None,
        exact: bool,
        offset: int,
        limit: int,
    ) -> Results:
        indexes = self._index_of(yours), published
        found = {each: [index.find(each, query, exact) for index in indexes] for each in Field}
        counts = {each: sum(len(part.places) for part in parts) for each, parts in found.items()}
        field = Field(field or max(counts, key=counts.__getitem__))
        hits: list[Hit] = []
        for part in found[field]:
            hits += map(part.hit, part.places[offset : offset + limit - len(hits)])
            offset = max(0, offset - len(part.places))
        return Results(field, counts, hits)

    def _index_of(self, yours: list[Correction]) -> Index:
        saved, index = self._yours
        if yours != saved:
            index = Index(
                [Excerpt(each.source, normalize_target(each.translation), ENGLISH, "", _YOURS) for each in yours]
            )
            self._yours = yours, index
        return index
