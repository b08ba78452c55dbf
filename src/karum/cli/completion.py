"""Complete commands, flags and the names of shipped recipes in a shell."""

from argparse import Action, ArgumentParser
from importlib.resources import files
from typing import Any

import argcomplete


def complete(parser: ArgumentParser) -> None:
    """Answer the shell, and exit."""

    def values(prefix: str, action: Action, **others: Any) -> list[str]:
        shipped = [each.name.removesuffix(".toml") for each in files("karum").joinpath("pipeline/recipes").iterdir()]
        names = shipped * (action.metavar == "RECIPE") + ["bundled"] * (action.metavar == "M")
        return [*names, *argcomplete.completers.FilesCompleter()(prefix, action=action, **others)]

    argcomplete.autocomplete(parser, default_completer=values)  # type: ignore[arg-type]


def script(shell: str) -> str:
    return str(argcomplete.shellcode(["karum"], shell=shell))
