"""Files that users type to set karum up: TOML and prompts. They are UTF-8, whatever `--encoding` says of the input."""

import re
from collections.abc import Container, Iterator
from typing import Any

from karum.errors import InputError
from karum.formats.files import StrPath, read_text

_BACKSLASHES = "Write a Windows path with forward slashes, or between single quotation marks."
# What a word processor puts where TOML can't have it.
_CAUSES = {
    "[“”„‘’‚«»]": 'The line has curly quotation marks; TOML needs straight ones (").',
    "[\u00a0\u2000-\u200b\u202f\u3000\ufeff]": "The line has a no-break or invisible space; type a plain one.",
    "[‐-―−]": "The line has a dash; type a plain hyphen (-).",
    r'\\"': _BACKSLASHES,  # A folder's last backslash takes the closing quotation mark.
}
_PLACE = re.compile(r"\(at line ([0-9]+), column ([0-9]+)\)$")
_ESCAPED = re.compile("[\b\t\n\f\r]")


def read_typed(path: StrPath) -> str:
    try:
        return read_text(path)
    except InputError as error:
        raise InputError(str(error).partition(", or name its encoding")[0]) from None


def read_toml(path: StrPath, path_keys: Container[str] = ()) -> dict[str, Any]:
    """`path_keys` are the dotted keys whose values name files."""
    import tomllib  # Most commands never need it.

    text = read_typed(path)
    try:
        tables = tomllib.loads(text)
        strings = list(_strings(tables))
    except ValueError as error:
        raise InputError(f"{path} is not valid TOML: {error}. {_cause(text, str(error))}".rstrip()) from None
    except RecursionError:
        raise InputError(f"{path} is not valid TOML: it is nested too deeply") from None
    for key, value in strings:
        if key in path_keys and (escaped := _ESCAPED.search(value)):  # Valid TOML, but `"data\test.csv"` holds a tab.
            raise InputError(f"{path}: {key}: TOML reads the backslash in it as {escaped[0]!r}. {_BACKSLASHES}")
    return tables


def _cause(text: str, message: str) -> str:
    """Only what stands where the parser stopped counts, since a string or a comment may hold any of these."""
    if not (place := _PLACE.search(message)):
        return ""
    line, column = text.split("\n")[int(place[1]) - 1], int(place[2])
    if message.startswith(("Unescaped", "Invalid hex", "Escaped character")):
        return _BACKSLASHES
    rest = line[column - 1 :] if column <= len(line) else line  # A string that never closed runs to the line's end.
    found = [(match.start(), cause) for marks, cause in _CAUSES.items() if (match := re.search(marks, rest))]
    return min(found, default=(0, ""))[1]


def _strings(value: object, key: str = "") -> Iterator[tuple[str, str]]:
    if isinstance(value, dict):
        for name, each in value.items():
            yield from _strings(each, f"{key}.{name}" if key else name)
    elif isinstance(value, list):
        for each in value:
            yield from _strings(each, key)
    elif isinstance(value, str):
        yield key, value
