"""Between attentions the tokens of a batch lie end to end, so that no arithmetic is spent on padding."""

from torch import Tensor


class Layout:
    """Where each real token of a padded batch stands."""

    def __init__(self, real: Tensor) -> None:
        self.real = real  # [batch, length]
        self.places = real.flatten().nonzero().squeeze(1)  # [tokens]
        self.positions = self.places % real.shape[1]
        # Padding repeats a real token, which the attention masks hide.
        self._tokens = real.flatten().cumsum(0) - 1

    def split_heads(self, packed: Tensor, parts: int, heads: int) -> tuple[Tensor, ...]:
        """[tokens, parts × width] to `parts` tensors of [batch, heads, length, width / heads]."""
        padded = packed.index_select(0, self._tokens).view(*self.real.shape, parts, heads, -1)
        return tuple(part.transpose(1, 2) for part in padded.unbind(2))

    def join_heads(self, padded: Tensor) -> Tensor:
        return padded.transpose(1, 2).reshape(self.real.numel(), -1).index_select(0, self.places)
