"""The corpus: its SQLite store, what goes into it and what comes out."""
