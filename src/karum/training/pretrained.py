"""Load a Hugging Face encoder-decoder, and convert it into a model folder."""

import json
import shutil
from collections.abc import Iterator
from contextlib import contextmanager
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

    set_decoder = loaders.BartLoader.set_decoder


_LOADERS = {
    "t5": loaders.T5Loader,
    "mt5": loaders.MT5Loader,
    "umt5": loaders.UMT5Loader,
    "marian": _MarianLoader,
    "bart": loaders.BartLoader,
    "mbart": loaders.MBartLoader,
    "m2m_100": loaders.M2M100Loader,
    "pegasus": loaders.PegasusLoader,
}
# CTranslate2 reads `normalize_before` and `normalize_embedding`, which only old configs have.
_NORMS = {"bart": (False, True), "mbart": (True, True), "pegasus": (True, False)}


@contextmanager
def blaming(name: str) -> Iterator[None]:
    """Each library has errors of its own for a broken file."""
    transformers.logging.set_verbosity_error()
    transformers.logging.disable_progress_bar()
    try:
        yield
    except (InputError, MemoryError):
        raise
    except Exception as error:
        reason = str(error).strip().partition("\n")[0]
        raise InputError(f"the model {name} is damaged or incomplete: {reason}") from None


def load_tokenizer(source: Path, name: str) -> Any:
    if (kind := _config(source).get("model_type")) not in _LOADERS:
        raise InputError(f"the model {name} is a {kind}; karum runs ByT5 and {', '.join(_LOADERS)}")
    tokenizer = transformers.AutoTokenizer.from_pretrained(source)
    if not isinstance(tokenizer, transformers.MarianTokenizer | transformers.ByT5Tokenizer) and not any(
        (source / file).exists() for file in ("tokenizer.json", "spiece.model", "merges.txt")
    ):
        raise ValueError("it has no tokenizer; save that in the same folder")
    return tokenizer


def load_model(source: Path, **settings: float) -> Any:
    """`settings` replace those that the config has."""
    config = transformers.AutoConfig.from_pretrained(source)
    config.update({key: value for key, value in settings.items() if hasattr(config, key)})
    model, found = transformers.AutoModelForSeq2SeqLM.from_pretrained(
        source, config=config, dtype="float32", output_loading_info=True
    )
    if missing := sorted(found["missing_keys"]):  # transformers fills them at random, and only warns.
        raise ValueError(f"it lacks {len(missing)} weights, such as {missing[0]}")
    return model


def write_converted(source: Path, folder: Path, name: str, quantization: str, prefix: str | None) -> None:
    """`folder` must be empty. The prefix, if none is given, is the one that the model's config has for Akkadian."""
    with blaming(name):
        tokenizer, model, config = load_tokenizer(source, name), load_model(source), _config(source)
    facts = write_loaded(model, tokenizer, folder, name, quantization)
    tasks = config.get("task_specific_params") or {}
    stated = [task.get("prefix") for task in tasks.values() if "akkadian" in str(task.get("prefix")).lower()]
    prefix = next((each for each in (prefix, config.get("prefix"), *stated) if each is not None), "")
    licence = "That of the model that it was converted from."
    write_card(folder, facts | {"prefix": prefix, "converted_from": name, "licence": licence})


def write_loaded(model: Any, tokenizer: Any, folder: Path, name: str, quantization: str) -> dict[str, Any]:
    """Write the weights and the tokenizer, and return what the card must say of them. The model is changed."""
    with blaming(name), torch.no_grad():
        config = model.config
        if config.model_type in _NORMS:
            config.normalize_before, config.normalize_embedding = _NORMS[config.model_type]
        pieces = {index: piece for piece, index in tokenizer.get_vocab().items()}
        vocabulary = [pieces.get(index, f"<unused_{index}>") for index in range(config.vocab_size)]
        loader = _LOADERS[config.model_type]()
        loader.get_vocabulary = lambda *_: vocabulary
        spec = loader(model, tokenizer)
        start = getattr(config, "decoder_start_token_id", None)
        spec.config.decoder_start_token = tokenizer.pad_token if start is None else vocabulary[start]
        spec.validate()
        spec.optimize(quantization)
    spec.save(str(folder))
    positions = {"positions": config.max_position_embeddings} if hasattr(config, "max_position_embeddings") else {}
    return {"quantization": quantization, **positions, **_write_tokenizer(tokenizer, folder)}


def added_tokens(tokenizer: Any) -> list[str]:
    """Those that someone has given a ByT5."""
    specials = {tokenizer.pad_token, tokenizer.eos_token, tokenizer.unk_token}
    return sorted(each for each in tokenizer.get_added_vocab() if each not in specials and "<extra_id_" not in each)


def _config(source: Path) -> dict[str, Any]:
    return dict(json.loads((source / "config.json").read_bytes()))


def _write_tokenizer(tokenizer: Any, folder: Path) -> dict[str, Any]:
    if isinstance(tokenizer, transformers.MarianTokenizer):
        shutil.copyfile(tokenizer.spm_files[0], folder / "source.spm")
        return {"tokenizer": "marian"}
    if isinstance(tokenizer, transformers.ByT5Tokenizer):
        return {"tokenizer": "bytes", "added_tokens": added_tokens(tokenizer)}
    (folder / "tokenizer.json").write_text(tokenizer.backend_tokenizer.to_str(), encoding="utf-8")
    return {"tokenizer": "t5"}
