"""What karum refuses to take as one tablet."""

import re

MAX_WORDS = 10_000
MAX_CHARACTERS = 200_000
_UNDECODED = re.compile("[\ud800-\udfff]")


def refusal(text: str) -> str:
    """Why the text is refused, or nothing if it is not."""
    if len(text) > MAX_CHARACTERS:
        return f"the text has {len(text):,} characters; the limit for one tablet is {MAX_CHARACTERS:,}"
    if len(text) > MAX_WORDS and (words := len(text.split())) > MAX_WORDS:
        return f"the text has {words:,} words; the limit for one tablet is {MAX_WORDS:,}"
    return "the text is not valid Unicode" if _UNDECODED.search(text) else ""
