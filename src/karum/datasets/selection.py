"""Make a dataset from a corpus's candidates, with no leak between its parts."""

import logging
from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, field, replace

from karum.corpus.overlap import sketch
from karum.corpus.store import Corpus
from karum.corpus.tablets import UNTRANSLATED
from karum.datasets.candidates import Tablet, candidates
from karum.datasets.chunks import chunks
from karum.datasets.dataset import Dataset, Example
from karum.datasets.holdout import TestTexts, overlapping_examples, overlapping_families
from karum.datasets.names import names_in
from karum.datasets.origins import MACHINE, OTHER_PERIODS, VERSIONS
from karum.datasets.settings import DatasetSettings
from karum.datasets.splits import assign_folds, is_drawn
from karum.errors import InputError
from karum.notation.labels import volume_named

log = logging.getLogger(__name__)
_OVERLAPS_TEST = "it overlaps a test file"
_NO_REFERENCE = "its tablet is held out, and it can't be a reference"
_NEVER_REFERENCES = (MACHINE, VERSIONS, OTHER_PERIODS)


@dataclass
class _Survey:
    """What the split needs to know of all tablets, once their texts have been let go."""

    examples: list[Example] = field(default_factory=list)
    volumes: dict[str, set[str]] = field(default_factory=lambda: defaultdict(set))
    named_by_tests: set[str] = field(default_factory=set)
    sketches: list[tuple[str, str]] = field(default_factory=list)

    def add(self, tablet: Tablet, settings: DatasetSettings, tests: TestTexts | None) -> None:
        self.examples += tablet.examples
        names = tablet.names() if tests or settings.heldout_volumes else set()
        for title in settings.heldout_volumes:
            if (volume := volume_named(title)) and any(name.is_in(volume) for name in names):
                self.volumes[title].add(tablet.family)
        if tests:
            if tests.ids & {each.text_id for each in tablet.editions} or tests.names & {each.family for each in names}:
                self.named_by_tests.add(tablet.family)
            by_origin: dict[str, list[str]] = defaultdict(list)
            for example in tablet.examples:
                by_origin[example.origin.partition(" (")[0]].append(example.transliteration)
            self.sketches += [(tablet.family, sketch(" ".join(parts))) for parts in by_origin.values()]


def select_dataset(corpus: Corpus, settings: DatasetSettings, tests: TestTexts | None = None) -> Dataset:
    survey = _Survey()
    for tablet in candidates(corpus, settings):
        survey.add(tablet, settings, tests)
    examples = _without_tests(survey, tests) if tests else survey.examples
    accepted = [each for each in examples if not each.rejection]
    if not accepted:
        raise InputError(f"{corpus.path} holds no English sentence pair that the recipe takes. `karum audit` says why.")
    folds = assign_folds(
        Counter(each.family for each in accepted if each.kind not in _NEVER_REFERENCES), settings.folds
    )
    held = _held_families(settings, survey, folds)

    train, heldout, untranslated, rejected = (list[Example]() for _ in range(4))
    for example in examples:
        if example.family in folds:
            example = replace(example, fold=folds[example.family])
        if example.family in held and (
            example.rejection == UNTRANSLATED or (not example.rejection and example.kind in _NEVER_REFERENCES)
        ):
            rejected.append(replace(example, rejection=_NO_REFERENCE))
        elif example.rejection == UNTRANSLATED:
            untranslated += [replace(example, rejection="")] * bool(example.stages and example.transliteration)
        else:
            (rejected if example.rejection else heldout if example.family in held else train).append(example)
    shares = [stage.share for stage in settings.stages]
    if empty := set(range(1, len(shares) + 2)) - {stage for each in train for stage in each.stages}:
        raise InputError(
            f"no pair is left for stage {min(empty)} to train on; see the recipe's origins and what it holds out"
        )
    joined = list(chunks(train, settings.chunk_bytes))
    return Dataset(train, heldout, names_in(corpus.lexicon()), rejected, joined, untranslated, shares)


def _without_tests(survey: _Survey, tests: TestTexts) -> Sequence[Example]:
    """Test text is left out of the rejects too, so that nothing in the dataset's folder holds it."""
    families = survey.named_by_tests | overlapping_families(tests, survey.sketches)
    alone = overlapping_examples(tests, survey.examples)
    examples, breaks, lost = [], 0, 0
    for index, example in enumerate(survey.examples):
        if example.family in families or index in alone:
            breaks, lost = breaks + 1, lost + (not example.rejection)
            example = replace(example, transliteration="", translation="", rejection=_OVERLAPS_TEST, quality=None)
        examples.append(replace(example, run=example.run + breaks))
    log.info("Kept out %d pairs that overlap a test file; %d tablets or families went whole.", lost, len(families))
    return examples


def _held_families(settings: DatasetSettings, survey: _Survey, folds: dict[str, int]) -> set[str]:
    if missing := next((title for title in settings.heldout_volumes if title not in survey.volumes), None):
        raise InputError(f"dataset.heldout_volumes: no tablet of the corpus is labelled as in '{missing}'")
    if settings.heldout_fold > len(folds):
        raise InputError(f"dataset.heldout_fold: there are only {len(folds)} families of tablets to make folds of")
    chosen = {family for family, fold in folds.items() if fold == settings.heldout_fold}.union(*survey.volumes.values())
    drawn = {family for family in folds if is_drawn(family, settings.heldout_share)}
    return chosen or (drawn if len(drawn) < len(folds) else set())  # There may be too few tablets to spare any.
