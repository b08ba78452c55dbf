"""Word-translation probabilities: IBM Model 1 (Brown et al. 1993), in both directions, fitted one round at a time."""

from dataclasses import dataclass

import numpy as np

from karum.alignment.counts import ANY, NO_COUNTS, Counts, Floats, Keys, link_keys

_PRIOR_COUNT = 1.5  # How many sightings weigh as much as knowing nothing.


@dataclass(frozen=True, slots=True)
class WordModel:
    """How much likelier each word makes each other word.

    A tablet is judged without its `own` counts; otherwise each rare word would confirm wherever it was last put.
    """

    counts: Counts
    own: Counts = NO_COUNTS

    def lift(self, target: Keys, source: Keys) -> tuple[Floats, Floats]:
        """As [target, source]: p(e, f) / p(e)p(f) as far as it is known, and how far it is not, from 0 to 1."""
        targets, rows = np.unique(np.append(ANY, target), return_inverse=True)
        sources, columns = np.unique(np.append(ANY, source), return_inverse=True)
        keys = link_keys(targets[:, None], sources)
        counts = self.counts[keys] if self.own is NO_COUNTS else (self.counts[keys] - self.own[keys]).clip(min=0)
        target_seen, source_seen = counts[:, :1] + _PRIOR_COUNT, counts[:1] + _PRIOR_COUNT
        lift = counts * (counts[0, 0] + 1) / (target_seen * source_seen)
        unknown = 1 - (1 - _PRIOR_COUNT / target_seen) * (1 - _PRIOR_COUNT / source_seen)
        return lift[rows[1:]][:, columns[1:]], unknown[rows[1:]][:, columns[1:]]


def expected_links(lift: Floats) -> Floats:
    """Within one pair, each word spreads a count over the words that may have produced it, and over none."""
    forward = lift / (lift.sum(axis=1, keepdims=True) + 1)
    backward = lift / (lift.sum(axis=0, keepdims=True) + 1)
    return np.asarray((forward + backward) / 2)
