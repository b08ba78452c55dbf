"""Learn one subword vocabulary for both languages, and split texts by it in varying ways."""

import io
import re
from collections.abc import Iterable, Sequence
from random import Random
from string import digits

from sentencepiece import SentencePieceProcessor, SentencePieceTrainer

from karum.notation import GAP
from karum.notation.numbers import GLYPHS

PAD, UNKNOWN, START, END = range(4)
# Any number and any name can be written, whatever the corpus happens to hold.
ALPHABET = "0123456789" + GLYPHS + "abcdefghijklmnopqrstuvwxyzšṣṭàáèéìíùúāēīū"
# Kept out of longer pieces, so that a name is the same pieces wherever it is in the sentence.
_WORD_ENDING = re.compile(r"\.(?![^\W\d])|'s\b")
_WHOLE_PIECES = [GAP, "'s", *',:;"()?!', *(f"▁{opening}" for opening in [GAP, *'123456789("'])]


def learn_tokenizer(texts: Iterable[str], size: int) -> bytes:
    texts = [*(_WORD_ENDING.sub(r" \g<0>", text) for text in texts), " ".join(ALPHABET + ALPHABET.upper())]
    model = io.BytesIO()
    SentencePieceTrainer.train(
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


class SubwordDropout:
    """Now and then a piece is undone. SentencePiece's own sampling can't be seeded per call."""

    def __init__(self, tokenizer: SentencePieceProcessor, rate: float) -> None:
        self._tokenizer, self._rate, self._halves = tokenizer, rate, _halves(tokenizer)

    def encode(self, texts: Sequence[str], random: Random) -> list[list[int]]:
        def pieces(piece: int) -> list[int]:
            if piece in self._halves and random.random() < self._rate:
                return [part for half in self._halves[piece] for part in pieces(half)]
            return [piece]

        return [[part for piece in ids for part in pieces(piece)] for ids in self._tokenizer.encode(list(texts))]


def _halves(tokenizer: SentencePieceProcessor) -> dict[int, tuple[int, int]]:
    """The two commonest pieces that make up each longer piece. Gaps and numbers always keep their one spelling."""
    ids = {tokenizer.id_to_piece(index): index for index in range(END + 1, len(tokenizer))}
    halves = {}
    for piece, index in ids.items():
        splits = [
            (ids[piece[:cut]], ids[piece[cut:]])
            for cut in range(1, len(piece))
            if piece[:cut] in ids and piece[cut:] in ids
        ]
        if splits and not piece.endswith((GAP, "'s", *digits)):
            halves[index] = min(splits, key=sum)
    return halves
