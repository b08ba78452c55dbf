"""Make a dataset from a corpus's candidates, with no leak between its parts."""

from collections import defaultdict
from collections.abc import Mapping, Sequence, Set
from dataclasses import replace
from itertools import chain

from karum.corpus.store import Corpus
from karum.corpus.tablets import UNTRANSLATED
from karum.datasets.candidates import candidates
from karum.datasets.chunks import chunks
from karum.datasets.dataset import Dataset, Example
from karum.datasets.glosses import glosses_in
from karum.datasets.holdout import TestTexts, without_tests
from karum.datasets.names import names_in
from karum.datasets.origins import MACHINE, OTHER_PERIODS, VERSIONS
from karum.datasets.quality import shortcoming
from karum.datasets.settings import DatasetSettings
from karum.datasets.splits import fold_of, is_drawn
from karum.errors import InputError
from karum.notation.labels import Citation, volume_named

_NO_REFERENCE = "its tablet is held out, and it can't be a reference"
NEVER_REFERENCES = (MACHINE, VERSIONS, OTHER_PERIODS)


class NothingToTake(InputError):
    """The recipe takes none of the corpus's pairs."""


def select_dataset(corpus: Corpus, settings: DatasetSettings, tests: TestTexts | None = None) -> Dataset:
    examples: list[Example] = []
    volumes: dict[str, set[str]] = defaultdict(set)
    named_by_tests = set()
    for tablet in candidates(corpus, settings):
        titles = tablet.names() if tests or settings.heldout_volumes or settings.styles else set()
        style = _style(titles, settings.styles)
        examples += (replace(each, style=style) if style else each for each in chain(*tablet.examples))
        for title in settings.heldout_volumes:
            if _is_in(titles, title):
                volumes[title].add(tablet.family)
        if tests and tests.names & {name.family for name in titles}:
            named_by_tests.add(tablet.family)
    if tests:
        examples = without_tests(examples, tests, named_by_tests, formulas=True)
    if all(each.rejection for each in examples):
        raise NothingToTake(
            f"{corpus.path} holds no English sentence pair that the recipe takes. `karum audit` says why."
        )
    held = _held_families(examples, settings, volumes)

    train, heldout, untranslated, rejected = (list[Example]() for _ in range(4))
    for example in examples:
        no_reference = example.rejection == UNTRANSLATED if example.rejection else not _is_reference(example, settings)
        if no_reference and example.family in held:
            rejected.append(replace(example, rejection=_NO_REFERENCE))
        elif example.rejection != UNTRANSLATED:
            (rejected if example.rejection else heldout if example.family in held else train).append(example)
        elif example.stages and example.transliteration:
            untranslated.append(replace(example, rejection=""))
    joined = list(chunks(train, settings.chunk_bytes))
    names, glosses = names_in(corpus.lexicon()), glosses_in(corpus.lexicon(), corpus.dictionary())
    return Dataset(settings, train, heldout, names, rejected, joined, untranslated, glosses)


def _is_in(titles: Set[Citation], title: str) -> bool:
    volume = volume_named(title)
    return volume is not None and any(name.is_in(volume) for name in titles)


def _style(titles: Set[Citation], styles: Sequence[Sequence[str]]) -> int:
    """The first that has one of the tablet's volumes, or one more style for all the rest."""
    found = (number for number, volumes in enumerate(styles, 1) if any(_is_in(titles, each) for each in volumes))
    return next(found, len(styles) + 1) if styles else 0


def holding_out_fold(dataset: Dataset, fold: int, folds: int) -> Dataset:
    """The dataset split anew."""
    if dataset.settings.heldout_volumes:
        raise InputError("a dataset that holds out volumes can't be split into folds afterwards. Leave out --data.")
    settings = dataset.settings.model_copy(update={"heldout_fold": fold, "folds": folds})
    in_order = sorted([*dataset.train, *dataset.heldout], key=lambda each: each.run)
    examples = [replace(each, fold=fold_of(each.family, folds)) for each in in_order]
    held = _held_families(examples, settings, {})
    train = [each for each in examples if each.family not in held]
    heldout = [each for each in examples if each.family in held and _is_reference(each, settings)]
    joined = list(chunks(train, settings.chunk_bytes))
    return replace(dataset, settings=settings, train=train, heldout=heldout, chunks=joined)


def _is_reference(example: Example, settings: DatasetSettings) -> bool:
    return example.kind not in NEVER_REFERENCES and not (example.quality and shortcoming(example.quality, settings))


def without_overlap(dataset: Dataset, tests: TestTexts) -> Dataset:
    """The dataset less the tests' own tablets and their kin. Stock phrases stay, since a model must learn them."""
    train = [each for each in without_tests(dataset.train, tests, set(), formulas=False) if not each.rejection]
    return replace(dataset, train=train, chunks=list(chunks(train, dataset.settings.chunk_bytes)))


def _held_families(examples: Sequence[Example], settings: DatasetSettings, volumes: Mapping[str, set[str]]) -> set[str]:
    folds = {each.family: each.fold for each in examples if not each.rejection and _is_reference(each, settings)}
    if missing := next((title for title in settings.heldout_volumes if title not in volumes), None):
        raise InputError(f"dataset.heldout_volumes: no tablet of the corpus is labelled as in '{missing}'")
    if settings.heldout_fold and settings.heldout_fold not in folds.values():
        raise InputError(f"dataset.heldout_fold: fold {settings.heldout_fold} is empty; the corpus is too small")
    chosen = {family for family, fold in folds.items() if fold == settings.heldout_fold}.union(*volumes.values())
    drawn = {family for family in folds if is_drawn(family, settings.heldout_share)}
    return chosen or (drawn if len(drawn) < len(folds) else set())  # There may be too few tablets to spare any.
