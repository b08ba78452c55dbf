"""The commands and their flags. argparse, because richer libraries take longer to load than a sentence to translate."""

from argparse import SUPPRESS, Action, ArgumentParser, Namespace
from collections.abc import Callable
from typing import Any

import karum
from karum.cli import commands
from karum.cli.llm_flags import add_llm_flags
from karum.formats.files import DEFAULT_ENCODING

_SHARED_FLAGS: dict[str, dict[str, Any]] = {
    "file": {"nargs": "?", "metavar": "FILE", "help": "the input; stdin if it is - or left out"},
    "recipe": {"metavar": "RECIPE", "help": "a TOML file, or the name of a shipped one, such as default or smoke"},
    "--set": {
        "action": "append",
        "dest": "overrides",
        "default": [],
        "metavar": "KEY=VALUE",
        "help": "override a key of the recipe, such as training.steps=100",
    },
    "--out": {"metavar": "FILE", "help": "write here instead of to stdout"},
    "--corpus": {"metavar": "FILE", "help": "the corpus; by default $KARUM_CORPUS, else karum.db"},
    "--limit": {"type": int, "default": SUPPRESS, "metavar": "N", "help": "stop after this many tablets"},
    "--redo": {"action": "store_true", "help": "also make again what this model has made before"},
    "--rules": {"metavar": "FILE", "help": "a TOML file of your own rules of notation"},
    "--encoding": {"metavar": "NAME", "default": DEFAULT_ENCODING, "help": "the input's encoding; by default UTF-8"},
}
_MODEL_HELP = "a model as for translate; by default the bundled one"
_OCR_HELP = "a recogniser from `karum train-ocr`; by default the bundled one"
_TABLE_FORMAT_HELP = "csv, tsv, xlsx or jsonl; by default that of --out, else csv"
_UTILITY_HELP = (
    "score (the default), chrf++, chrf, bleu, jaccard, numbers, names or gaps; "
    "or a mix, such as '0.8*chrf++ + 0.2*bleu'"
)


class _ForModel(Action):
    """`--model` starts a model, and the flags after it describe that one."""

    def __call__(self, parser: ArgumentParser, namespace: Namespace, values: Any, flag: str | None = None) -> None:
        if self.dest == "models":
            namespace.models = [*namespace.models, {"name": values}]
        elif namespace.models:
            if self.dest in namespace.models[-1]:
                parser.error(f"give each {flag} straight after its own --model")
            namespace.models[-1][self.dest] = values
        elif self.dest == "weight":
            parser.error("give --weight after its --model")
        else:
            setattr(namespace, self.dest, values)


class _Once(Action):
    def __call__(self, parser: ArgumentParser, namespace: Namespace, values: Any, flag: str | None = None) -> None:
        if getattr(namespace, self.dest) not in (None, values):
            parser.error(f"{flag} holds for all models; an ensemble's TOML file can give each its own")
        setattr(namespace, self.dest, values)


def make_parser() -> ArgumentParser:
    parser = ArgumentParser("karum", description=karum.__doc__, allow_abbrev=False)
    parser.add_argument("--version", action="store_const", dest="run", const=commands.version, help="show the version")
    subparsers = parser.add_subparsers(title="commands", metavar="COMMAND")

    def command(run: Callable[..., None], *shared: str, within: Any = subparsers) -> Callable[..., object]:
        name = run.__name__.removesuffix("_").replace("_", "-")
        subparser: ArgumentParser = within.add_parser(
            name, help=run.__doc__, description=run.__doc__, allow_abbrev=False
        )
        subparser.set_defaults(run=run)
        for flag in shared:
            subparser.add_argument(flag, **_SHARED_FLAGS[flag])
        return subparser.add_argument

    flag = command(commands.translate, "file", "--out", "--rules", "--encoding")
    flag("--text", metavar="T", help="translate this instead of a file")
    flag("--lines", action="store_true", help="each line is a text; otherwise blank lines separate tablets")
    flag("--format", metavar="F", help="text, atf, html, csv, tsv, xlsx or jsonl; by default as --out, else the input")
    flag(
        "--model",
        action=_ForModel,
        dest="models",
        default=[],
        metavar="M",
        help="a folder, a hub name or an ensemble's TOML file; repeat it",
    )
    flag("--weight", type=float, metavar="W", action=_ForModel, default=SUPPRESS, help="of the --model before it")
    flag("--prefix", metavar="P", action=_ForModel, help="the task prefix of the --model before it, or else of all")
    flag(
        "--beams", action=_Once, type=int, metavar="N", help="beams from each model; by default 4, or 8 with no --model"
    )
    flag(
        "--samples",
        action=_Once,
        type=int,
        metavar="N",
        help="samples from each model, in place of beams or beside --beams",
    )
    flag("--utility", metavar="U", help="how a candidate is chosen; see `karum select --help`")
    flag("--time-budget", metavar="T", help="drop models rather than take longer, such as 90s, 30m or 8.5h")
    flag("--device", choices=["auto", "cpu", "cuda"], default="auto", help="by default GPUs, for large models")
    flag("--precision", choices=["int8", "float32", "bfloat16", "float16"], default="int8", help="by default int8")
    flag("--no-cache", action="store_false", dest="cache", help="neither read nor keep the models' candidates")

    flag = command(commands.serve, "--corpus", "--rules", "--encoding")
    flag("--port", type=int, default=SUPPRESS, metavar="N", help="by default 8461; 0 is any free one")
    flag("--host", default=SUPPRESS, metavar="ADDRESS", help="by default 127.0.0.1; any other machine needs a token")
    flag("--model", action="append", metavar="M", help=_MODEL_HELP)
    flag("--no-browser", action="store_false", dest="browser", help="only print the address")

    flag = command(commands.check, "file", "--out", "--corpus", "--encoding")
    flag("--format", metavar="F", help=_TABLE_FORMAT_HELP)
    flag("--learn", metavar="FILE", help="learn the checks' vocabulary from the corpus, and save it here")
    flag("--vocabulary", metavar="FILE", help="use this one instead of the shipped one")

    flag = command(commands.select, "file", "--out", "--encoding")
    flag("--utility", metavar="U", default="score", help=_UTILITY_HELP)
    flag("--format", metavar="F", help="jsonl, csv, tsv or xlsx; by default that of --out, else jsonl")

    flag = command(commands.convert)
    flag("model", metavar="MODEL", help="a Hugging Face folder or a hub name: ByT5, T5, mT5 or Marian")
    flag("--out", required=True, metavar="DIR", help="a new or empty folder for the model")
    flag("--prefix", metavar="P", help="the task prefix that it was trained with")
    flag("--precision", choices=["int8", "float32"], default="int8", help="of the stored weights; by default int8")

    flag = command(commands.normalize, "file", "--out", "--rules", "--encoding")
    flag("--side", choices=["source", "target"], default="source", help="transliterations (default) or translations")
    flag(
        "--profile", choices=["competition", "plain"], default="competition", help="plain drops parentheses and quotes"
    )

    flag = command(commands.score, "--encoding")
    flag("hypotheses", metavar="HYP", help="the translations: a file of lines, or a table")
    flag("references", metavar="REF", help="the references")
    flag("--json", action="store_true", dest="as_json", help="print one JSON object")
    flag("--details", action="store_true", help="add a 95%% interval, and the numerals and names that came through")
    flag("--against", metavar="HYP2", help="test whether HYP differs from this other system's translations")
    flag("--report", metavar="FILE", help="write an HTML report, by length and origin, with the worst sentences")

    flag = command(commands.import_, "--corpus", "--rules", "--encoding")
    flag("paths", nargs="+", metavar="PATH", help="a file, or a folder such as Kaggle's")
    flag("--period", metavar="NAME", help="the texts' period; by default what the file says, else Old Assyrian")

    flag = command(commands.mine, "--corpus", "--rules", "--encoding")
    flag("paths", nargs="+", metavar="PATH", help="a PDF, a page image, publications.csv, or a folder that holds some")
    flag("--dry-run", action="store_true", help="print what each page is, or what --llm would cost; change nothing")
    flag("--report", metavar="FILE", help="the HTML report; by default beside the corpus")
    flag("--fonts", metavar="FILE", help="a TOML file that maps a faulty font's characters to the right ones")
    flag("--ocr", metavar="DIR", help=_OCR_HELP)
    flag("--period", metavar="NAME", help="the period of these texts; by default Old Assyrian")
    flag("--workers", type=int, metavar="N", help="processes that read pages; by default one for each core")
    flag("--scheduler", metavar="ADDRESS", help="read the pages on this Dask cluster")
    flag("--no-cache", action="store_false", dest="cache", help="neither use nor keep cached pages or replies")
    add_llm_flags(flag, "extract the tablets with this LLM", without=["--dry-run", "--no-cache"])
    flag(
        "--windows", action="store_true", default=SUPPRESS, help="show it a few pages at a time, whatever the headings"
    )
    flag("--no-images", action="store_false", dest="images", default=SUPPRESS, help="show it only the OCR of scans")
    flag("--vision", metavar="MODEL", help="have this model, such as GLM-OCR, read scanned pages first")
    flag("--vision-url", metavar="URL", help="its server, if that is another; its key is $KARUM_VISION_KEY")

    flag = command(commands.ocr, "--out")
    flag("paths", nargs="+", metavar="PATH", help="a page image or a PDF")
    flag("--ocr", metavar="DIR", help=_OCR_HELP)

    flag = command(commands.align, "--corpus", "--encoding")
    flag("--key", metavar="FILE", help="score the aligner against this table of sentences; the corpus is not used")
    flag("--learn", metavar="FILE", help="learn the aligner's statistics from the corpus, and save them here")
    flag("--statistics", metavar="FILE", help="start from these statistics instead of the shipped ones")
    add_llm_flags(flag, "ask this LLM for the breaks; with --key, score it")
    flag("--only-unsure", action="store_true", help="ask only about the tablets that the aligner is unsure of")
    flag("--forget-llm", action="store_true", help="drop the breaks that LLMs have given before")

    summary = "Add word data, English versions or pseudo-labels to the corpus."
    enrich = subparsers.add_parser("enrich", help=summary, description=summary, allow_abbrev=False)
    steps = enrich.add_subparsers(title="steps", metavar="STEP", required=True)

    flag = command(commands.words, "--out", "--corpus", within=steps)
    flag("--format", metavar="F", help=_TABLE_FORMAT_HELP)

    flag = command(commands.oare, "--corpus", "--limit", "--encoding", within=steps)
    flag("paths", nargs="*", metavar="PATH", help="a saved reply, or a folder of them; with none, they are fetched")
    flag("--url", default=SUPPRESS, help="the service; by default https://oare.byu.edu/api/v2")
    flag("--delay", type=float, default=SUPPRESS, metavar="S", help="seconds between requests; by default 1")
    flag("--refresh", action="store_true", default=SUPPRESS, help="fetch again what has been fetched")

    flag = command(commands.english, "--corpus", "--limit", "--redo", within=steps)
    flag("--versions", type=int, default=SUPPRESS, metavar="N", help="independent versions of each; by default 3")
    add_llm_flags(flag, "the LLM that translates")

    flag = command(commands.labels, "--corpus", "--limit", "--redo", within=steps)
    flag("--model", action="append", metavar="M", help=_MODEL_HELP)
    flag("--recipe", default="default", help="an LLM's parallels are the pairs that this recipe trains on")
    add_llm_flags(flag, "translate with this LLM")

    flag = command(commands.prompts)
    flag("--out", required=True, metavar="DIR", help="a new or empty folder")

    flag = command(commands.audit, "--corpus")
    flag("--out", metavar="FILE", help="the HTML report; by default beside the corpus")
    flag("--recipe", metavar="RECIPE", default="default", help="the recipe whose thresholds judge the pairs")

    flag = command(commands.export, "--corpus")
    flag("--out", required=True, metavar="FILE", help="the table to write; - is stdout")
    flag("--level", choices=["tablet", "sentence"], default="tablet", help="what a row holds; by default a tablet")
    flag("--as-written", action="store_true", help="keep the editors' notation")
    flag("--format", metavar="F", help=_TABLE_FORMAT_HELP)

    flag = command(commands.build, "recipe", "--set", "--corpus", "--encoding")
    flag("--out", required=True, metavar="DIR", help="a new or empty folder for the dataset")
    flag("--holdout", action="append", default=[], metavar="FILE", help="keep out all that overlaps this test file")

    flag = command(commands.train, "--set", "--corpus")
    flag(
        "recipe",
        nargs="?",
        metavar="RECIPE",
        help="a TOML file or a shipped name; by default byt5 on a GPU, else default",
    )
    flag("--out", metavar="DIR", help="a new or empty folder for the model")
    flag("--data", metavar="DIR", help="a dataset from `karum build`; by default one is built")
    flag("--test", action="append", dest="tests", default=[], metavar="FILE", help="a table to score for the card")
    flag("--folds", type=int, metavar="K", help="train K models, each with another fold held out")
    flag("--dry-run", action="store_true", help="try a few steps, and give the steps, memory and time of the run")

    flag = command(commands.train_ocr, "--corpus", "--encoding")
    flag("--out", required=True, metavar="DIR", help="a new or empty folder for the recogniser")
    flag("--fonts", required=True, nargs="+", metavar="DIR", help="folders of TrueType and OpenType fonts")
    flag("--words", nargs="+", default=[], metavar="FILE", help="a text or a word list for each language")
    flag("--steps", type=int, default=SUPPRESS, metavar="N", help="by default as many as the bundled one had")
    flag("--lines", type=int, default=SUPPRESS, metavar="N", help="in each step; by default 32")

    flag = command(commands.run, "recipe", "--set", "--corpus")
    flag("--out", metavar="DIR", help="the run's folder; by default runs/ and the recipe's name")
    flag("--llm", metavar="MODEL", help="for the steps that the recipe gives an LLM; it is at $OPENAI_BASE_URL")
    flag("--dry-run", action="store_true", help="print the steps and why each would be done; change nothing")

    flag = command(commands.init)
    flag("file", nargs="?", default="recipe.toml", metavar="FILE", help="by default recipe.toml")
    flag("--extends", default="laptop", metavar="RECIPE", help="the shipped recipe to start from; by default laptop")

    command(commands.doctor, "--corpus")

    flag = command(commands.completion)
    flag("shell", choices=["bash", "zsh", "fish", "powershell"], help='for bash: eval "$(karum completion bash)"')
    return parser
