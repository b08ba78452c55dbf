"""Cut tablets into sentence pairs: word alignment, sentence boundaries and anchors."""
