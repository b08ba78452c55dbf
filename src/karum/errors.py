"""Errors whose message is meant for the user."""


class KarumError(Exception):
    """The work failed for a reason that the message explains."""

    exit_code = 1


class InputError(KarumError):
    """The input or the usage is at fault."""

    exit_code = 2
