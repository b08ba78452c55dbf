"""From text to a model's pieces and back."""

import re
from collections.abc import Mapping, Sequence
from functools import lru_cache
from importlib.util import find_spec
from itertools import chain
from pathlib import Path
from typing import Any, Protocol

from sentencepiece import SentencePieceProcessor

from karum.errors import InputError
from karum.translation.card import TOKENIZER

END = "</s>"
_SPECIAL = (END, "<pad>", "<unk>")


class Tokenizer(Protocol):
    def encode(self, sources: Sequence[str]) -> list[list[str]]: ...
    def decode(self, pieces: Sequence[str]) -> str: ...


class OwnTokenizer:
    """Of the models that karum trains from scratch."""

    def __init__(self, folder: Path) -> None:
        self._pieces = SentencePieceProcessor(model_proto=(folder / TOKENIZER).read_bytes())
        self.can_read = lru_cache(maxsize=1 << 16)(self._can_read)

    def _can_read(self, word: str) -> bool:
        return self._pieces.unk_id() not in self._pieces.encode(word)

    def encode(self, sources: Sequence[str]) -> list[list[str]]:
        return list(self._pieces.encode(list(sources), out_type=str, num_threads=1))

    def decode(self, pieces: Sequence[str]) -> str:
        return str(self._pieces.decode_pieces(pieces))


class ByteTokenizer:
    """ByT5's pieces are the bytes of UTF-8, each named by the character of its number, and any that were `added`."""

    def __init__(self, added: Sequence[str] = ()) -> None:
        self._added = set(added)
        self._splitter = re.compile(f"({'|'.join(map(re.escape, sorted(added, key=len, reverse=True))) or '(?!)'})")

    def encode(self, sources: Sequence[str]) -> list[list[str]]:
        def pieces(part: str) -> Sequence[str]:
            return [part] if part in self._added else part.encode().decode("latin-1")

        return [[*chain(*map(pieces, self._splitter.split(source))), END] for source in sources]

    def decode(self, pieces: Sequence[str]) -> str:
        """A model may stop in the middle of a letter."""
        parts = (
            piece.encode("utf-8" if piece in self._added else "latin-1")
            for piece in pieces
            if piece in self._added or len(piece) == 1
        )
        return b"".join(parts).decode(errors="ignore")


class MarianTokenizer:
    def __init__(self, folder: Path) -> None:
        self._source = SentencePieceProcessor(model_proto=(folder / "source.spm").read_bytes())

    def encode(self, sources: Sequence[str]) -> list[list[str]]:
        """A model of several languages is told which to write by a first piece such as `>>eng<<`."""
        parts = (source.partition("<<") if source.startswith(">>") else ("", "", source) for source in sources)
        return [
            [*filter(None, [code + close]), *self._source.encode(text, out_type=str), END]
            for code, close, text in parts
        ]

    def decode(self, pieces: Sequence[str]) -> str:
        return "".join(piece for piece in pieces if piece not in _SPECIAL).replace("▁", " ")


class T5Tokenizer:
    def __init__(self, folder: Path) -> None:
        from tokenizers import Tokenizer

        self._pieces = Tokenizer.from_file(str(folder / "tokenizer.json"))
        self._pieces.no_truncation()
        self._pieces.no_padding()

    def encode(self, sources: Sequence[str]) -> list[list[str]]:
        return [[str(self._pieces.id_to_token(id)) for id in self._pieces.encode(source).ids] for source in sources]

    def decode(self, pieces: Sequence[str]) -> str:
        return str(self._pieces.decode([id for id in map(self._pieces.token_to_id, pieces) if id is not None]))


def load_tokenizer(folder: Path, card: Mapping[str, Any]) -> Tokenizer:
    match card.get("tokenizer"):
        case "bytes":
            return ByteTokenizer(card.get("added_tokens", ()))
        case "marian":
            return MarianTokenizer(folder)
        case "t5":
            if not find_spec("tokenizers"):
                raise InputError(f"the model {folder} needs one more package: run pip install tokenizers")
            return T5Tokenizer(folder)
    return OwnTokenizer(folder)
