"""Errors whose message is meant for the user."""

from collections.abc import Iterable
from difflib import get_close_matches


class KarumError(Exception):
    """The work failed for a reason that the message explains."""

    exit_code = 1


class InputError(KarumError):
    """The input or the usage is at fault."""

    exit_code = 2


class ConflictError(InputError):
    """What was to be changed has been changed by someone else."""


def unknown_key(key: str, known: Iterable[str]) -> str:
    return f"unknown key {key}" + "".join(f" (did you mean {close}?)" for close in get_close_matches(key, known, 1))
