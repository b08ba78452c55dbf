"""Readers and writers: plain text, tables and the Kaggle files."""
