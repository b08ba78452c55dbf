"""From texts to checked drafts: segmenting, decoding and checks."""
