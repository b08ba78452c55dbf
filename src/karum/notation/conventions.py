"""Where editors differ in the names of signs and the division of words, choose OARE's way, as in training."""

import re

_CAPITAL = "A-ZŠṢṬÀ-Ú"
# These never spell a syllable in Old Assyrian, so they are logograms even where CDLI sets them in lower case.
_LOWER_CASE_LOGOGRAM = re.compile(
    r"\b(?:puzur4?|púzur|dingir|du10|sag10|sig5|sipa|lugal|illat|silim|šeš|(?:an-)?dùl)\b"
    r"|(?<=-)utu\b|\butu(?=-)|(?<=\{d\})(?:utu|iškur|im|en(?=[-.](?:líl|LÍL|zu))(?:[-.](?:líl|zu))?|mar[-.]tu|nin[-.]šubur)\b"
    r"|^mar-tu(?=-ba-ni)|(?<=i-dí-)mar-tu|(?:(?<=a-šur-)|(?<=a-šùr-)|(?<=dingir-šu-)|(?<=iškur-))gal\b|^gal(?=-a-š[uù]r)|(?<=[0-9]-)kam\b"
)
_BETWEEN_LOGOGRAMS = re.compile(f"([{_CAPITAL}][0-9]*)-(?=[{_CAPITAL}]{{2}}|É\\b)")
_SIGN_NAMES = {
    "KÙ.B": "KÙ.BABBAR",
    "KÙ.SIG17": "KÙ.GI",
    "GUŠKIN": "KÙ.GI",
    "KÌŠIB": "KIŠIB",
    "URUDA": "URUDU",
    "ITI": "ITU",
    "SAG10": "SIG5",
    "SAGA": "SIG5",
    "ŠUNIGIN": "ŠU.NÍGIN",
    "ŠU.NIGIN": "ŠU.NÍGIN",
    "SIKI": "SÍG",
    "ÁRAD": "ÌR",
    "ARAD": "ÌR",
    "GEŠ": "GIŠ",
    "MA.NA": "ma-na",
    "ME.AT": "me-at",
    "LI.IM": "li-im",
    "eš18-dar": "IŠTAR",
    "EŠ18.DAR": "IŠTAR",
    "{d}suen": "{d}EN.ZU",
    "{d}nirah": "{d}MUŠ",
    "{diš}": "{m}",
    "{1}": "{m}",
    "{D}": "{d}",
    "{M}": "{m}",
    "{KI}": "{ki}",
}
_SIGN_NAME = re.compile("|".join(re.sub(r"^(?=\w)|(?<=\w)$", r"\\b", re.escape(name)) for name in _SIGN_NAMES))
_TEXTILE = re.compile(r"\{(?:TÚG|túg)\}[-.]?")
_PHONETIC_COMPLEMENT = re.compile(
    rf"(?<=[{_CAPITAL}0-9])\{{\+?((?!ki\}})[a-zšṣṭà-ú]+[0-9]*(?:-[a-zšṣṭà-ú0-9]+)*)\}}(?!\w)"
)
# `ana` and `ina` lose their last syllable before a noun. OARE still writes them as words.
_PREPOSITION = re.compile(
    r"^([ai])-(?=(?:li-bi4?|qá-t(?:í|é|im)|qá-qá-ad|pá-nim?|ra-mì-ni|kà-ni-[iì]š|kà-ri-im|ni-kà-sí|té-er-tí|ṭup-p[ìí]"
    r"|ṣí-ib-tim|ší-mì-im|ší-a-tí|ša-am-ší|šé-(?:ep|p[ìí])|ba-áb|ha-ra-nim|ma-na-[ie]m|ma-nim|mì-nim|ša-tim"
    r"|šu-mì-(?:a|kà|šu)|ba-ri-(?:ni|šu-nu|ku-nu)|ITU|KÙ\.BABBAR|É)\b"
    r"|(?:ma-l[aá]|mì-ma|re-eš15|be-tim|be-a-lim|ší-bu-tim|li-mì-im|lu-qú-tim|ša-pár-tim|tù-(?:w?a)-ri-šu"
    r"|ha-hi-im|za-al-pá|tur4-hu-mì-it|\{d\}UTU-ši|(?<=a-)ša)$)"
)
_COUNTED_TIME = re.compile(r"\b(ITU|MU|UD|U4) ([0-9]{1,2})[-.](KAM|ŠÈ)\b")
_PLURAL = re.compile(rf"(?<=[{_CAPITAL}0-9]) (?=HI(?:\.A\b|-))")


def as_logogram(text: str) -> str:
    return text.upper().replace("-", ".")


def conventional_word(word: str) -> str:
    """It may come out as two words."""
    word = _PHONETIC_COMPLEMENT.sub(r"-\1", word)
    word = _LOWER_CASE_LOGOGRAM.sub(lambda match: as_logogram(match[0]), word)
    word = _SIGN_NAME.sub(lambda match: _SIGN_NAMES[match[0]], word)
    word = _BETWEEN_LOGOGRAMS.sub(r"\1.", word)
    return _PREPOSITION.sub(r"\1 ", _TEXTILE.sub(" TÚG ", word))


def join_compounds(text: str) -> str:
    """CDLI writes `ITU 1.KAM` and `TÚG HI.A` as two words each."""
    if "KAM" in text or "ŠÈ" in text:
        text = _COUNTED_TIME.sub(r"\1.\2.\3", text)
    return _PLURAL.sub(".", text) if " HI" in text else text
