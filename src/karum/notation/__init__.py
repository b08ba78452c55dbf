"""Normalisation of transliterations and translations, and their words, numbers and names."""

from enum import StrEnum

from karum.notation.characters import GAP
from karum.notation.rules import NO_RULES, Rules
from karum.notation.source import normalize_source
from karum.notation.target import Profile, normalize_target

__all__ = ["GAP", "NORMALIZER_VERSION", "Profile", "Rules", "Side", "normalize", "normalize_source", "normalize_target"]

# Models record this. Raise it when a change of rules alters text that models were trained on.
NORMALIZER_VERSION = 3


class Side(StrEnum):
    SOURCE = "source"
    TARGET = "target"


def normalize(
    text: str, side: Side | str = Side.SOURCE, profile: Profile | str = Profile.COMPETITION, rules: Rules = NO_RULES
) -> str:
    """Normalise a transliteration (`source`) or a translation (`target`)."""
    profile = Profile(profile)
    if Side(side) == Side.SOURCE:
        return normalize_source(rules.source(text))
    return normalize_target(rules.target(text), profile)
