"""What is added to a corpus: word data, English versions and pseudo-labels."""
