"""A user's own replacements, which turn an editor's notation into one that karum knows."""

import re
from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import cached_property

from karum.errors import InputError
from karum.notation.characters import NO_BREAK_SPACES, composed, plain_spaces
from karum.notation.source import normalize_source

SECTIONS = {"source": ("characters", "signs", "words"), "target": ("characters", "words")}
_TOKEN = re.compile(r"\S+")
_SIGN = re.compile(r"[^-.{} ]+")
_CORE = re.compile(r"(?:[^\W_]|\{)(?:.*(?:[^\W_]|\}))?")
_Tables = Mapping[str, Mapping[str, Mapping[str, str]]]


@dataclass(frozen=True)
class Rules:
    """`tables[side][kind]` maps what to find to what replaces it. All are plain text, never patterns."""

    tables: _Tables = field(default_factory=dict)

    def __post_init__(self) -> None:
        for side, kinds in self.tables.items():
            if side not in SECTIONS or not isinstance(kinds, Mapping):
                raise InputError(f"unknown section [{side}]; {_known_sections()}")
            for kind, table in kinds.items():
                if kind not in SECTIONS[side] or not isinstance(table, Mapping):
                    raise InputError(f"unknown section [{side}.{kind}]; {_known_sections()}")
                for found, replacement in table.items():
                    if fault := _fault(side, kind, found, replacement):
                        raise InputError(f"[{side}.{kind}] '{found}': {fault}")

    def source(self, text: str) -> str:
        """The transliteration as written, but for what the rules replace."""
        text = self._replace(text, "source", "characters")
        return _TOKEN.sub(self._respell, composed(text)) if any(self._spellings.values()) else text

    def target(self, text: str) -> str:
        return self._replace(self._replace(text, "target", "characters"), "target", "words")

    def _table(self, side: str, kind: str) -> Mapping[str, str]:
        return self.tables.get(side, {}).get(kind, {})

    @cached_property
    def _literals(self) -> dict[tuple[str, str], tuple[re.Pattern[str], dict[str, str]]]:
        literals = {}
        for side, kind in (("source", "characters"), ("target", "characters"), ("target", "words")):
            if table := {_plain(found, kind): new for found, new in self._table(side, kind).items()}:
                choices = "|".join(map(re.escape, sorted(table, key=len, reverse=True)))
                if kind == "words":
                    choices = "(?<!\\w)(?:" + choices.replace("\\ ", f"[ {NO_BREAK_SPACES}]") + ")(?!\\w)"
                literals[side, kind] = re.compile(choices), table
        return literals

    def _replace(self, text: str, side: str, kind: str) -> str:
        if (side, kind) not in self._literals:
            return text
        pattern, table = self._literals[side, kind]
        return pattern.sub(lambda match: table[_plain(match[0], kind)], composed(text))

    @cached_property
    def _spellings(self) -> dict[str, dict[str, str]]:
        """Keyed on normalised text, so that one rule serves for `qi2`, `qí` and `[qí]`."""
        return {
            kind: {normalize_source(found): new for found, new in self._table("source", kind).items()}
            for kind in ("signs", "words")
        }

    def _respell(self, token: re.Match[str]) -> str:
        word = _replaced(token[0], self._spellings["words"])
        if word != token[0]:
            return word
        return _SIGN.sub(lambda sign: _replaced(sign[0], self._spellings["signs"]), word)


def _replaced(written: str, spellings: Mapping[str, str]) -> str:
    """The marks at either end stay, since they may reach over several words."""
    core = _CORE.search(written)
    if not (spellings and core) or (new := spellings.get(normalize_source(core[0]))) is None:
        return written
    return written[: core.start()] + new + written[core.end() :]


def _plain(found: str, kind: str) -> str:
    """The words of a phrase may be parted by no-break spaces, but a rule for characters may be about these."""
    return plain_spaces(composed(found)) if kind == "words" else composed(found)


def _known_sections() -> str:
    return "the sections are " + ", ".join(f"[{side}.{kind}]" for side in SECTIONS for kind in SECTIONS[side])


def _fault(side: str, kind: str, found: str, replacement: object) -> str:
    if isinstance(replacement, Mapping):
        return "put a key that holds a dot in quotation marks"
    if not isinstance(replacement, str) or not found or "\n" in found + replacement:
        return "a rule replaces some text with some text, each on one line"
    if side == "source" and kind != "characters":
        normal = normalize_source(found)
        if not (_SIGN if kind == "signs" else _TOKEN).fullmatch(normal):
            return f"it normalises to '{normal}', which is not one {kind[:-1]}; use [source.characters]"
    return ""


NO_RULES = Rules()
