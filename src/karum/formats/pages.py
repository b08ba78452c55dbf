"""HTML pages that are one file, need no network and run no script. Users' text is always escaped."""

from collections.abc import Iterator

from jinja2 import Environment, PackageLoader, StrictUndefined, Template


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


def render(template: str, **values: object) -> Iterator[str]:
    return load_template(template).generate(values)
