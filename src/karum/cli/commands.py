"""Each command's flags, and the library function that it calls."""

import json
import logging
import sys
from dataclasses import asdict
from enum import StrEnum
from pathlib import Path
from typing import Annotated

from typer import Argument, Exit, Option, Typer

import karum
from karum.errors import InputError
from karum.formats.files import DEFAULT_ENCODING
from karum.notation import Profile, Side

log = logging.getLogger(__name__)
app = Typer(
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
    rich_markup_mode=None,
    context_settings={"help_option_names": ["-h", "--help"]},
)

Source = Annotated[str | None, Argument(metavar="[FILE]", help="The input; stdin if it is - or left out.")]
Out = Annotated[Path | None, Option(metavar="FILE", help="Write here instead of to stdout.")]
NewFolder = Annotated[Path, Option(metavar="DIR", help="A new or empty folder.")]
Encoding = Annotated[str, Option(metavar="NAME", help="The input's text encoding.")]
CorpusFile = Annotated[Path | None, Option(metavar="FILE", help="The corpus; by default $KARUM_CORPUS, else karum.db.")]
RecipeName = Annotated[str, Argument(metavar="RECIPE", help="A TOML file, or compact or smoke.")]


class Level(StrEnum):
    TABLET = "tablet"
    SENTENCE = "sentence"


def _show_version(asked: bool) -> None:
    if asked:
        from importlib.metadata import version

        print("karum", version("karum"))
        raise Exit


def _input(file: str | None) -> str:
    if file is None and sys.stdin.isatty():
        log.info("Reading from the keyboard; end with Ctrl-D.")
    return "-" if file is None else file


@app.callback()
def root(
    version: Annotated[
        bool, Option("--version", callback=_show_version, is_eager=True, help="Show the version.")
    ] = False,
) -> None:
    """Translate Old Assyrian transliterations into English, and build the corpora and models that do it."""


@app.command()
def translate(
    file: Source = None,
    text: Annotated[str | None, Option(metavar="T", help="Translate this instead of a file.")] = None,
    model: Annotated[
        list[Path] | None, Option(metavar="DIR", help="A folder from `karum train`; by default the bundled model.")
    ] = None,
    out: Out = None,
    format: Annotated[
        str | None,
        Option(metavar="F", help="text, csv, tsv, xlsx or jsonl; by default that of --out, else the input's."),
    ] = None,
    lines: Annotated[
        bool, Option("--lines", help="Each line is a text; otherwise blank lines separate tablets.")
    ] = False,
    beams: Annotated[int | None, Option(metavar="N", help="The width of the search; 1 is fastest.")] = None,
    encoding: Encoding = DEFAULT_ENCODING,
) -> None:
    """Translate plain text or a table into English."""
    from karum.formats.texts import plain_texts
    from karum.translation.files import write_drafts

    if text is not None and file is not None:
        raise InputError("give FILE or --text, not both")
    if model and len(model) > 1:
        raise InputError("give one --model: karum has no ensembles yet")
    translator = karum.Translator(model[0] if model else None, beams=beams)
    if text is None:
        karum.translate_file(_input(file), out, translator=translator, format=format, lines=lines, encoding=encoding)
    else:
        write_drafts(plain_texts("--text", text, lines), translator, out, format)


@app.command()
def normalize(
    file: Source = None,
    side: Annotated[Side, Option(help="Transliterations (source) or translations (target).")] = Side.SOURCE,
    profile: Annotated[
        Profile, Option(help="plain also drops a translation's parentheses and quotes.")
    ] = Profile.COMPETITION,
    out: Out = None,
    encoding: Encoding = DEFAULT_ENCODING,
) -> None:
    """Rewrite each line in karum's notation."""
    karum.normalize_file(_input(file), out, side=side, profile=profile, encoding=encoding)


@app.command()
def score(
    hypotheses: Annotated[str, Argument(metavar="HYP", help="The translations: a line file or a table.")],
    references: Annotated[str, Argument(metavar="REF", help="The references.")],
    as_json: Annotated[bool, Option("--json", help="Print one JSON object.")] = False,
    encoding: Encoding = DEFAULT_ENCODING,
) -> None:
    """Score translations: the geometric mean of BLEU and chrF++."""
    result = karum.score_files(hypotheses, references, encoding)
    print(json.dumps(asdict(result)) if as_json else f"{result}\n{result.signature}")


@app.command("import")
def import_(
    paths: Annotated[list[str], Argument(metavar="PATH...", help="Tables, or folders such as Kaggle's.")],
    corpus: CorpusFile = None,
    encoding: Encoding = DEFAULT_ENCODING,
) -> None:
    """Add tables or the Kaggle folder to the corpus."""
    print(karum.import_files(*paths, corpus=corpus, encoding=encoding))


@app.command()
def align(corpus: CorpusFile = None) -> None:
    """Cut the corpus's tablets into sentence pairs."""
    print(karum.align(corpus))


@app.command()
def export(
    out: Annotated[str, Option(metavar="FILE", help="The table to write; - is stdout.")],
    level: Annotated[Level, Option(help="What a row holds.")] = Level.TABLET,
    as_written: Annotated[bool, Option("--as-written", help="Keep the editors' notation.")] = False,
    format: Annotated[
        str | None, Option(metavar="F", help="csv, tsv, xlsx or jsonl; by default that of --out, else csv.")
    ] = None,
    corpus: CorpusFile = None,
) -> None:
    """Write the corpus as a table."""
    karum.export(out, corpus=corpus, level=level, as_written=as_written, format=format)


@app.command()
def build(recipe: RecipeName, out: NewFolder, corpus: CorpusFile = None) -> None:
    """Make a dataset from the corpus."""
    print(karum.build(recipe, out, corpus=corpus))


@app.command()
def train(
    recipe: RecipeName,
    out: NewFolder,
    data: Annotated[
        Path | None, Option(metavar="DIR", help="A dataset from `karum build`; by default one is built.")
    ] = None,
    test: Annotated[
        list[Path] | None, Option(metavar="FILE", help="A table to score for the model's card. May be repeated.")
    ] = None,
    corpus: CorpusFile = None,
) -> None:
    """Train a model. The same command resumes a run that was stopped."""
    karum.train(recipe, out, data=data, corpus=corpus, tests=test or ())
    print(f"Saved the model in {out}.")
