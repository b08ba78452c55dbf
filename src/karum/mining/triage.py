"""Tell whether a page's text can be trusted, and say why."""

import re
from collections.abc import Sequence

from karum.mining.pages import Kind

_LETTER = r"[^\W\d_]"
_ODD = "[$%°¿¡£™¢¥¤§¶©®±¬~†‡‰ƒ∂∑√≈◊\x7f-\x9f\ue000-\uf8ff\ufffd]"
_GARBLED = re.compile(
    rf"{_ODD}(?:(?<={_LETTER}.)(?={_LETTER}|-{_LETTER}|{_ODD})|(?=[a-zà-ú]))|\ufffd"
    rf"|[\"@](?<={_LETTER}.)\"?(?={_LETTER}+\b(?![.@]\w))"
)
_SIGN = rf"\[?{_LETTER}{{1,3}}[0-9]*\]?"
_SYLLABLES = re.compile(rf"(?:{_SIGN}-){{2,}}{_SIGN}")
_STRANGE_LETTER = re.compile("[ßøØæÆåÅñÑçÇóÓòÒõÕþÞðÐÿ]")
_NO_AKKADIAN = re.compile("[cx][aeiu]|[aeiu][cx]")
_LONG_WORD = re.compile(r"[A-Za-z]{4,}")
_VOWEL = re.compile("[aeiouy]", re.IGNORECASE)
_SCAN, _PICTURE = 0.8, 0.3  # Of the page's area.


def is_odd(character: str) -> bool:
    """Whether a faulty font is likelier to have given it than an editor."""
    return re.fullmatch(f'{_ODD}|{_STRANGE_LETTER.pattern}|["@#&]', character) is not None


def has_stray_glyphs(words: Sequence[str]) -> bool:
    """A page of a broken book may have just one or two of the letters that its font gets wrong."""
    hyphenated = [word for word in words if "-" in word]
    return bool(garbled_words(hyphenated)) or any(map(_SYLLABLES.fullmatch, filter(_NO_AKKADIAN.search, hyphenated)))


def garbled_words(words: Sequence[str]) -> list[str]:
    """Those with a symbol in place of a letter, or with syllables in letters that Akkadian lacks."""
    return [
        word
        for word in words
        if (_GARBLED.search(word) and "/" not in word) or (_STRANGE_LETTER.search(word) and _SYLLABLES.fullmatch(word))
    ]


def triage_text(words: Sequence[str]) -> tuple[Kind, str]:
    garbled = garbled_words(words)
    if len(garbled) >= max(3, 0.015 * len(words)):
        return Kind.BROKEN, f"{len(garbled)} of {len(words)} words are garbled, such as {' '.join(garbled[:3])[:60]}"
    long = list(filter(_LONG_WORD.fullmatch, words))
    unspeakable = [word for word in long if not _VOWEL.search(word)]
    if len(unspeakable) > max(5, 0.25 * len(long)):
        return (
            Kind.BROKEN,
            f"{len(unspeakable)} of {len(long)} longer words have no vowel, such as {unspeakable[0][:30]}",
        )
    return Kind.TEXT, f"{len(words)} words, {len(garbled)} garbled"


def triage_picture(
    glyphs: int, inner: int, hidden: int, image_share: float, covers_text: bool, paths: int
) -> tuple[Kind, str] | None:
    """Nothing if the page is to be judged by its text. `inner` counts the glyphs away from its head and foot."""
    picture = f"images cover {image_share:.0%} of it"
    if hidden > glyphs:
        return Kind.IMAGE, f"{picture}, over an invisible OCR layer of {hidden:,} characters"
    if image_share > _SCAN and covers_text:
        return Kind.IMAGE, f"{picture}, over an OCR layer of {glyphs:,} characters"
    # A library's stamp on a scan is not the page's text.
    if (image_share > _SCAN and inner < 200) or (image_share > _PICTURE and glyphs < 20):
        return Kind.IMAGE, f"{picture}, and it has {glyphs} characters of text"
    if glyphs:
        return None
    return (Kind.IMAGE, f"it has no text, but {paths:,} drawn shapes") if paths > 50 else (Kind.BLANK, "it has no text")
