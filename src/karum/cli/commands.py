"""What each command calls. A docstring here is the command's help."""

import json
import logging
import os
import shlex
import sys
from dataclasses import asdict
from typing import Any

import karum
from karum.cli.llm_flags import take_llm, take_vision
from karum.cores import core_count
from karum.errors import InputError, KarumError
from karum.formats.files import refuse_to_overwrite

log = logging.getLogger(__name__)


def translate(
    file: str | None,
    text: str | None,
    models: list[dict[str, Any]],
    out: str | None,
    format: str | None,
    lines: bool,
    rules: str | None,
    encoding: str,
    **options: Any,
) -> None:
    """Translate plain text, ATF or a table into English."""
    from karum.formats.texts import plain_texts
    from karum.translation.files import write_drafts

    if text is not None and file is not None:
        raise InputError("give FILE or --text, not both")
    for path in filter(None, [rules, *(each["name"] for each in models)]):
        refuse_to_overwrite(out, path)
    translator = karum.Translator(
        [karum.Model(**each) for each in models] or None,
        rules=karum.load_rules(rules),
        **options,
    )
    if text is None:
        karum.translate_file(_input(file), out, translator=translator, format=format, lines=lines, encoding=encoding)
    else:
        write_drafts(plain_texts("--text", text, lines), translator, out, format)


def serve(
    corpus: str | None, model: list[str] | None, rules: str | None, encoding: str, browser: bool, **options: Any
) -> None:
    """Open the workbench: drafts with their evidence, corrections, search and review."""
    workbench = karum.Workbench(corpus, model, rules=karum.load_rules(rules), encoding=encoding)
    karum.serve(workbench, browser=browser and sys.stdout.isatty(), **options)


def check(file: str | None, out: str | None, learn: str | None, corpus: str | None, **options: Any) -> None:
    """List the numbers, names, negations and gaps in which a table's translations differ from their sources."""
    if learn is None:
        karum.check_file(_input(file), out, **options)
    elif file is not None or out is not None or options["vocabulary"] is not None:
        raise InputError("--learn reads the corpus, and goes with no FILE, --out or --vocabulary")
    else:
        karum.learn_vocabulary(learn, corpus=corpus)
        print(f"Saved the vocabulary in {learn}.")


def select(file: str | None, out: str | None, utility: str, format: str | None, encoding: str) -> None:
    """Choose among each text's candidates, by minimum Bayes risk."""
    karum.select_file(_input(file), out, utility=utility, format=format, encoding=encoding, workers=core_count())


def convert(model: str, out: str, prefix: str | None, precision: str) -> None:
    """Save a Hugging Face model as a karum folder."""
    karum.convert(model, out, prefix=prefix, precision=precision)
    print(f"Saved the model in {out}.")


def normalize(file: str | None, out: str | None, side: str, profile: str, rules: str | None, encoding: str) -> None:
    """Rewrite each line in karum's notation."""
    karum.normalize_file(
        _input(file), out, side=side, profile=profile, rules=karum.load_rules(rules), encoding=encoding
    )


def score(
    hypotheses: str,
    references: str,
    as_json: bool,
    details: bool,
    against: str | None,
    report: str | None,
    encoding: str,
) -> None:
    """Score translations: the geometric mean of BLEU and chrF++."""
    if details or against is not None or report is not None:
        analysis = karum.analyze_files(hypotheses, references, against=against, report=report, encoding=encoding)
        print(json.dumps(analysis.as_dict()) if as_json else analysis)
    else:
        result = karum.score_files(hypotheses, references, encoding)
        print(json.dumps(asdict(result)) if as_json else f"{result}\n{result.signature}")


def import_(paths: list[str], corpus: str | None, period: str | None, rules: str | None, encoding: str) -> None:
    """Add tables, ATF, parallel line files or the Kaggle folder to the corpus."""
    print(karum.import_files(*paths, corpus=corpus, encoding=encoding, period=period, rules=karum.load_rules(rules)))


def mine(
    paths: list[str],
    dry_run: bool,
    corpus: str | None,
    report: str | None,
    period: str | None,
    rules: str | None,
    **options: Any,
) -> None:
    """Add the tablets in PDFs, page images or Kaggle's publications.csv to the corpus."""
    from karum.pipeline.shelves import require_all_read

    llm = take_llm(options, dry_run=dry_run, cache=options["cache"])
    vision = take_vision(options, llm)
    if dry_run and not (llm or vision or options.keys() & {"windows", "images"}):
        for verdict in karum.triage(*paths, **options):
            print(verdict)
        return
    result = karum.mine(
        *paths,
        corpus=corpus,
        report=report,
        period=period,
        rules=karum.load_rules(rules),
        llm=llm,
        vision=vision,
        **options,
    )
    if result.pages and not dry_run:
        print(f"{result} The report is {result.path}.")
    for usage in filter(None, [result.vision, result.llm]):
        print(usage)
    require_all_read(result.failures)


def ocr(paths: list[str], out: str | None, ocr: str | None) -> None:
    """Print the text of scanned pages, line by line."""
    karum.ocr_files(*paths, out=out, ocr=ocr)


def align(
    corpus: str | None, key: str | None, learn: str | None, forget_llm: bool, encoding: str, **options: Any
) -> None:
    """Cut the corpus's tablets into sentence pairs."""
    llm = take_llm(options)
    if learn is not None and (key is not None or llm or forget_llm or any(options.values())):
        raise InputError("--learn goes with neither --key nor --statistics, and with no LLM")
    if key is not None and forget_llm:
        raise InputError("--key leaves the corpus as it is, and so can't go with --forget-llm")
    if key is not None:
        print(karum.score_alignment(key, encoding=encoding, llm=llm, corpus=corpus, **options))
    elif learn is not None:
        karum.learn_statistics(learn, corpus=corpus)
        print(f"Saved the statistics in {learn}.")
    else:
        print(karum.align(corpus, llm=llm, forget_llm=forget_llm, **options))


def words(out: str | None, corpus: str | None, format: str | None) -> None:
    """Write each word's lemma, part of speech and senses as a table."""
    karum.export_words("-" if out is None else out, corpus=corpus, format=format)


def oare(paths: list[str], corpus: str | None, encoding: str, **options: Any) -> None:
    """Fetch OARE's lines, word numbers and parses, or import its saved replies."""
    if paths and options:
        raise InputError(f"--{next(iter(options))} is for fetching, and not for saved replies")
    print(karum.import_oare(*paths, corpus=corpus, encoding=encoding) if paths else karum.fetch_oare(corpus, **options))


def english(**options: Any) -> None:
    """Bring Turkish, German and French translations into English, with an LLM."""
    if not (llm := take_llm(options)):
        raise InputError("give --llm MODEL, which makes the English")
    print(karum.make_versions(llm, **options))


def labels(**options: Any) -> None:
    """Make pseudo-labels for the untranslated tablets, with an LLM or a karum model."""
    llm = take_llm(options)
    print(karum.make_labels(llm=llm, **options))


def prompts(out: str) -> None:
    """Write the LLM's prompts into a folder, to be read, changed and given to --prompts."""
    karum.save_prompts(out)
    print(f"Saved the prompts in {out}.")


def audit(corpus: str | None, out: str | None, recipe: str) -> None:
    """Report the corpus's size, origins, repairs, conflicts and rejects."""
    print(karum.audit(corpus, out=out, recipe=recipe))


def export(out: str, corpus: str | None, level: str, as_written: bool, format: str | None) -> None:
    """Write the corpus as a table."""
    karum.export(out, corpus=corpus, level=level, as_written=as_written, format=format)


def build(recipe: str, out: str, corpus: str | None, holdout: list[str], encoding: str, overrides: list[str]) -> None:
    """Make a dataset from the corpus."""
    print(karum.build(recipe, out, corpus=corpus, holdout=holdout, encoding=encoding, overrides=overrides))


def train(recipe: str | None, out: str | None, dry_run: bool, **options: Any) -> None:
    """Train or fine-tune a model. The same command resumes a run that was stopped."""
    if dry_run:
        estimates = karum.estimate_training(recipe, **options)
        result = "\n\n".join(f"{name}\n{estimate}".lstrip() for name, estimate in estimates.items())
    elif out is None:
        raise InputError("give --out DIR, the folder for the model")
    else:
        karum.train(recipe, out, **options)
        result = f"Saved the model in {out}."
    if os.environ.get("RANK", "0") == "0":  # Once, however many processes were launched.
        print(result)


def train_ocr(out: str, **options: Any) -> None:
    """Train a recogniser for scans. The same command resumes a run that was stopped."""
    karum.train_ocr(out, **options)
    print(f"Saved the recogniser in {out}.")


def run(recipe: str, out: str | None, **options: Any) -> None:
    """Do all that a recipe says, from importing to a submission, redoing only what has changed."""
    print(karum.run(recipe, out, **options))


def init(file: str, extends: str) -> None:
    """Write a recipe to start from, with every key explained."""
    karum.init(file, extends=extends)
    if file != "-":
        log.info("Wrote %s. Set its paths, then try: karum run %s --dry-run", *[shlex.quote(file)] * 2)


def doctor(corpus: str | None) -> None:
    """Say which extras, devices and data are here, and what to do about the rest."""
    print(*(symptoms := karum.doctor(corpus)), sep="\n")
    if faulty := [each.subject for each in symptoms if each.state == "FAULT"]:
        raise KarumError(f"see the advice on: {', '.join(faulty)}")


def completion(shell: str) -> None:
    """Print the script that makes a shell complete karum's commands."""
    from karum.cli.completion import script

    print(script(shell))


def version() -> None:
    from importlib.metadata import version

    print("karum", version("karum"))


def _input(file: str | None) -> str:
    if file is None and sys.stdin.isatty():
        log.info("Reading from the keyboard; end with Ctrl-D.")
    return "-" if file is None else file
