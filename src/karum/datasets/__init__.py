"""Datasets: what is selected from a corpus, how it is stored, and how examples are drawn from it."""
