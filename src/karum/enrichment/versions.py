"""English versions of the sentences that scholars translated into other languages."""

from collections.abc import Iterator

from karum.corpus.languages import ENGLISH
from karum.corpus.store import Corpus
from karum.corpus.tablets import is_covered
from karum.corpus.words import WordData
from karum.enrichment.checks import has_words, version_fault
from karum.enrichment.renderings import Order, question_for
from karum.formats.records import Author, Made
from karum.llm.questions import Question


def version_orders(store: Corpus, count: int, model: str, redo: bool) -> Iterator[Order]:
    """For each aligned foreign sentence that no person has given English."""
    for tablet in store.tablets():
        for reading in tablet:
            edition = reading.edition
            if edition.author == Author.MACHINE or all(each.language in ("", ENGLISH) for each in edition.passages):
                continue
            pairs, english = store.pairs(reading), store.english_sources(tablet)
            wanted = [
                index
                for index, pair in enumerate(pairs)
                if pair.language != ENGLISH and not pair.rejection and has_words(pair.target)
                if not is_covered(pair.source, english)
            ]
            for number in range(1, count + 1) if wanted else ():
                order = Order(reading, pairs, wanted, Made.VERSION, f"version-{number}", number)
                if redo or not order.is_done(tablet, model):
                    yield order


def version_question(order: Order, data: WordData) -> Question[list[str]]:
    sentences = [
        {"transliteration": each.source, "language": each.language, "text": each.target} for each in order.sentences
    ]
    return question_for(order, "english", {"sentences": sentences}, data, version_fault)
