"""Profiles that undo a font's one-to-one faults: the marker vowels, which are detected, and the user's own."""

import re
import unicodedata
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from fnmatch import fnmatch
from functools import partial

from karum.errors import InputError, unknown_key
from karum.formats.files import StrPath
from karum.formats.typed_files import read_toml
from karum.mining.pages import Line
from karum.notation.characters import composed

_MARKER = re.compile("[£™‹](?=[^\\W\\d])")
_MARKED_VOWEL = re.compile("(?:[£™]|‹(?![^‹]*›))([aeiouıAEIOU])")
# Transliteration has no long vowels, so a marker in a word of syllables stands for something else.
_MARKED_SYLLABLE = re.compile(r"(?<![^\s-])[£™‹][aeiu][a-z]?-[^\W\d]{1,3}\b")


@dataclass(frozen=True, slots=True)
class FontProfile:
    """`letters` holds in every font. `fonts` maps single characters, in the fonts whose names fit its keys."""

    letters: Mapping[str, str] = field(default_factory=dict)
    fonts: Mapping[str, Mapping[str, str]] = field(default_factory=dict)

    def of_font(self, name: str) -> dict[str, str]:
        tables = (table for pattern, table in self.fonts.items() if fnmatch(name.lower(), pattern.lower()))
        return {old: new for table in tables for old, new in table.items()}

    def mend(self, lines: list[Line]) -> tuple[list[Line], str]:
        """The lines, and a remark on what was detected."""
        if self.letters:
            pattern = re.compile("|".join(map(re.escape, sorted(self.letters, key=len, reverse=True))))
            lines = _rewritten(lines, partial(pattern.sub, lambda match: self.letters[match[0]]))
        text = "\n".join(line.text for line in lines)
        vowels = sum(len(_MARKED_VOWEL.findall(line.text)) for line in lines) if _MARKER.search(text) else 0
        others = (
            len(_MARKER.findall(text)) - vowels - text.count("›") + len(_MARKED_SYLLABLE.findall(text)) if vowels else 0
        )
        if vowels <= 5 * max(0, others):
            return lines, ""
        return [_with_long_vowels(line) for line in lines], f"{vowels} marker vowels mended"


def _with_long_vowels(line: Line) -> Line:
    if not _MARKED_VOWEL.search(line.text):
        return line
    lengthen = partial(
        _MARKED_VOWEL.sub, lambda match: unicodedata.normalize("NFC", match[1].replace("ı", "i") + "\u0304")
    )
    return _rewritten([line], lengthen)[0]


def _rewritten(lines: list[Line], rewrite: Callable[[str], str]) -> list[Line]:
    rows = ((line, [word._replace(text=text) for word in line.words if (text := rewrite(word.text))]) for line in lines)
    return [Line(line.page, line.y, words) for line, words in rows if words]


def load_profile(path: StrPath | None) -> FontProfile:
    tables = {} if path is None else read_toml(path)
    for key in tables.keys() - {"letters", "fonts"}:
        raise InputError(f"{path}: {unknown_key(key, ['letters', 'fonts'])}")
    fonts = tables.get("fonts", {})
    if not isinstance(fonts, dict):
        raise InputError(f'{path}: give each font a table, such as [fonts."Semiramis*"]')
    profile = FontProfile(
        _letters(path, tables.get("letters", {})),
        {composed(name): _letters(path, table) for name, table in fonts.items()},
    )
    for key in (key for table in profile.fonts.values() for key in table if len(key) > 1):
        raise InputError(f"{path}: a font's table maps single characters; put '{key}' under [letters]")
    return profile


def _letters(path: StrPath | None, table: object) -> dict[str, str]:
    if not (isinstance(table, dict) and all(old and isinstance(new, str) for old, new in table.items())):
        raise InputError(f'{path}: each entry must map text to text, such as "ß" = "š"')
    return {composed(old): composed(new) for old, new in table.items()}
