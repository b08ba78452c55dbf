"""Write values as TOML, which the standard library only reads."""

import json
from collections.abc import Mapping
from typing import Any


def toml_value(value: object) -> str:
    """Strings, numbers and truth values are written in TOML as in JSON."""
    if isinstance(value, Mapping):
        pairs = (f"{toml_value(key)} = {toml_value(each)}" for key, each in value.items() if each is not None)
        return f"{{{', '.join(pairs)}}}"
    if isinstance(value, list | tuple):
        return f"[{', '.join(map(toml_value, value))}]"
    return json.dumps(value, ensure_ascii=False)


def toml_sections(sections: Mapping[str, Mapping[str, Any]]) -> str:
    return "\n".join(
        f"[{name}]\n" + "".join(f"{key} = {toml_value(value)}\n" for key, value in keys.items() if value is not None)
        for name, keys in sections.items()
    )
