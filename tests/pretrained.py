"""Tiny Hugging Face models, trained here on invented pairs."""

import io
import json
import string

import sentencepiece
import tokenizers
import torch
import transformers

PREFIX = "translate Akkadian to English: "
PAIRS = {
    "KIŠIB pu-šu-ke-en6": "Seal of Pūšu-kēn.",
    "⅓ GÍN a-dí-in": "I gave ⅓ shekel.",
    "ṭup-pì šé-bi4-lam": "Send Ṭāb's tablet.",
    "2 ma-na AN.NA": "2 minas of tin.",
}
ONE_LAYER = {
    f"{side}_{key}": value
    for side in ("encoder", "decoder")
    for key, value in (("layers", 1), ("attention_heads", 4), ("ffn_dim", 128))
}


def trained(model, tokenizer, folder, prefix="", steps=250):
    inputs = tokenizer([prefix + source for source in PAIRS], padding=True, return_tensors="pt")
    labels = tokenizer(text_target=list(PAIRS.values()), padding=True, return_tensors="pt").input_ids
    optimizer = torch.optim.AdamW(model.parameters(), 3e-3)
    for step in range(steps):
        optimizer.param_groups[0]["lr"] = 3e-3 * min(1, 2 * (1 - step / steps))
        model(**inputs, labels=labels.masked_fill(labels == tokenizer.pad_token_id, -100)).loss.backward()
        optimizer.step()
        optimizer.zero_grad()
    model.save_pretrained(folder)
    tokenizer.save_pretrained(folder)
    return folder


def tiny_byt5(folder, seed=0, steps=250, family="T5", added=()):
    """Like the real one, it has gated layers and an output layer of its own."""
    torch.manual_seed(seed)
    shape = {"d_model": 64, "d_kv": 16, "d_ff": 128, "num_layers": 1, "num_heads": 4, "dropout_rate": 0.0}
    config = getattr(transformers, f"{family}Config")(
        vocab_size=384 + len(added),
        feed_forward_proj="gated-gelu",
        tie_word_embeddings=False,
        decoder_start_token_id=0,
        **shape,
    )
    config.tokenizer_class = "ByT5Tokenizer"
    model = getattr(transformers, f"{family}ForConditionalGeneration")(config)
    model.lm_head.weight = torch.nn.Parameter(torch.randn(config.vocab_size, 64) / 10)
    tokenizer = transformers.ByT5Tokenizer()
    tokenizer.add_tokens(list(added))
    return trained(model, tokenizer, folder, PREFIX, steps)


def tiny_marian(folder):
    torch.manual_seed(0)
    folder.mkdir()
    pieces = io.BytesIO()
    options = {
        "vocab_size": 70,
        "hard_vocab_limit": False,
        "character_coverage": 1.0,
        "normalization_rule_name": "identity",
    }
    sentencepiece.SentencePieceTrainer.train(
        sentence_iterator=iter([*PAIRS, *PAIRS.values()]), model_writer=pieces, minloglevel=2, **options
    )
    (folder / "pieces").write_bytes(pieces.getvalue())
    known = sentencepiece.SentencePieceProcessor(model_proto=pieces.getvalue())
    vocabulary = ["</s>", "<unk>", *map(known.id_to_piece, range(3, len(known))), "<pad>"]
    (folder / "words").write_text(json.dumps({piece: index for index, piece in enumerate(vocabulary)}))
    tokenizer = transformers.MarianTokenizer(*(str(folder / name) for name in ("pieces", "pieces", "words")))
    last = len(vocabulary) - 1
    ids = {"pad_token_id": last, "decoder_start_token_id": last, "eos_token_id": 0, "forced_eos_token_id": None}
    config = transformers.MarianConfig(
        vocab_size=last + 1, d_model=64, dropout=0.0, scale_embedding=True, **ONE_LAYER, **ids
    )
    return trained(transformers.MarianMTModel(config), tokenizer, folder)


def generated(folder, sources):
    """What transformers itself makes of them, greedily."""
    model, tokenizer = (
        transformers.AutoModelForSeq2SeqLM.from_pretrained(folder),
        transformers.AutoTokenizer.from_pretrained(folder),
    )
    ids = model.generate(**tokenizer(sources, padding=True, return_tensors="pt"), max_new_tokens=60, num_beams=1)
    return tokenizer.batch_decode(ids, skip_special_tokens=True)


def random_bart(folder, family, **keys):
    """BART or one of its kin, with a BPE vocabulary of ASCII letters alone."""
    torch.manual_seed(0)
    pieces = tokenizers.SentencePieceBPETokenizer()
    specials = {"bos_token": "<s>", "pad_token": "<pad>", "eos_token": "</s>", "unk_token": "<unk>"}
    pieces.train_from_iterator([string.ascii_letters], special_tokens=[*specials.values()], show_progress=False)
    pieces.post_processor = tokenizers.processors.TemplateProcessing("$A </s>", special_tokens=[("</s>", 2)])
    tokenizer = transformers.PreTrainedTokenizerFast(tokenizer_object=pieces._tokenizer, **specials)
    ids = {"pad_token_id": 1, "eos_token_id": 2, "decoder_start_token_id": 2}
    config = getattr(transformers, f"{family}Config")(
        vocab_size=len(tokenizer), d_model=32, init_std=0.2, **ONE_LAYER, **ids, **keys
    )
    transformers.AutoModelForSeq2SeqLM.from_config(config).save_pretrained(folder)
    tokenizer.save_pretrained(folder)
    return folder
