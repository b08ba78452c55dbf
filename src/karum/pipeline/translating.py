"""Translate with whatever models the user names."""

import os
from collections.abc import Iterable, Sequence
from dataclasses import replace
from functools import cache
from os import PathLike
from pathlib import Path
from typing import overload

from karum.errors import InputError
from karum.formats.files import DEFAULT_ENCODING, StrPath, refuse_to_overwrite
from karum.formats.texts import read_texts
from karum.formats.writers import output_format
from karum.notation.rules import NO_RULES, Rules
from karum.pipeline.models import BUNDLED, ENSEMBLE, cache_folder, converted, is_foreign, locate
from karum.translation.card import BUNDLED_MODEL
from karum.translation.deadline import Deadline
from karum.translation.drafter import DEFAULT_UTILITY, Drafter
from karum.translation.ensemble import Ensemble
from karum.translation.files import FORMATS, write_drafts
from karum.translation.members import Member, Model
from karum.translation.utilities import Utility

Models = StrPath | Model | Sequence[StrPath | Model] | None
_BEAMS_ALONE = 8  # The bundled model by itself has no other's candidates to learn from, and is fast.


class Translator(Drafter):
    """The bundled model, or any number of others: karum or Hugging Face folders, hub names, or ensemble files.

    `beams`, `samples` and `prefix` hold for each model that has none of its own. `time_budget` is seconds from now, or
    a time such as `30m`.
    The candidates of named models are cached, unless `cache` is false.
    """

    def __init__(
        self,
        model: Models = None,
        *,
        beams: int | None = None,
        samples: int | None = None,
        prefix: str | None = None,
        utility: str | None = None,
        rules: Rules = NO_RULES,
        device: str = "auto",
        precision: str = "int8",
        time_budget: float | str | None = None,
        cache: bool = True,
    ) -> None:
        deadline = Deadline(time_budget)
        models, stated_utility = _listed(model)
        chosen = Utility.parse(next(each for each in (utility, stated_utility, DEFAULT_UTILITY) if each is not None))
        if model is None and beams is None and not samples:
            beams = _BEAMS_ALONE
        shared = Model(BUNDLED, prefix=prefix, beams=beams, samples=samples)
        folders = [BUNDLED_MODEL] if model is None else [locate(each.name) for each in models]
        # karum's own folders come first, since they are checked in a moment and a conversion takes minutes.
        members = {
            index: _member(models[index], folders[index], shared, precision)
            for index in sorted(range(len(models)), key=lambda index: is_foreign(folders[index]))
        }
        if any(each.prefix for each in (shared, *models)) and not any(each.is_converted for each in members.values()):
            raise InputError("a prefix is for Hugging Face models; karum's own were trained without one")
        store = cache_folder("candidates") if cache and model is not None else None
        ensemble = Ensemble([members[index] for index in sorted(members)], device, precision, store, deadline)
        super().__init__(ensemble, chosen, rules)


def _listed(model: Models) -> tuple[list[Model], str | None]:
    given = [model or BUNDLED] if model is None or isinstance(model, str | PathLike | Model) else list(model)
    if not given or model == "":
        raise InputError("name at least one model, or None for the bundled one")
    models, utility = [], None
    for each in given:
        listed = each if isinstance(each, Model) else Model(each)
        if os.path.isfile(inside := Path(listed.name, ENSEMBLE)):  # noqa: PTH113 - pathlib's raises for a long name.
            listed = replace(listed, name=inside)
        if Path(listed.name).suffix.lower() == ".toml":
            from karum.pipeline.ensembles import read_ensemble

            file = read_ensemble(listed.name)
            models += [replace(_filled(inner, listed), weight=inner.weight * listed.weight) for inner in file.models]
            utility = utility or file.utility
        else:
            models.append(listed)
    return models, utility


def _filled(model: Model, shared: Model) -> Model:
    keys = ("prefix", "beams", "samples", "max_tokens")
    return replace(model, **{key: getattr(shared, key) for key in keys if getattr(model, key) is None})


def _member(model: Model, folder: Path, shared: Model, precision: str) -> Member:
    return Member(_filled(model, shared), converted(model.name, folder, precision) if is_foreign(folder) else folder)


@cache
def _bundled() -> Translator:
    return Translator()


@overload
def translate(texts: str, model: Models = None) -> str: ...  # type: ignore[overload-overlap]
@overload
def translate(texts: Iterable[str], model: Models = None) -> list[str]: ...
def translate(texts: str | Iterable[str], model: Models = None) -> str | list[str]:
    """The English of one tablet or sentence, or of each of many. `Translator.draft` also gives the warnings."""
    return (_bundled() if model is None else Translator(model)).translate(texts)


def translate_file(
    path: StrPath,
    out: StrPath | None = None,
    *,
    translator: Translator | None = None,
    format: str | None = None,
    lines: bool = False,
    encoding: str = DEFAULT_ENCODING,
) -> None:
    """Translate plain text, ATF or a table (`-` is stdin), to `out` or stdout."""
    refuse_to_overwrite(out, path)
    texts = read_texts(path, lines, encoding, wants_atf=output_format(format, out, "text", FORMATS) == "atf")
    write_drafts(texts, translator or Translator(), out, format)
