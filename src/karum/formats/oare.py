"""Read a reply of OARE's `text_epigraphies` service. Any of its fields may be null."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from pydantic import BaseModel, ConfigDict, ValidationError
from pydantic.alias_generators import to_camel

from karum.errors import InputError
from karum.formats.records import ParsedWord
from karum.notation.characters import composed

_PART_OF_SPEECH = ("primary classification", "part of speech")


class _Json(BaseModel):
    model_config = ConfigDict(alias_generator=to_camel, coerce_numbers_to_str=True, str_strip_whitespace=True)


class _Property(_Json):
    variable_name: str | None = None
    value_name: str | None = None


class _Sign(_Json):
    side: str | None = None
    line: str | None = None
    reading: str | None = None
    discourse_uuid: str | None = None
    word: str | None = None
    form: str | None = None
    translation: str | None = None
    parse_info: list[_Property] | None = None


class _Discourse(_Json):
    uuid: str | None = None
    type: str | None = None
    spelling: str | None = None
    explicit_spelling: str | None = None
    transcription: str | None = None
    line: str | None = None
    word_on_tablet: int | None = None
    units: "list[_Discourse] | None" = None


class _Text(_Json):
    uuid: str | None = None
    name: str | None = None


class _Reply(_Json):
    text: _Text | None = None
    units: list[_Sign] | None
    discourse_units: list[_Discourse] | None = None


@dataclass(frozen=True, slots=True)
class OareText:
    text_id: str
    name: str
    words: Sequence[ParsedWord]


def read_reply(content: str | bytes, name: str) -> OareText:
    try:
        reply = _Reply.model_validate_json(content)
    except ValidationError as error:
        fault = error.errors()[0]
        where = ".".join(map(str, fault["loc"]))
        raise InputError(f"{name} is not a reply of OARE's: {where}{': ' * bool(where)}{fault['msg']}") from None
    signs: dict[str | None, list[_Sign]] = defaultdict(list)
    for sign in reply.units or ():
        if sign.discourse_uuid:
            signs[sign.discourse_uuid].append(sign)
    units = list(_words_in(reply.discourse_units)) or [_Discourse(uuid=each) for each in signs]
    if all(each.word_on_tablet is not None for each in units):
        units.sort(key=lambda each: each.word_on_tablet or 0)
    words = [_word(number, unit, signs[unit.uuid]) for number, unit in enumerate(units, 1)]
    text = reply.text or _Text()
    return OareText(text.uuid or "", text.name or "", [each for each in words if each.spelling])


def _words_in(units: Sequence[_Discourse] | None) -> Iterator[_Discourse]:
    for unit in units or ():
        yield from [unit] if unit.type in ("word", "number") else _words_in(unit.units)


def _word(number: int, unit: _Discourse, signs: Sequence[_Sign]) -> ParsedWord:
    first = next(iter(signs), _Sign())
    told = next((each for each in signs if each.word or each.parse_info), first)
    facts = {each.variable_name or "": each.value_name for each in told.parse_info or () if each.value_name}
    part = next((facts.pop(name) for name in list(facts) if name.lower() in _PART_OF_SPEECH), "")
    line = first.line or unit.line
    fields = (
        unit.explicit_spelling or unit.spelling or "-".join(each.reading for each in signs if each.reading),
        " ".join(filter(None, [first.side, line])) if line else "",
        told.word or "",
        told.form or unit.transcription or "",
        told.translation or "",
        part,
        ", ".join(f"{name} {value}".strip() for name, value in facts.items()),
    )
    return ParsedWord(unit.word_on_tablet or number, *map(composed, fields))
