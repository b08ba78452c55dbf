"""The `build` step: from a corpus to a dataset."""

import logging
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from os import PathLike
from pathlib import Path

from karum.corpus.store import Corpus
from karum.datasets.dataset import Dataset
from karum.datasets.holdout import read_test_texts
from karum.datasets.selection import select_dataset
from karum.formats.files import DEFAULT_ENCODING, StrPath, require_vacant
from karum.pipeline.aligning import align
from karum.pipeline.recipe import Overrides, Recipe, RecipeLike, load_recipe

log = logging.getLogger(__name__)


def build(
    recipe: RecipeLike,
    out: StrPath,
    *,
    corpus: StrPath | None = None,
    holdout: Sequence[StrPath] | StrPath = (),
    encoding: str = DEFAULT_ENCODING,
    overrides: Overrides = (),
) -> Dataset:
    """Make a dataset from the corpus, less what overlaps the `holdout` files, and save it in the new folder `out`."""
    settings = load_recipe(recipe, overrides)
    require_vacant(Path(out))
    dataset = dataset_from_corpus(settings, corpus, holdout, encoding)
    dataset.save(Path(out))
    return dataset


def dataset_from_corpus(
    recipe: Recipe, corpus: StrPath | None, holdout: Sequence[StrPath] | StrPath = (), encoding: str = DEFAULT_ENCODING
) -> Dataset:
    paths = [holdout] if isinstance(holdout, str | PathLike) else holdout
    tests = read_test_texts(paths, encoding) if paths else None
    with aligned_corpus(corpus) as store:
        return select_dataset(store, recipe.dataset, tests)


@contextmanager
def aligned_corpus(corpus: StrPath | None) -> Iterator[Corpus]:
    """Aligns first if need be, so that no tablet is silently missing. No import can come in while it is open."""
    with Corpus(corpus) as store:
        while True:
            with store.snapshot():
                if not (store.needs_alignment() and any(store.tablets())):
                    yield store
                    return
            log.info("Some tablets are not aligned yet; aligning.")
            log.info("%s", align(corpus))
