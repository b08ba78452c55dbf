"""Normalisation of transliterations and translations, and their words, numbers and names."""

from enum import StrEnum

from karum.notation.characters import GAP
from karum.notation.source import normalize_source
from karum.notation.target import Profile, normalize_target

__all__ = ["GAP", "NORMALIZER_VERSION", "Profile", "Side", "normalize", "normalize_source", "normalize_target"]

# Models record this. Raise it when a change of rules alters text that models were trained on.
NORMALIZER_VERSION = 1


class Side(StrEnum):
    SOURCE = "source"
    TARGET = "target"


def normalize(text: str, side: Side | str = Side.SOURCE, profile: Profile | str = Profile.COMPETITION) -> str:
    """Normalise a transliteration (`source`) or a translation (`target`)."""
    profile = Profile(profile)
    return normalize_source(text) if Side(side) == Side.SOURCE else normalize_target(text, profile)
