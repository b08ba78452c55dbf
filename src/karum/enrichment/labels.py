"""Pseudo-labels: a machine's translations of the tablets that nobody has translated."""

from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import chain, islice, zip_longest

from karum.corpus.parallels import Parallels
from karum.corpus.store import Corpus
from karum.corpus.words import WordData
from karum.datasets.dataset import Example
from karum.enrichment.checks import has_words, label_fault
from karum.enrichment.renderings import Order, question_for
from karum.formats.records import OLD_ASSYRIAN, Author, Made
from karum.llm.questions import Question
from karum.notation import normalize_target
from karum.notation.model_input import model_input
from karum.notation.screening import is_transliteration
from karum.translation.checks import differences
from karum.translation.checks.findings import Kind
from karum.translation.checks.vocabulary import shipped_vocabulary
from karum.translation.drafter import Drafter

_PARALLELS_OF_A_SENTENCE, _PARALLELS_OF_A_TABLET = 2, 16


def label_orders(store: Corpus, model: str, redo: bool) -> Iterator[Order]:
    """For each Old Assyrian tablet that no person has translated into any language."""
    for tablet in filter(None, store.tablets()):
        if any(each.edition.translation and each.edition.author != Author.MACHINE for each in tablet):
            continue
        reading = next((each for each in tablet if not each.edition.translation), None)
        if not reading or reading.edition.period != OLD_ASSYRIAN:
            continue
        pairs = store.pairs(reading)
        wanted = [
            index
            for index, pair in enumerate(pairs)
            if has_words(pair.source) and is_transliteration(model_input(pair.source))
        ]
        order = Order(reading, pairs, wanted, Made.LABEL, "pseudo-labels")
        if wanted and (redo or not order.is_done(tablet, model)):
            yield order


def label_questions(
    orders: Sequence[Order], data: WordData, examples: Sequence[Example]
) -> Iterator[Question[list[str]]]:
    """The parallels are chosen among the `examples`."""
    known = list({each.transliteration: each.translation for each in examples}.items())
    index = Parallels([source for source, _ in known])
    for order in orders:
        nearest = zip_longest(*(index.nearest(each.source, _PARALLELS_OF_A_SENTENCE) for each in order.sentences))
        chosen = islice(dict.fromkeys(each for each in chain(*nearest) if each is not None), _PARALLELS_OF_A_TABLET)
        facts = {
            "parallels": [dict(zip(("transliteration", "translation"), known[each], strict=True)) for each in chosen],
            "sentences": [{"transliteration": each.source} for each in order.sentences],
        }
        yield question_for(order, "label", facts, data, label_fault)


def sifted_labels(order: Order, texts: Sequence[str], faults: Counter[str]) -> list[str]:
    """An LLM's English, less the sentences that differ in a name or a negation, which are counted.

    These checks also doubt some sound translations, so one sentence must not cost the whole reply.
    """
    kept = []
    for pair, text in zip(order.sentences, texts, strict=True):
        found = differences(pair.source, normalize_target(text), shipped_vocabulary()) if text else []
        kinds = [each.kind for each in found if each.kind in (Kind.NAME, Kind.NEGATION)]
        faults.update(f"a {kind} differs" for kind in kinds[:1])
        kept.append("" if kinds else text)
    return kept


def drafted_labels(orders: Sequence[Order], drafter: Drafter, faults: Counter[str]) -> Iterator[list[str]]:
    """A karum model's English for each order. A sentence with a warning or a fault gets none, and is counted."""
    drafts = drafter.drafts([pair.source for order in orders for pair in order.sentences])
    for order in orders:
        texts = []
        for pair, draft in zip(order.sentences, drafts, strict=False):
            warned = any(each.warnings for each in draft.sentences)
            fault = label_fault(pair, draft.translation) or "the draft has a warning" * warned
            faults.update([fault.partition(": ")[0]] if fault else [])
            texts.append("" if fault else draft.translation)
        yield texts
