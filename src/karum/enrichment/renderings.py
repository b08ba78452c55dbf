"""A machine's English for a tablet's sentences: asking an LLM for it, and the edition that it makes."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from functools import partial

from karum.corpus.languages import ENGLISH
from karum.corpus.tablets import Pair, Reading
from karum.corpus.words import WordData, glossary_of
from karum.formats.records import Author, Edition, Made, Passage
from karum.llm.questions import BadReply, Question, Shape
from karum.llm.settings import model_mark
from karum.notation.words import source_words

Check = Callable[[Pair, str], str]


class _Translations(Shape):
    translations: list[str]


@dataclass(frozen=True, slots=True)
class Order:
    """One edition to be made. `wanted` indexes the `pairs` that need English, and `file` names it in origins."""

    reading: Reading
    pairs: Sequence[Pair]
    wanted: Sequence[int]
    made: Made
    file: str
    seed: int | None = None

    @property
    def sentences(self) -> list[Pair]:
        return [self.pairs[index] for index in self.wanted]

    def is_done(self, tablet: Sequence[Reading], model: str) -> bool:
        ours = self.reading.key, self.file, model_mark(model)
        return any((each.edition.parent, each.edition.file, each.edition.model) == ours for each in tablet)

    def edition(self, translations: Sequence[str], model: str) -> Edition:
        """Sentences with no English stay in it, so that no dataset joins their neighbours."""
        english, parent = dict(zip(self.wanted, translations, strict=True)), self.reading.edition
        passages = tuple(
            Passage(parent.passages[0].line, pair.source, text, ENGLISH * bool(text))
            for index, pair in enumerate(self.pairs)
            for text in [english.get(index, "")]
            if pair.source
        )
        facts = parent.text_id, parent.label, self.file, passages, Author.MACHINE, parent.period
        return Edition(*facts, made=self.made, model=model_mark(model), parent=self.reading.key)


def question_for(
    order: Order, prompt: str, facts: Mapping[str, object], data: WordData, check: Check
) -> Question[list[str]]:
    """The word data of the order's sentences is added to the `facts`."""
    spellings = [(index, word) for index, pair in enumerate(order.pairs) for word in source_words(pair.source)]
    found, wanted = data.of(order.reading, [word for _, word in spellings]), set(order.wanted)
    words = [word for (index, _), word in zip(spellings, found, strict=True) if index in wanted]
    parses = list(dict.fromkeys(f"{each.spelling}: {each.analysis}" for each in words if each.analysis))
    known = {"glossary": glossary_of(words), "parses": parses, **facts}
    size = 20 + sum(len(each.source) + 10 for each in order.sentences)
    checked = partial(_checked, order.sentences, check)
    return Question(
        prompt, {name: value for name, value in known.items() if value}, _Translations, checked, size, seed=order.seed
    )


def _checked(pairs: Sequence[Pair], check: Check, reply: _Translations) -> list[str]:
    texts = [" ".join(each.split()) for each in reply.translations]
    if len(texts) != len(pairs):
        raise BadReply(f"the sentences differ in number: give {len(pairs)} translations, not {len(texts)}")
    if not any(texts):
        raise BadReply("no translation: every sentence is empty")
    for number, (pair, text) in enumerate(zip(pairs, texts, strict=True), 1):
        if text and (fault := check(pair, text) if text.isprintable() else "not text: it has control characters"):
            raise BadReply(f"{fault}, in sentence {number}")
    return texts
