"""Read a user's rules of notation."""

from karum.errors import InputError
from karum.formats.files import StrPath
from karum.formats.typed_files import read_toml
from karum.notation.rules import NO_RULES, Rules


def load_rules(path: StrPath | None) -> Rules:
    """The rules in a TOML file; none for no file."""
    if path is None:
        return NO_RULES
    tables = read_toml(path)
    try:
        return Rules(tables)
    except InputError as error:
        raise InputError(f"{path}: {error}") from None
