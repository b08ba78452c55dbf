"""The `build` step: from a corpus to a dataset."""

import logging
from pathlib import Path

from karum.alignment.aligner import align
from karum.corpus.store import Corpus
from karum.datasets.dataset import Dataset
from karum.datasets.selection import select_dataset
from karum.formats.files import StrPath, require_vacant
from karum.pipeline.recipe import Recipe, load_recipe

log = logging.getLogger(__name__)


def build(recipe: StrPath, out: StrPath, *, corpus: StrPath | None = None) -> Dataset:
    """Make a dataset from the corpus and save it in the new folder `out`."""
    settings = load_recipe(recipe)
    require_vacant(Path(out))
    dataset = dataset_from_corpus(settings, corpus)
    dataset.save(Path(out))
    return dataset


def dataset_from_corpus(recipe: Recipe, corpus: StrPath | None) -> Dataset:
    """Aligns first if need be, so that no translated tablet is silently missing."""
    with Corpus(corpus) as store:
        if store.needs_alignment():
            log.info("Some tablets are not aligned yet; aligning.")
            log.info("%s", align(corpus))
        return select_dataset(store, recipe.dataset)
