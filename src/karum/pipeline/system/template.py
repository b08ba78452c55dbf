"""`karum init`: a recipe to start from, with every key explained."""

import re
import shlex
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from karum.errors import InputError
from karum.formats.files import StrPath, open_output, read_text
from karum.formats.toml import toml_value
from karum.pipeline.recipe import SHIPPED, load_members, load_system
from karum.pipeline.system.settings import DEFAULTS, PATHS
from karum.training.settings import ALTERNATIVES

_KEY = re.compile(r"(\w+) = .*?(  # .*)?")
_OPENING = """# A recipe for `karum run {name}`. Try it first with --dry-run.
# A line that starts with # shows the value that a key has now. Take the # away to change it.

extends = {base}  # Or another: {others}."""


def init(out: StrPath = "recipe.toml", *, extends: str = "laptop") -> None:
    """Write a recipe that extends a shipped one. An existing file is never replaced."""
    if extends not in SHIPPED:
        raise InputError(f"there is no shipped recipe '{extends}'; choose one of {', '.join(SHIPPED)}")
    if str(out) in SHIPPED:
        raise InputError(f"`karum run {out}` would take the shipped recipe. Try: karum init {out}.toml --extends {out}")
    if Path(out).is_file():
        raise InputError(f"{out} already exists. Name another file, or remove it.")
    members = load_members(extends)
    others = ", ".join(name for name in sorted(SHIPPED) if name != extends)
    lines = [
        _OPENING.format(
            name=shlex.quote(Path(out).name if str(out) != "-" else "FILE"), base=toml_value(extends), others=others
        )
    ]
    lines += _explained(DEFAULTS, load_system(extends).model_dump(by_alias=True))
    if len(members) > 1:
        lines.append(
            f"\n# What follows are the values of {next(iter(members))}. One that you set holds for all members."
        )
    lines += _explained(SHIPPED["default"], next(iter(members.values())).model_dump(mode="json"))
    with open_output(out) as file:
        file.writelines(f"{line}\n" for line in lines)


def _explained(defaults: Path, values: dict[str, Any]) -> Iterator[str]:
    """The defaults with these values. Only paths are set, since they are found from the recipe that has them."""
    section = ""
    for line in read_text(defaults).splitlines():
        section = line.strip("[]") if line.startswith("[") else section
        if found := _KEY.fullmatch(line):
            group = next((each for each in ALTERNATIVES if found[1] in each), [found[1]])
            key = next(each for each in group if values[section][each] is not None)
            value = values[section][key]
            remark = (
                found[2] if key == found[1] else f"  # Or {' or '.join(f'`{each}`' for each in group if each != key)}."
            )
            yield "# " * (not (value and f"{section}.{key}" in PATHS)) + f"{key} = {toml_value(value)}{remark or ''}"
        elif section or not line:
            yield line
