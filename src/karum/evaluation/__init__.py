"""Score translations against references."""
