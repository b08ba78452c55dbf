"""What the aligner knows before it sees a corpus."""

from dataclasses import dataclass
from pathlib import Path

import numpy as np

from karum.alignment.counts import Counts
from karum.alignment.segmenter import Segmenter
from karum.formats.arrays import opened_arrays
from karum.formats.files import StrPath, replacing

_FORMAT = 1
_SHIPPED = Path(__file__).parent.parent / "models" / "aligner" / "statistics.npz"


@dataclass(frozen=True, slots=True)
class Statistics:
    counts: Counts
    segmenter: Segmenter | None

    def save(self, path: Path) -> None:
        assert self.segmenter
        with replacing(path) as draft, draft.open("wb") as stream:
            weights = self.segmenter.weights.astype(np.float16)
            np.savez_compressed(
                stream, format=_FORMAT, keys=self.counts.keys, values=self.counts.values, segmenter=weights
            )


def load_statistics(path: StrPath | None) -> Statistics:
    """The shipped ones, unless a file is named."""
    with opened_arrays(path or _SHIPPED, _FORMAT, "statistics from this version's `karum align --learn`") as arrays:
        return Statistics(Counts(arrays["keys"], arrays["values"]), Segmenter(arrays["segmenter"]))
