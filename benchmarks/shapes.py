"""Models of ByT5's shapes. Their weights are random, so they say nothing of quality and never stop of themselves."""

from pathlib import Path

import torch
import transformers

SHAPES = {
    "small": {"d_model": 1472, "d_ff": 3584, "num_layers": 12, "num_decoder_layers": 4, "num_heads": 6},
    "base": {"d_model": 1536, "d_ff": 3968, "num_layers": 18, "num_decoder_layers": 6, "num_heads": 12},
}


def random_byt5(shape: str, folder: Path, seed: int = 0) -> Path:
    torch.manual_seed(seed)
    settings = {"vocab_size": 384, "feed_forward_proj": "gated-gelu", "decoder_start_token_id": 0}
    model = transformers.T5ForConditionalGeneration(
        transformers.T5Config(**SHAPES[shape], **settings, tie_word_embeddings=False)
    )
    # An output layer of its own, as ByT5 has. Only letters can win, so that every output has the length asked for.
    weights = torch.zeros_like(model.lm_head.weight)
    letters = [3 + byte for byte in b"abcdefghijklmnopqrstuvwxyz "]
    weights[letters] = torch.randn(len(letters), weights.shape[1]) / 10
    model.lm_head.weight = torch.nn.Parameter(weights)
    model.save_pretrained(folder)
    transformers.ByT5Tokenizer().save_pretrained(folder)
    return folder
