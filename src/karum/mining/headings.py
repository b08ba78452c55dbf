"""Recognise a tablet's heading and take its label; and the headings of its parts."""

import re

from karum.mining.pages import Line
from karum.notation.labels import citations

_NUMBER_WORD = (
    r"(?i:no|nr|n°|nº|text|texte|tablet|metin|document|doc|brief|letter|urkunde|§)\.? ?(?i:no\.? ?|nr\.? ?)?:? ?"
)
_ORDINAL = re.compile(
    rf"(?:{_NUMBER_WORD}[0-9]{{1,4}}[a-z]?|\(?[0-9]{{1,4}}[a-z]?(?=[ .:)])|[IVXL]{{1,6}}(?=[.)]))[ .:)=–—-]*"
)
_EXCAVATION = r"(?i:kt|kültepe)[., ]{0,3}(?:[0-9]{2,4}|[a-z]) ?/ ?[kKtT][., ]{0,3}[0-9]|(?:[0-9]{2}|[a-z])/k ?[0-9]"
_SERIES = (
    "AAA|AKT|AO|ATHE|Adana|Anatolica|ArAn|BIN|BM|CCT|CTMMA|Chantre|Cole|EL|Gol|ICK|JCS|KKS|KTB|KTBl|KTH|KTK|KTP|KTS|KUG"
    "|Kayseri|LB|MAH|NBC|OAA|OIP|POAT|Prag|RA|SUP|Sadberk|TC|TCL|TMH|TPAK|TTC|VAT|VS|WAG|YBC"
)
_KNOWN = re.compile(rf"\b(?:{_EXCAVATION}|(?:{_SERIES})[., ]{{1,2}}(?:[0-9]|[IVX]+[a-e]?[., ]+[0-9])|P[0-9]{{6}}\b)")
_ANY_SERIES = re.compile(r"[A-Z][a-z]{0,3}[A-Z][A-Za-z]{0,5}[., ]{1,2}(?:[0-9]|[IVX]+[., ]+[0-9])")
_NAMED = re.compile(r"[A-Z][\w.]*(?: [A-Z][\w.]*){0,3},? [0-9]")
_TITLE = re.compile(
    r"(?<=[0-9a-zA-Z)])(?:: | [–—-] |[;,] (?=[^\W\d]{3,} [a-z]|[0-9.,]+ ?[×x])|"
    r"(?<=[0-9])\. (?=[A-Z][a-z]* [a-z]))"
)
_PARENTHESIS = re.compile(r" ?[(\[]([^()\[\]]*)[)\]]")
ENVELOPE = re.compile(r"\(?(?i:envelope|enveloppe|case|hülle|zarf|zarfı)[.:)]*")
_CONTINUED = re.compile(r"(?i:\b(?:cont\.|cont'd|continued|forts\.|fortsetzung|suite|devam))")
_RUNNING_WORD = re.compile(r"(?<![\w/])(?!tablet|envelope|case\b|and\b)[a-z]{3,}\b")
_DIVISION = re.compile(r"(?i:chapter|part|section|appendix|table|fig|plate|kapitel|teil|chapitre|bölüm|example)")
_PART = r"(?:[0-9A-D]{1,2}[.)] )?(?i:%s)(?: ?[:.]|$)"
TRANSLATION = re.compile(
    _PART % "(?:english )?translation|english|deutsch|français|türkçe(?:si)?"
    "|übersetzung|traduction|çeviri(?:si)?|tercüme(?:si)?"
)
TRANSLITERATION = re.compile(
    _PART
    % "transliteration|transcription|umschrift|transkription|translitt[ée]ration|transkripsiyon(?:u)?|transliterasyon"
    "|çeviri ?yazı(?:sı)?|text|texte|tablet|tafel"
)
COMMENTARY = re.compile(
    _PART
    % r"(?:philological |textual )?(?:comments?|commentary|notes?|remarks?)(?: on the text)?|discussion|bibliography"
    r"|kommentar|anmerkung(?:en)?|bemerkung(?:en)?|commentaires?|remarques?|açıklama(?:lar)?|yorum|notlar|değerlendirme"
)


def label_in(line: Line, stands_out: bool) -> str | None:
    """The label, if the line is a tablet's heading. One that `stands_out` may be of a less usual form."""
    text = line.text
    if len(text) > 140 or not any(map(str.isdigit, text)):
        return None
    ordinal = _ORDINAL.match(text)
    rest = text[ordinal.end() :] if ordinal and not _KNOWN.match(text) else text
    is_worded = ordinal is not None and ordinal[0][0].isalpha() and any(map(str.isdigit, ordinal[0]))
    if (
        _KNOWN.match(rest)
        or ((stands_out or is_worded) and _ANY_SERIES.match(rest))
        or (is_worded and _NAMED.match(rest))
    ):
        label = _trimmed(rest)
        # A sentence of commentary may begin with a label too, or end a line with one.
        is_sentence = len(_RUNNING_WORD.findall(label)) > 1 or (
            not (ordinal or stands_out) and _is_in_prose(text, label)
        )
        if not is_sentence:
            return label
    if (stands_out or is_worded) and (found := _KNOWN.search(rest)) and len(rest.split()) < 14:
        return _trimmed(re.split(r"[)\]]|(?<=[0-9a-z]) (?=[a-z]{3})", rest[found.start() :])[0])
    if ordinal and is_worded and (stands_out or not rest):
        return ordinal[0].rstrip(" .:)=–—-")
    return None


def unusual_label(line: Line) -> str | None:
    """Of a heading that stands out and has a number, such as `11. Akkadica 42 2-3`."""
    ordinal = _ORDINAL.match(line.text)
    label = line.text[ordinal.end() :] if ordinal else line.text
    label = _trimmed(label[1:-1] if _PARENTHESIS.fullmatch(label) else label)
    is_numbered = ordinal is not None or any(map(str.isdigit, label))
    is_name = label[:1].isupper() and len(label.split()) < 7 and len(_RUNNING_WORD.findall(label)) < 2
    return label if is_numbered and is_name and not _DIVISION.match(label) else None


def _is_in_prose(text: str, label: str) -> bool:
    goes_on = re.match(", [a-z]{2}", text.removeprefix(label)) is not None
    return (
        goes_on
        or text.count(")") > text.count("(")
        or text[-1] in ",;"
        or (text[-1] == "." and len(text) > len(label) + 1)
    )


def is_continuation(line: Line) -> bool:
    return _CONTINUED.search(line.text) is not None


def _trimmed(text: str) -> str:
    """Without a title, and with only those parentheses that name the tablet."""

    def naming(match: re.Match[str]) -> str:
        return match[0] if ENVELOPE.fullmatch(match[1]) or (_KNOWN.search(match[1]) and citations(match[1])) else ""

    return _PARENTHESIS.sub(naming, _TITLE.split(text, maxsplit=1)[0]).rstrip(" .:;,")
