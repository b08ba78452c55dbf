"""NumPy's `.npz` files, with the version of their format."""

from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from typing import Any
from zipfile import BadZipFile

import numpy as np
from numpy.typing import NDArray

from karum.errors import InputError
from karum.formats.files import StrPath


@contextmanager
def opened_arrays(path: StrPath, version: int, expected: str) -> Iterator[Mapping[str, NDArray[Any]]]:
    """Arrays are read as they are used, so one that is missing or damaged is reported from within the block too."""
    refusal = InputError(f"{path} does not hold {expected}")
    try:
        with np.load(path, allow_pickle=False) as arrays:
            if arrays["format"] != version:
                raise refusal
            yield arrays
    except OSError as error:
        raise InputError(f"{path}: {error.strerror}") from None
    except (ValueError, KeyError, TypeError, EOFError, BadZipFile):
        raise refusal from None
