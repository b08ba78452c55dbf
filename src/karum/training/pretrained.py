"""Convert a Hugging Face encoder-decoder into a model folder."""

import json
import shutil
from pathlib import Path
from typing import Any

import torch
import transformers
from ctranslate2.converters import transformers as loaders

from karum.errors import InputError
from karum.translation.card import write_card


class _MarianLoader(loaders.MarianMTLoader):  # type: ignore[misc]
    """CTranslate2 takes the embedding that starts the decoder to be zero, which it no longer is after fine-tuning."""

    def get_model_spec(self, model: Any) -> Any:
        model.config.normalize_before = model.config.normalize_embedding = False
        model.final_logits_bias[0, model.config.pad_token_id] = -1e4  # It starts the output, and may not recur in it.
        return loaders.BartLoader.get_model_spec(self, model)

    def set_config(self, config: Any, model: Any, tokenizer: Any) -> None:
        super().set_config(config, model, tokenizer)
        config.decoder_start_token = tokenizer.convert_ids_to_tokens(model.config.decoder_start_token_id)

    set_decoder, get_vocabulary = loaders.BartLoader.set_decoder, loaders.BartLoader.get_vocabulary


_LOADERS = {"t5": loaders.T5Loader, "mt5": loaders.MT5Loader, "marian": _MarianLoader}


def write_converted(source: Path, folder: Path, name: str, quantization: str, prefix: str | None) -> None:
    """`folder` must be empty. The prefix, if none is given, is the one that the model's config has for Akkadian."""
    transformers.logging.set_verbosity_error()
    transformers.logging.disable_progress_bar()
    try:
        config = json.loads((source / "config.json").read_bytes())
        if config.get("model_type") not in _LOADERS:
            raise InputError(f"the model {name} is a {config.get('model_type')}; karum runs ByT5, T5, mT5 and Marian")
        tokenizer = transformers.AutoTokenizer.from_pretrained(source)
        kind = _write_tokenizer(tokenizer, source, folder)
        with torch.no_grad():
            spec = _LOADERS[config["model_type"]]()(_whole_model(source), tokenizer)
        spec.validate()
        spec.optimize(quantization)
    except (InputError, MemoryError):
        raise
    except Exception as error:  # Each library has errors of its own for a broken file.
        reason = str(error).strip().partition("\n")[0]
        raise InputError(f"the model {name} is damaged or incomplete: {reason}") from None
    spec.save(str(folder))
    tasks = config.get("task_specific_params") or {}
    stated = [task.get("prefix") for task in tasks.values() if "akkadian" in str(task.get("prefix")).lower()]
    prefix = next((each for each in (prefix, config.get("prefix"), *stated) if each is not None), "")
    facts: dict[str, object] = {
        "tokenizer": kind,
        "prefix": prefix,
        "converted_from": name,
        "quantization": quantization,
    }
    if kind == "bytes":
        specials = {tokenizer.pad_token, tokenizer.eos_token, tokenizer.unk_token}
        added = (each for each in tokenizer.get_added_vocab() if each not in specials and "<extra_id_" not in each)
        facts["added_tokens"] = sorted(added)
    write_card(folder, facts | {"licence": "That of the model that it was converted from."})


def _whole_model(source: Path) -> Any:
    """transformers fills missing weights at random, and only warns."""
    model, found = transformers.AutoModelForSeq2SeqLM.from_pretrained(source, dtype="float32", output_loading_info=True)
    if missing := sorted(found["missing_keys"]):
        raise ValueError(f"it lacks {len(missing)} weights, such as {missing[0]}")
    return model


def _write_tokenizer(tokenizer: Any, source: Path, folder: Path) -> str:
    if isinstance(tokenizer, transformers.MarianTokenizer):
        shutil.copyfile(source / "source.spm", folder / "source.spm")
        return "marian"
    if isinstance(tokenizer, transformers.ByT5Tokenizer):
        return "bytes"
    if not any((source / name).exists() for name in ("tokenizer.json", "spiece.model")):
        raise ValueError("it has no tokenizer; save that in the same folder")
    tokenizer.backend_tokenizer.save(str(folder / "tokenizer.json"))
    return "t5"
