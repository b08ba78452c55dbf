"""What a trained model's card says of its making, its terms and its scores."""

import logging
import re
from collections.abc import Sequence
from dataclasses import asdict
from importlib.metadata import version
from pathlib import Path
from typing import Any

from karum.datasets.chunks import joined
from karum.datasets.dataset import Dataset, Example, runs_of
from karum.errors import InputError, KarumError
from karum.evaluation.accuracy import name_accuracy, numeral_accuracy
from karum.evaluation.bootstrap import interval, resampled_scores
from karum.evaluation.files import Item
from karum.evaluation.metrics import Statistics
from karum.evaluation.pairwise import Pool
from karum.formats.files import StrPath
from karum.formats.tables import read_table
from karum.pipeline.recipe import Recipe
from karum.pipeline.translating import Translator
from karum.translation.confidence import Confidence, Signs
from karum.translation.drafter import NO_TRANSLATION
from karum.translation.drafts import Draft
from karum.translation.members import DEFAULT_BEAMS
from karum.translation.phrases import Phrases

log = logging.getLogger(__name__)
TestSet = list[tuple[str, str]]
HELDOUT_SENTENCES = "heldout_sentences"
_MOST_FITTED = 1000  # Sentences.
_FILE = re.compile(r"(?:^|; )(.+?):[0-9]+")
_DEEP_PAST_FILES = {"published_texts.csv", "Sentences_Oare_FirstWord_LinNum.csv"}
_DEEP_PAST_TERMS = {
    "licence": "CC-BY-SA-4.0",
    "credit": "Trained on the Deep Past Challenge's data: the Deep Past Initiative, from OARE and eBL.",
}
_OTHER_TERMS = {"licence": "That of the training data.", "credit": "The authors of the files under data.files."}


def describe_run(recipe: Recipe, dataset: Dataset) -> dict[str, Any]:
    files = sorted({file for each in dataset.train for file in _FILE.findall(each.origin)})
    terms = dict(_DEEP_PAST_TERMS if _DEEP_PAST_FILES & set(files) else _OTHER_TERMS)
    settings = recipe.model_copy(update={"dataset": dataset.settings}).model_dump(mode="json")
    if recipe.model.pretrained:
        settings["model"] = {key: settings["model"][key] for key in ("pretrained", "prefix")}
        terms["licence"] = f"{terms['licence'].rstrip('.')}, and that of the pretrained model."
    return {**terms, "karum": version("karum"), "recipe": settings, "data": {**dataset.summary(), "files": files}}


def read_test_set(path: StrPath) -> TestSet:
    rows = read_table(path, ["transliteration"]).sound_rows()
    pairs = [(row.get("transliteration"), row.get("translation")) for row in rows]
    if not any(translation for _, translation in pairs):
        raise InputError(f"{path} has no translation to score against")
    return pairs


def heldout_sets(heldout: Sequence[Example]) -> dict[str, TestSet]:
    sets = {HELDOUT_SENTENCES: heldout, "heldout_tablets": list(map(joined, runs_of(heldout)))}
    return {name: [(each.transliteration, each.translation) for each in part] for name, part in sets.items() if part}


def fit_confidence(folder: Path, dataset: Dataset, beams: int | None = None) -> None:
    """Add to a model the file that gives its sentences their confidence. Write its card again afterwards."""
    phrases = Phrases.learn((each.transliteration, each.translation) for each in dataset.train)
    heldout = dataset.heldout[:: 1 + len(dataset.heldout) // _MOST_FITTED]
    drafts = _drafts(folder, [each.transliteration for each in heldout], beams)
    whole = [
        (draft.sentences[0], each) for draft, each in zip(drafts, heldout, strict=True) if len(draft.sentences) == 1
    ]
    scores = [float(Pool([sentence.translation, each.translation]).score[0, 1]) for sentence, each in whole]
    Confidence.fit(phrases, [Signs.of(sentence, phrases) for sentence, _ in whole], scores).save(folder)


def _drafts(folder: Path, sources: Sequence[str], beams: int | None) -> list[Draft]:
    try:
        return list(Translator(folder, beams=beams, cache=False).drafts(sources))
    except KarumError as error:  # CTranslate2 needs CUDA libraries of its own, and a run must not be lost for them.
        log.warning("scoring on the CPU, since %s", error)
        return list(Translator(folder, beams=beams, cache=False, device="cpu").drafts(sources))


def score_model(folder: Path, pairs: TestSet, beams: int | None = None, details: bool = True) -> dict[str, Any]:
    """As users will load the model, against whole references. `empty` is the share of texts that got no output."""
    sources, references = zip(*pairs, strict=True)
    drafts = _drafts(folder, sources, beams)
    empty = sum(any(NO_TRANSLATION in each.warnings for each in draft.sentences) for draft in drafts)
    if empty:
        log.warning("the model gave empty output for %d of %d texts", empty, len(drafts))
    texts, items = [draft.translation for draft in drafts], [Item("", english, source) for source, english in pairs]
    statistics = Statistics(texts, references)
    result = {
        key: round(value, 2) if isinstance(value, float) else value for key, value in asdict(statistics.score()).items()
    }
    if details:
        result |= {
            "interval": [round(end, 2) for end in interval(resampled_scores(statistics))],
            "numerals": asdict(numeral_accuracy(texts, items)),
            "names": asdict(name_accuracy(texts, items)),
        }
    return {"texts": len(pairs), "beams": beams or DEFAULT_BEAMS, **result, "empty": round(empty / len(drafts), 4)}
