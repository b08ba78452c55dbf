"""Learn one subword vocabulary for both languages."""

import io
import re
from collections.abc import Iterable

import sentencepiece

from karum.notation import GAP
from karum.notation.numbers import GLYPHS

PAD, UNKNOWN, START, END = range(4)
# Any number and any name can be written, whatever the corpus happens to hold.
_ALPHABET = "0123456789" + GLYPHS + "abcdefghijklmnopqrstuvwxyzšṣṭàáèéìíùúāēīū"
# Kept out of longer pieces, so that a name is the same pieces wherever it is in the sentence.
_WORD_ENDING = re.compile(r"\.(?![^\W\d])|'s\b")
_WHOLE_PIECES = [GAP, "'s", *',:;"()?!', *(f"▁{opening}" for opening in [GAP, *'123456789("'])]


def learn_tokenizer(texts: Iterable[str], size: int) -> bytes:
    texts = [*(_WORD_ENDING.sub(r" \g<0>", text) for text in texts), " ".join(_ALPHABET + _ALPHABET.upper())]
    model = io.BytesIO()
    sentencepiece.SentencePieceTrainer.train(
        sentence_iterator=iter(texts),
        model_writer=model,
        model_type="bpe",
        vocab_size=max(size, len(set("".join(texts))) + len(_WHOLE_PIECES) + 10),
        hard_vocab_limit=False,
        character_coverage=1.0,
        normalization_rule_name="identity",  # NFKC would break ½.
        split_by_unicode_script=False,  # So that `a-na` can be one piece.
        split_digits=True,
        user_defined_symbols=_WHOLE_PIECES,
        max_sentence_length=1 << 20,
        pad_id=PAD,
        unk_id=UNKNOWN,
        bos_id=START,
        eos_id=END,
        num_threads=1,
        minloglevel=2,
    )
    return model.getvalue()
