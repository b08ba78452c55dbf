"""The words that plainly deny, in normalised text."""

import re

SOURCE_NEGATION = re.compile(r"(?<!\S)(?<!DUMU )(?<!IGI )(?:l[aá](?:-a)?|(?:[uúù]-)?ul|[uúù]-l[aá](?:-a)?)(?!\S)")
ENGLISH_NEGATION = re.compile(r"\b(?:not|no|never|nor|neither|none|nothing|nobody|cannot)\b|\b\w+n't\b", re.IGNORECASE)
