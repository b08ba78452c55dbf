"""Learn the translators' styles from a dataset's pairs, by counting. They owe nothing to a model's weights."""

import re
from collections import Counter, defaultdict
from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csr_array

from karum.alignment.logistic import fit_logistic
from karum.datasets.dataset import Dataset, Example
from karum.datasets.names import matched_names, word_counts
from karum.datasets.origins import CORRECTIONS
from karum.datasets.selection import NEVER_REFERENCES
from karum.notation.model_input import model_input
from karum.notation.names import SPELLING, likeness_of_each
from karum.translation.styles import BUCKETS, Styles, hashed, source_features, wording_keys

_PENALTY = 0.05
_SURELY_ALIKE = 0.95
_RAREST_SENSE = 0.02  # Of a spelling's uses. `ma-na` is a weight, though a name has sounded like it.
_PRIOR_COUNT = 5  # Also the fewest sightings of a wording that is kept.


def learn_styles(dataset: Dataset) -> Styles | None:
    """None if the scholars' pairs are not in two styles or more."""
    examples = [each for each in dataset.train if each.kind not in NEVER_REFERENCES]
    if len({each.style for each in examples}) < 2:
        return None
    count = len(dataset.settings.styles) + 1
    return Styles(_weights(examples, count), *_wordings(examples, count), _readings(examples, count))


def _weights(examples: Sequence[Example], count: int) -> NDArray[np.float32]:
    """Learned from whole tablets and from lone sentences, since users give both."""
    tablets: dict[tuple[str, int], list[str]] = defaultdict(list)
    for each in examples:
        tablets[each.text_id, each.style].append(each.transliteration)
    texts = [(sources, style) for (_, style), sources in tablets.items()]
    texts += [([each.transliteration], each.style) for each in examples]
    buckets, values = zip(*(source_features(sources) for sources, _ in texts), strict=True)
    sizes, styles = list(map(len, buckets)), np.array([style for _, style in texts])
    matrix = csr_array(
        (np.repeat(values, sizes), np.concatenate(buckets), np.cumsum([0, *sizes])), shape=(len(texts), BUCKETS + 1)
    )
    return np.array([fit_logistic(matrix, styles == each + 1, _PENALTY) for each in range(count)], np.float32).T


def _wordings(examples: Sequence[Example], count: int) -> tuple[dict[int, int], NDArray[np.float32]]:
    seen: dict[int, list[int]] = defaultdict(lambda: [0] * count)
    for each in examples:
        for key in wording_keys(each.translation):
            seen[key][each.style - 1] += 1
    kept = sorted(key for key, counts in seen.items() if sum(counts) >= _PRIOR_COUNT)
    totals = np.sum(list(seen.values()), axis=0) + 1
    shares, counts = totals / totals.sum(), np.array([seen[key] for key in kept]).reshape(len(kept), count)
    ratios = (counts / shares + _PRIOR_COUNT) / (counts.sum(axis=1, keepdims=True) + _PRIOR_COUNT)
    return {key: row for row, key in enumerate(kept)}, ratios.astype(np.float32)


def _readings(examples: Sequence[Example], count: int) -> dict[int, str]:
    """For each spelling, the reading that a style has on most tablets. The other styles break ties.

    The user's own reading is first in every style.
    """
    words = word_counts(each.translation for each in examples)
    sightings = {
        (spelling, reading, each.style - 1, each.kind == CORRECTIONS, each.text_id)
        for each in examples
        for reading, spellings in matched_names(model_input(each.transliteration), each.translation, words).items()
        for spelling in spellings
        if not _is_part(spelling, reading, each.translation)
        if each.kind == CORRECTIONS or not _has_lost_letters(spelling, reading)
    }
    everywhere = Counter(each[:2] for each in sightings)
    uses = Counter(word for each in examples for word in SPELLING.findall(model_input(each.transliteration)))
    votes = Counter(
        (style, spelling, reading, corrected)
        for spelling, reading, own, corrected, _ in sightings
        for style in range(count - 1)
        if corrected or (style == own and everywhere[spelling, reading] >= _RAREST_SENSE * uses[spelling])
    )
    ranked = sorted(
        (corrected, seen, everywhere[spelling, reading], reading, hashed(f"{style} {spelling}"))
        for (style, spelling, reading, corrected), seen in votes.items()
        # Editors slip, and `Puzur-Aššur` sounds much like `Puzur-Ištar`.
        if corrected or everywhere[spelling, reading] > 1 or likeness_of_each([reading], [spelling])[0] >= _SURELY_ALIKE
    )
    return {key: reading for *_, reading, key in ranked}


def _is_part(spelling: str, reading: str, translation: str) -> bool:
    """`Ernu` is not all of `Ernu''id`, nor is `šu-ra` all of `šu-ra-ma`, which is someone else."""
    is_cut = re.search(f"{re.escape(reading)}''\\w", translation)
    return bool(is_cut) or (reading.endswith("ma") and not spelling.endswith("ma"))


def _has_lost_letters(spelling: str, reading: str) -> bool:
    """Some translations have lost their diacritics: `Assur-taklaku` is no translator's habit, as `Kanesh` is."""
    return "š" in spelling.lower() and reading.isascii() and "s" in reading.lower().replace("sh", "")
