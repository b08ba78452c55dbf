"""The audit of a corpus, and its report."""
