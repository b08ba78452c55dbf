import pytest
from hypothesis import given
from hypothesis import strategies as st

from karum.notation import normalize_source
from karum.notation.typesetting import Typesetter
from karum.notation.words import source_words, written_spans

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
        ("1 1 GÍN\n2 2 GÍN", [("1", "1 GÍN"), ("2", "2 GÍN")]),
        ("Rev. 3) a\n(4) a", [("3)", "(Rev.) /a/"), ("(4)", "/a/")]),
        ("1. ($ blank space $) 2(disz)# {d#}UTU", [("1.", "((blank space)) ⸢2(diš)⸣ ^⸢d⸣^UTU")]),
        ("⌈5⌉ ma-na", [("", "⸢5⸣ /ma/-/na/")]),
    ],
)
def test_a_text_is_set_as_in_print(text, lines):
    assert shown(text) == lines


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("1. 2 ½ ma-na\n2. (erasure) AN.NA", [[0], [1], [], [2]]),
        ("1. a-na ku-li-\n2. a um-ma e-lá-\n3. ma", [[0], [1], [1], [2], [3], [3]]),
        ("[x x] [1(u)] 2(disz)# _ma-na_", [[0], [1], [2]]),
    ],
)
def test_each_token_knows_its_words(text, words):
    assert [token.words for line in lines_of(text) for token in line.tokens] == words


@pytest.mark.parametrize(
    ("text", "cut", "second"),
    [
        ("1. a-na ku-li-\n2. a um-ma", 1, "ku-li-\n2. a um-ma"),
        ("1 a-na ku-li-a\n2 um-ma e-lá-ma", 2, "2 um-ma e-lá-ma"),
        ("1. a-na\nRev. 2. um-ma", 1, "Rev. 2. um-ma"),
        ("a-na [x x x] um-ma", 1, "[x x x] um-ma"),
        ("a-na\n5 ma-na", 2, "ma-na"),
    ],
)
def test_a_cut_parts_no_word_and_no_line_from_its_number(text, cut, second):
    words = source_words(normalize_source(text))
    assert written_spans(text, words, [0, cut, len(words)])[1] == second


@given(st.lists(st.sampled_from([*"[]⸢⸣<>?#_(){}-. \n15@$ᵈ₅", "ma", "KÙ", "sz", "<gap>"])).map("".join))
def test_no_sign_is_lost(text):
    printed = "".join(part for line in lines_of(text) for token in line.tokens for part, _ in token.pieces)
    numbers = "".join(line.number for line in lines_of(text))
    assert (printed + numbers).lower().count("ma") == text.count("ma")
