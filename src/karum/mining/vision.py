"""Have a vision model, such as GLM-OCR, read a page. Its reading must be like karum's own."""

import re
from collections.abc import Sequence
from functools import partial

from rapidfuzz.fuzz import token_sort_ratio

from karum.llm.questions import BadReply, Question
from karum.mining.extraction import Images
from karum.mining.fonts import FontProfile
from karum.mining.pages import Line
from karum.mining.printed import key_of
from karum.mining.publications import text_page

_ALIKE = 60  # Percent.
_ROW_END = re.compile(r"</tr>|<br ?/?>", re.IGNORECASE)
_TABLE_TAG = re.compile(r"</?(?:table|thead|tbody|tr|td|th)\b[^<>]*>", re.IGNORECASE)


def reading_question(number: int, own: Sequence[Line], image: Images) -> Question[list[Line]]:
    """The prompt is sent with the image and nothing else, as models for OCR expect."""
    return Question("read", {}, None, partial(_checked, number, own), sum(len(line.text) for line in own), image)


def _checked(number: int, own: Sequence[Line], text: str) -> list[Line]:
    lines = text_page(number, _TABLE_TAG.sub("\t", _ROW_END.sub("\n", text)), FontProfile()).lines
    ours, theirs = (" ".join(key_of(word.text) for line in side for word in line.words) for side in (own, lines))
    if token_sort_ratio(ours, theirs) < _ALIKE:
        raise BadReply("not on the page: give the page's whole text, and nothing else")
    return lines
