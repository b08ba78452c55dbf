import pytest
from hypothesis import given
from hypothesis import strategies as st

from karum.notation import normalize_source
from karum.notation.typesetting import Typesetter
from karum.notation.words import source_words

MARKS = {"syllable": "/{}/", "determinative": "^{}^", "flag": "^{}^", "index": "_{}_", "apparatus": "({})"}


def lines_of(text):
    return Typesetter().lines(text, source_words(normalize_source(text)))


def shown(text):
    def token(pieces):
        return "".join(MARKS.get(style, "{}").format(part) for part, style in pieces)

    return [(line.number, " ".join(token(each.pieces) for each in line.tokens)) for line in lines_of(text)]


@pytest.mark.parametrize(
    ("text", "lines"),
    [
        ("ᵈUTU-ba-ni il₅-qé", [("", "^d^UTU-/ba/-/ni/ /il/_5_-/qé/")]),
        ("a-lim{ki} [2 ½] G[ÍN] <gap>", [("", "/a/-/lim/^ki^ [2 ½] G[ÍN] […]")]),
        ("@obverse\n1'. 1(u) _ku3-babbar_ s,a#-ru?", [("", "(obverse)"), ("1'.", "1(u) KU_3_.BABBAR ⸢/ṣa/⸣-/ru/^?^")]),
        ("1 a-na x\n2 5 ma-na", [("1", "/a/-/na/ x"), ("2", "5 /ma/-/na/")]),
        ("5 ma-na", [("", "5 /ma/-/na/")]),
    ],
)
def test_a_text_is_set_as_in_print(text, lines):
    assert shown(text) == lines


def test_each_token_knows_its_words():
    tokens = [token.words for line in lines_of("1. 2 ½ ma-na\n2. (erasure) AN.NA") for token in line.tokens]
    assert tokens == [[0], [1], [], [2]]


@given(st.lists(st.sampled_from([*"[]⸢⸣<>?#_(){}-. \n15@$ᵈ₅", "ma", "KÙ", "sz", "<gap>"])).map("".join))
def test_no_sign_is_lost(text):
    printed = "".join(part for line in lines_of(text) for token in line.tokens for part, _ in token.pieces)
    numbers = "".join(line.number for line in lines_of(text))
    assert (printed + numbers).lower().count("ma") == text.count("ma")
