"""Normalise a file line by line."""

from karum.errors import InputError
from karum.formats.files import (
    DEFAULT_ENCODING,
    StrPath,
    display_name,
    open_output,
    read_text,
    refuse_to_overwrite,
    split_lines,
)
from karum.notation import Profile, Side, normalize
from karum.notation.limits import refusal
from karum.notation.rules import NO_RULES, Rules


def normalize_file(
    path: StrPath,
    out: StrPath | None = None,
    *,
    side: Side | str = Side.SOURCE,
    profile: Profile | str = Profile.COMPETITION,
    rules: Rules = NO_RULES,
    encoding: str = DEFAULT_ENCODING,
) -> None:
    """Write one line for each line of `path` (`-` is stdin), to `out` or stdout."""
    refuse_to_overwrite(out, path)
    lines = split_lines(read_text(path, encoding))
    for number, line in enumerate(lines, 1):
        if fault := refusal(line):
            raise InputError(f"{display_name(path)}, line {number}: {fault}")
    with open_output(out) as stream:
        stream.writelines(normalize(line, side, profile, rules) + "\n" for line in lines)
