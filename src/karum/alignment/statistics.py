"""What the aligner knows before it sees a corpus."""

from dataclasses import dataclass
from pathlib import Path
from zipfile import BadZipFile

import numpy as np

from karum.alignment.counts import Counts
from karum.alignment.segmenter import Segmenter
from karum.errors import InputError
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
    try:
        with np.load(path or _SHIPPED, allow_pickle=False) as arrays:
            if arrays["format"] == _FORMAT:
                return Statistics(Counts(arrays["keys"], arrays["values"]), Segmenter(arrays["segmenter"]))
    except OSError as error:
        raise InputError(f"{path or _SHIPPED}: {error.strerror}") from None
    except (ValueError, KeyError, TypeError, EOFError, BadZipFile):
        pass
    raise InputError(f"{path or _SHIPPED} does not hold statistics from this version's `karum align --learn`")
