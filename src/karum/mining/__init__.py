"""Find tablets in the pages of publications."""
