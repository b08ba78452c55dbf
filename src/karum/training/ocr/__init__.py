"""Training the line recogniser on lines that are set and worn as it goes."""
