"""Print docs/commands.md, from the command line's own help."""

from argparse import ArgumentParser, _HelpAction, _SubParsersAction
from collections.abc import Iterator

from karum.cli.parser import make_parser

OPENING = """# Commands

Results go to stdout or `--out`, and progress and warnings to stderr. [Files](files.md) has the exit codes.
`python scripts/reference.py` writes this page from the commands' `--help`.

To complete commands, flags and recipes with the Tab key, put `eval "$(karum completion bash)"` in `~/.bashrc`, or the
same with `zsh` after `compinit` in `~/.zshrc`. It is tested in bash.

| Variable | Names |
|---|---|
| `KARUM_CORPUS` | The corpus, if there is no `--corpus` |
| `KARUM_CACHE` | The cache's folder |
| `KARUM_TOKEN` | The workbench's token |
| `OPENAI_BASE_URL`, `OPENAI_API_KEY` | The server of `--llm`, and its key |
| `KARUM_VISION_KEY` | The key of `--vision-url` |"""
PAGES = {
    **{"translate": "translating", "serve": "workbench", "check": "checks", "select": "selection"},
    **{"convert": "ensembles", "normalize": "notation", "score": "scoring", "mine": "mining", "align": "aligning"},
    **{"enrich": "enriching", "prompts": "llm", "build": "datasets", "train": "training"},
    **dict.fromkeys(["import", "audit", "export"], "corpus"),
    **dict.fromkeys(["ocr", "train-ocr"], "ocr"),
    **dict.fromkeys(["run", "init"], "running"),
}


def commands(parser: ArgumentParser) -> Iterator[ArgumentParser]:
    inner = [
        each for action in parser._actions if isinstance(action, _SubParsersAction) for each in action.choices.values()
    ]
    yield from (command for each in inner for command in commands(each)) if inner else [parser]


def reference() -> Iterator[str]:
    yield OPENING
    for command in commands(make_parser()):
        page = PAGES.get(command.prog.split()[1])
        yield f"\n## {command.prog}\n\n{command.description}" + f" [More]({page}.md)." * bool(page)
        yield "\n| Argument | Meaning |\n|---|---|"
        for action in (each for each in command._actions if not isinstance(each, _HelpAction)):
            value = (
                "" if action.nargs == 0 else "\\|".join(action.choices or ()) or action.metavar or action.dest.upper()
            )
            written = " ".join([*action.option_strings, value + "..." * (action.nargs in ("+", "*"))]).strip()
            needed = " (required)" * bool(action.required and action.option_strings)
            yield f"| `{written}` | {action.help.replace('%%', '%')}{needed} |"


if __name__ == "__main__":
    print(*reference(), sep="\n")
