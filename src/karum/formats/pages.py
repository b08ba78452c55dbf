"""HTML pages that are one file, need no network and run no script. Users' text is always escaped."""

import re
from base64 import b64encode
from collections.abc import Iterator
from pathlib import Path

from jinja2 import Environment, PackageLoader, StrictUndefined, Template
from markupsafe import Markup

TYPE = Path(__file__).parent / "type"


def load_template(name: str) -> Template:
    environment = Environment(
        loader=PackageLoader(__package__),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        keep_trailing_newline=True,
    )
    return environment.get_template(name)


def type_style() -> Markup:
    """The style sheet for transliteration, with its fonts inside it."""

    def inlined(match: re.Match[str]) -> str:
        return f"url(data:font/woff2;base64,{b64encode((TYPE / match[1]).read_bytes()).decode()})"

    return Markup(re.sub(r"url\((.+?)\)", inlined, (TYPE / "type.css").read_text("utf-8")))


def render(template: str, **values: object) -> Iterator[str]:
    return load_template(template).generate(values)
