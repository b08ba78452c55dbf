"""The `train` step: from a recipe to a model folder with its card."""

import json
import logging
import re
from collections.abc import Sequence
from dataclasses import asdict
from importlib.metadata import version
from importlib.util import find_spec
from pathlib import Path
from typing import Any

from karum.datasets.chunks import joined
from karum.datasets.dataset import Dataset, Example, runs_of
from karum.datasets.holdout import read_test_texts
from karum.datasets.selection import without_overlap
from karum.errors import InputError
from karum.evaluation.metrics import score
from karum.formats.files import DEFAULT_ENCODING, StrPath, new_folder, replacing, require_vacant
from karum.formats.tables import read_table
from karum.pipeline.building import dataset_from_corpus
from karum.pipeline.recipe import load_recipe
from karum.pipeline.translating import Translator
from karum.translation.card import read_card, write_card

log = logging.getLogger(__name__)
_TestSet = list[tuple[str, str]]
_FILE = re.compile(r"(?:^|; )(.+?):[0-9]+")
_RUN, _CHECKPOINT = "run.json", "checkpoint.safetensors"
_DEEP_PAST_FILES = {"published_texts.csv", "Sentences_Oare_FirstWord_LinNum.csv"}
_DEEP_PAST_TERMS = {
    "licence": "CC-BY-SA-4.0",
    "credit": "Trained on the Deep Past Challenge's data: the Deep Past Initiative, from OARE and eBL.",
}
_OTHER_TERMS = {"licence": "That of the training data.", "credit": "The authors of the files under data.files."}


def train(
    recipe: StrPath,
    out: StrPath,
    *,
    data: StrPath | None = None,
    corpus: StrPath | None = None,
    tests: Sequence[StrPath] = (),
) -> dict[str, Any]:
    """Train a model into the new folder `out`, and return its card. The same call resumes a run that was stopped.

    `tests` are tables of transliterations and translations, which are scored for the card and never trained on:
    their tablets are left out, with their copies and envelopes.
    """
    if not (find_spec("torch") and find_spec("safetensors")):
        raise InputError("training needs the `train` extra: in karum's folder, run pip install '.[train]'")
    settings, folder = load_recipe(recipe), Path(out)
    require_vacant(folder)
    test_sets = {Path(path).name: _read_test_set(path) for path in tests}
    dataset = Dataset.load(Path(data)) if data else dataset_from_corpus(settings, corpus)
    if tests:
        dataset = without_overlap(dataset, read_test_texts(tests, DEFAULT_ENCODING))
    settings = settings.model_copy(update={"dataset": dataset.settings})  # The card tells how the data was made.
    log.info("%s", dataset)
    files = sorted({file for each in dataset.train for file in _FILE.findall(each.origin)})
    run = {
        "karum": version("karum"),
        "recipe": settings.model_dump(mode="json"),
        "data": {**dataset.summary(), "files": files},
    }
    work = _claim_work_folder(folder, run)

    from karum.training.trainer import train_transformer, write_model

    model, tokenizer = train_transformer(
        dataset, settings.sampling, settings.model, settings.training, work / _CHECKPOINT
    )
    facts = {
        "parameters": sum(parameter.numel() for parameter in model.parameters()),
        **(_DEEP_PAST_TERMS if _DEEP_PAST_FILES & set(files) else _OTHER_TERMS),
        **run,
    }
    with new_folder(folder) as draft:
        write_model(model, tokenizer, dataset, draft)
        write_card(draft, facts)  # The scores come from the model as users will load it.
        write_card(
            draft,
            facts | {"scores": _scores(Translator(draft, cache=False), _heldout_sets(dataset.heldout) | test_sets)},
        )
    for name in (_RUN, _CHECKPOINT):
        (work / name).unlink(missing_ok=True)
    if not any(work.iterdir()):
        work.rmdir()
    return read_card(folder)


def _read_test_set(path: StrPath) -> _TestSet:
    rows = read_table(path, ["transliteration"]).sound_rows()
    pairs = [(row.get("transliteration"), row.get("translation")) for row in rows]
    if not any(translation for _, translation in pairs):
        raise InputError(f"{path} has no translation to score against")
    return pairs


def _claim_work_folder(out: Path, run: dict[str, Any]) -> Path:
    """The folder beside `out` that holds the checkpoint of this run and no other."""
    work = Path(f"{out.resolve()}.partial")
    description = json.dumps(run, indent=2).encode()
    if (work / _CHECKPOINT).exists() and not ((work / _RUN).exists() and (work / _RUN).read_bytes() == description):
        raise InputError(
            f"{work} holds an unfinished run of another recipe or dataset. Choose another --out, or remove it."
        )
    try:
        work.mkdir(parents=True, exist_ok=True)
    except OSError as error:
        raise InputError(f"cannot write {work}: {error.strerror}") from None
    with replacing(work / _RUN) as draft:
        draft.write_bytes(description)
    return work


def _heldout_sets(heldout: Sequence[Example]) -> dict[str, _TestSet]:
    sets = {"heldout_sentences": heldout, "heldout_tablets": list(map(joined, runs_of(heldout)))}
    return {name: [(each.transliteration, each.translation) for each in part] for name, part in sets.items() if part}


def _scores(translator: Translator, test_sets: dict[str, _TestSet]) -> dict[str, dict[str, Any]]:
    scores = {}
    for name, pairs in test_sets.items():
        sources, references = zip(*pairs, strict=True)
        result = score(translator.translate(sources), references)
        log.info("%s: %s", name, result)
        rounded = {key: round(value, 2) if isinstance(value, float) else value for key, value in asdict(result).items()}
        scores[name] = {"texts": len(pairs), **rounded}
    return scores
