"""The commands and their flags. argparse, because richer libraries take longer to load than a sentence to translate."""

from argparse import ArgumentParser
from collections.abc import Callable

import karum
from karum.cli import commands
from karum.formats.files import DEFAULT_ENCODING

_SHARED_FLAGS: dict[str, dict[str, str]] = {
    "file": {"nargs": "?", "metavar": "FILE", "help": "the input; stdin if it is - or left out"},
    "recipe": {"metavar": "RECIPE", "help": "a TOML file, or default, compact or smoke"},
    "--out": {"metavar": "FILE", "help": "write here instead of to stdout"},
    "--corpus": {"metavar": "FILE", "help": "the corpus; by default $KARUM_CORPUS, else karum.db"},
    "--rules": {"metavar": "FILE", "help": "a TOML file of your own rules of notation"},
    "--encoding": {"metavar": "NAME", "default": DEFAULT_ENCODING, "help": "the input's encoding; by default UTF-8"},
}


def make_parser() -> ArgumentParser:
    parser = ArgumentParser("karum", description=karum.__doc__, allow_abbrev=False)
    parser.add_argument("--version", action="store_const", dest="run", const=commands.version, help="show the version")
    subparsers = parser.add_subparsers(title="commands", metavar="COMMAND")

    def command(run: Callable[..., None], *shared: str) -> Callable[..., object]:
        name = run.__name__.removesuffix("_")
        subparser = subparsers.add_parser(name, help=run.__doc__, description=run.__doc__, allow_abbrev=False)
        subparser.set_defaults(run=run)
        for flag in shared:
            subparser.add_argument(flag, **_SHARED_FLAGS[flag])  # type: ignore[arg-type]
        return subparser.add_argument

    flag = command(commands.translate, "file", "--out", "--rules", "--encoding")
    flag("--text", metavar="T", help="translate this instead of a file")
    flag("--lines", action="store_true", help="each line is a text; otherwise blank lines separate tablets")
    flag("--format", metavar="F", help="text, atf, csv, tsv, xlsx or jsonl; by default as --out, else the input")
    flag("--model", action="append", metavar="DIR", help="a folder from `karum train`; by default the bundled model")
    flag("--beams", type=int, metavar="N", help="the width of the search; 1 is fastest")

    flag = command(commands.normalize, "file", "--out", "--rules", "--encoding")
    flag("--side", choices=["source", "target"], default="source", help="transliterations (default) or translations")
    flag(
        "--profile", choices=["competition", "plain"], default="competition", help="plain drops parentheses and quotes"
    )

    flag = command(commands.score, "--encoding")
    flag("hypotheses", metavar="HYP", help="the translations: a file of lines, or a table")
    flag("references", metavar="REF", help="the references")
    flag("--json", action="store_true", dest="as_json", help="print one JSON object")

    flag = command(commands.import_, "--corpus", "--rules", "--encoding")
    flag("paths", nargs="+", metavar="PATH", help="a file, or a folder such as Kaggle's")
    flag("--period", metavar="NAME", help="the texts' period; by default what the file says, else Old Assyrian")

    flag = command(commands.align, "--corpus", "--encoding")
    flag("--key", metavar="FILE", help="score the aligner against this table of sentences; the corpus is not used")
    flag("--learn", metavar="FILE", help="learn the aligner's statistics from the corpus, and save them here")
    flag("--statistics", metavar="FILE", help="start from these statistics instead of the shipped ones")

    flag = command(commands.audit, "--corpus")
    flag("--out", metavar="FILE", help="the HTML report; by default beside the corpus")
    flag("--recipe", metavar="RECIPE", default="default", help="the recipe whose thresholds judge the pairs")

    flag = command(commands.export, "--corpus")
    flag("--out", required=True, metavar="FILE", help="the table to write; - is stdout")
    flag("--level", choices=["tablet", "sentence"], default="tablet", help="what a row holds; by default a tablet")
    flag("--as-written", action="store_true", help="keep the editors' notation")
    flag("--format", metavar="F", help="csv, tsv, xlsx or jsonl; by default that of --out, else csv")

    flag = command(commands.build, "recipe", "--corpus", "--encoding")
    flag("--out", required=True, metavar="DIR", help="a new or empty folder for the dataset")
    flag("--holdout", action="append", default=[], metavar="FILE", help="keep out all that overlaps this test file")

    flag = command(commands.train, "recipe", "--corpus")
    flag("--out", required=True, metavar="DIR", help="a new or empty folder for the model")
    flag("--data", metavar="DIR", help="a dataset from `karum build`; by default one is built")
    flag("--test", action="append", dest="tests", default=[], metavar="FILE", help="a table to score for the card")
    return parser
