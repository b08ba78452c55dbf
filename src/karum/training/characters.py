"""Make a pretrained subword vocabulary able to write transliteration, which most would turn into <unk>."""

import json
import unicodedata
from collections.abc import Sequence
from typing import Any

import torch
import transformers
from sentencepiece import SentencePieceProcessor
from tokenizers import Tokenizer, decoders, models, pre_tokenizers, processors

from karum.errors import InputError
from karum.notation import GAP
from karum.training.tokenizer import ALPHABET

_RARE = -15.0  # The log probability of a new piece.


def with_all_characters(tokenizer: Any, texts: Sequence[str]) -> tuple[Any, dict[int, int]]:
    """A tokenizer that gives each text back, and for each new id the old one of the most similar letter."""
    if isinstance(tokenizer, transformers.ByT5Tokenizer):
        return tokenizer, {}
    original = (
        _of_marian(tokenizer) if isinstance(tokenizer, transformers.MarianTokenizer) else tokenizer.backend_tokenizer
    )
    state = json.loads(original.to_str()) | {"truncation": None, "padding": None}
    texts = [*texts, " ".join(ALPHABET + ALPHABET.upper()), f"{{d}} {GAP}"]
    pieces, origins = Tokenizer.from_str(json.dumps(state)), {}
    if _first_changed(pieces, texts):
        state["normalizer"] = None  # NFKC would break ⅓, and karum has normalised the text already.
        pieces, unknown = Tokenizer.from_str(json.dumps(state)), tokenizer.unk_token_id
        for character in sorted(set("".join(texts))):
            if unknown in pieces.encode(character, add_special_tokens=False).ids:
                plain = pieces.token_to_id(unicodedata.normalize("NFKD", character)[0])
                origins[_add_piece(state, character)] = unknown if plain is None else plain
        pieces = Tokenizer.from_str(json.dumps(state))
    if text := _first_changed(pieces, texts):
        raise InputError(f"this model's tokenizer can't be made to write '{text[:80]}'")
    roles = {role: getattr(tokenizer, role) for role in ("bos_token", "eos_token", "unk_token", "pad_token")}
    return transformers.PreTrainedTokenizerFast(tokenizer_object=pieces, **roles), origins


@torch.no_grad()
def add_embeddings(model: Any, origins: dict[int, int]) -> None:
    """A new letter starts near the letter that it is made of."""
    if not origins:
        return
    tables = model.get_input_embeddings().weight, model.get_output_embeddings().weight
    if max(origins) >= len(tables[0]):
        own_output = None if tables[0] is tables[1] else tables[1].clone()
        model.resize_token_embeddings(max(origins) + 1, mean_resizing=False)
        if own_output is not None:  # Resizing ties the output layer of an mT5 to its input.
            output = model.get_input_embeddings().weight.clone()
            output[: len(own_output)] = own_output
            model.get_output_embeddings().weight = torch.nn.Parameter(output)
    random = torch.Generator().manual_seed(0)
    for table in dict.fromkeys([model.get_input_embeddings().weight, model.get_output_embeddings().weight]):
        near = table[list(origins.values())]
        noise = torch.randn(near.shape, generator=random) * near.std(1, keepdim=True)
        table[list(origins)] = (near + noise) / 2**0.5


def _first_changed(pieces: Any, texts: Sequence[str]) -> str | None:
    returned = pieces.decode_batch([each.ids for each in pieces.encode_batch(texts)])
    return next((text for text, back in zip(texts, returned, strict=True) if text.split() != back.split()), None)


def _add_piece(state: dict[str, Any], piece: str) -> int:
    """Added tokens are numbered after the vocabulary, so they are first made part of it, to keep their ids."""
    vocabulary = state["model"]["vocab"]
    later = sorted((each["id"], each["content"]) for each in state["added_tokens"] if each["id"] >= len(vocabulary))
    for content in [*(content for _, content in later), piece]:
        if isinstance(vocabulary, list):
            vocabulary.append([content, _RARE])
        else:
            vocabulary[content] = len(vocabulary)
    return len(vocabulary) - 1


def _of_marian(tokenizer: Any) -> Any:
    """Marian's two SentencePiece models as one tokenizer, which can take new pieces."""
    scores: dict[str, float] = {}
    for path in tokenizer.spm_files:
        model = SentencePieceProcessor(model_file=str(path))
        scores |= {model.id_to_piece(index): model.get_score(index) for index in range(len(model))}
    vocabulary = sorted(tokenizer.get_vocab(), key=tokenizer.get_vocab().get)
    pieces = Tokenizer(models.Unigram([(each, scores.get(each, _RARE)) for each in vocabulary], tokenizer.unk_token_id))
    pieces.pre_tokenizer, pieces.decoder = pre_tokenizers.Metaspace(), decoders.Metaspace()
    end = tokenizer.eos_token
    pieces.post_processor = processors.TemplateProcessing(f"$A {end}", special_tokens=[(end, tokenizer.eos_token_id)])
    pieces.add_special_tokens([end, tokenizer.unk_token, tokenizer.pad_token, *tokenizer.supported_language_codes])
    return pieces
