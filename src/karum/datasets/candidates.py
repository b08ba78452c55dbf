"""Turn a corpus's pairs into examples, each accepted or with the reason why not."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from difflib import get_close_matches

from karum.corpus.languages import ENGLISH
from karum.corpus.links import names_of
from karum.corpus.repairs import same_text
from karum.corpus.store import Corpus
from karum.corpus.tablets import BY_PERSON, Pair, Reading, is_covered, placed, readings
from karum.datasets.dataset import Example
from karum.datasets.origins import KINDS, Origin, origin_of_reading
from karum.datasets.quality import Quality, is_usable, quality_of, shortcoming
from karum.datasets.settings import DatasetSettings
from karum.datasets.splits import fold_of
from karum.errors import InputError
from karum.formats.records import OLD_ASSYRIAN, Author, Edition
from karum.notation import Profile, normalize_target
from karum.notation.labels import Citation
from karum.notation.model_input import model_input
from karum.notation.screening import foreign_excess

NOT_SELECTED = "the recipe does not select its origin"
_HAS_ENGLISH = "there is an English edition"
COPY = "a copy or the envelope has the same pair"


@dataclass(frozen=True, slots=True)
class Tablet:
    """`examples` has each reading's sentences in order, untranslated and rejected ones too."""

    text_id: str
    family: str
    editions: Sequence[Edition]
    readings: Sequence[Reading]
    examples: list[list[Example]] = field(default_factory=list)

    def names(self) -> set[Citation]:
        return {name for each in self.editions for name in names_of(each.text_id, each.label, each.aliases)}


def candidates(corpus: Corpus, settings: DatasetSettings) -> Iterator[Tablet]:
    sifter = _Sifter(corpus, settings)
    for text_id, family, editions in corpus.editions():
        tablet = Tablet(text_id, family, list(editions.values()), readings(text_id, family, editions))
        tablet.examples.extend(sifter.examples(tablet, reading) for reading in tablet.readings)
        yield tablet
    _check_selectors(settings, sifter.origins)


class _Sifter:
    """Holds what outlasts a tablet: the origins and pairs that have been seen, and the number of the run."""

    def __init__(self, corpus: Corpus, settings: DatasetSettings) -> None:
        self._corpus, self._settings = corpus, settings
        self.origins: set[Origin] = set()
        self._first_seen: dict[tuple[str, str, str], int] = {}
        self._run = 0

    def examples(self, tablet: Tablet, reading: Reading) -> list[Example]:
        settings = self._settings
        self.origins.add(origin := origin_of_reading(reading, tablet.readings))
        weight = next((value for key, value in settings.weights.items() if origin.matches([key])), 1.0)
        stages = _stages(origin, settings) if weight else ()
        passed_over = _passed_over(reading, tablet.readings) or NOT_SELECTED * (not stages)
        unfiltered = tuple(
            number for number, stage in enumerate(settings.stages, 1) if number in stages and not stage.filtered
        )
        english = self._corpus.english_sources(tablet.readings) if reading.edition.parent else []
        where, fold, examples = reading.origin, fold_of(tablet.family, settings.folds), list[Example]()
        self._run += 1
        for pair in self._corpus.pairs(reading):
            if reading.edition.parent and not pair.translation:  # Its parent has the sentence.
                self._run += 1
                continue
            if settings.profile != Profile.COMPETITION:
                pair = replace(pair, target=normalize_target(pair.target, settings.profile))
            unwanted = _HAS_ENGLISH if is_covered(pair.source, english) else passed_over
            rejection, quality = _judge(pair, reading, unwanted, settings)
            own_stages = stages
            if rejection and unfiltered and quality and is_usable(quality, settings):
                rejection, own_stages = "", unfiltered
            if not rejection and self._is_copy(tablet.family, reading, pair):
                rejection = COPY
            self._run += bool(examples) and examples[-1].stages != own_stages
            examples.append(
                Example(
                    text_id=tablet.text_id,
                    run=self._run,
                    transliteration=pair.source,
                    translation=pair.target,
                    origin=placed(where, pair.place),
                    rejection=rejection,
                    kind=origin.kind,
                    family=tablet.family,
                    fold=fold,
                    weight=weight,
                    stages=own_stages,
                    quality=quality,
                )
            )
            self._run += bool(rejection)
        return examples

    def _is_copy(self, family: str, reading: Reading, pair: Pair) -> bool:
        return self._first_seen.setdefault((family, pair.source, pair.target), reading.key) != reading.key


def _judge(pair: Pair, reading: Reading, passed_over: str, settings: DatasetSettings) -> tuple[str, Quality | None]:
    if rejection := pair.rejection or _unusable(pair, reading) or passed_over:
        return rejection, None
    quality = quality_of(pair)
    is_vouched_for = pair.method == BY_PERSON and is_usable(quality, settings)
    return "" if is_vouched_for else shortcoming(quality, settings), quality


def _stages(origin: Origin, settings: DatasetSettings) -> tuple[int, ...]:
    selections = (
        [] if origin.matches(settings.exclude) else [*(each.origins for each in settings.stages), settings.origins]
    )
    return tuple(number for number, selectors in enumerate(selections, 1) if origin.matches(selectors))


def _passed_over(reading: Reading, tablet: Sequence[Reading]) -> str:
    """A machine's English is not used where a person has translated the same text.

    What `enrich` made is judged sentence by sentence instead, since an edition may be in two languages.
    """
    if reading.edition.author != Author.MACHINE or reading.edition.parent:
        return ""
    english = (each for each in tablet if each.edition.language == ENGLISH and each.edition.author != Author.MACHINE)
    preferred = any(same_text(each.source.normal_source(), reading.source.normal_source()) for each in english)
    return _HAS_ENGLISH * preferred


def _unusable(pair: Pair, reading: Reading) -> str:
    if pair.language != ENGLISH:
        return "not English"
    if not (pair.source and pair.target):
        return "one side is empty"
    return "not a transliteration" * (
        reading.edition.period == OLD_ASSYRIAN and foreign_excess(model_input(pair.source)) > 0
    )


def _check_selectors(settings: DatasetSettings, origins: set[Origin]) -> None:
    """A misspelt one would silently change the dataset."""
    staged = (selector for stage in settings.stages for selector in stage.origins)
    for selector in (*settings.origins, *settings.exclude, *settings.weights, *staged):
        if selector not in KINDS and "*" not in selector and not any(each.matches([selector]) for each in origins):
            known = [*KINDS, *sorted({each.file for each in origins})]
            hint = "".join(f" Did you mean '{close}'?" for close in get_close_matches(selector, known, 1))
            raise InputError(
                f"the recipe's origin '{selector}' is neither a file in the corpus nor one of {', '.join(KINDS)}.{hint}"
            )
