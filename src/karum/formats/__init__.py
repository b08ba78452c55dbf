"""Readers and writers: plain text, ATF, tables, parallel lines and the Kaggle files."""
