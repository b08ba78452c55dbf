"""Drafts give the tablet's own figures."""

import pytest

import karum
from karum.notation.amounts import in_source_units, with_weight_mended


@pytest.mark.parametrize(
    ("source", "draft", "expected"),
    [
        ("⅓ ma-na 2 GÍN KÙ.BABBAR", "22 shekels of silver", "⅓ mina 2 shekels of silver"),
        ("2 ma-na LÁ 1 GÍN", "1 mina and 59 shekels.", "2 minas less 1 shekel."),
        ("90 ma-na AN.NA ⅔ ma-na", "1 ½ talents of tin for 40 shekels", "90 minas of tin for ⅔ mina"),
        ("20 GÍN AN.NA ⅓ ma-na", "20 shekels of tin for 20 shekels", "20 shekels of tin for ⅓ mina"),
        ("10 GÍN ú ⅓ ma-na", "10 or 20 shekels", "10 shekels or ⅓ mina"),
        ("12 LÁ ¼ GÍN", "11 ¾ shekels", None),
        ("1 ½ ma-na", "1 ½ mina", None),
        ("⅓ ma-na 2 GÍN", "23 shekels", None),
        ("20 TÚG", "⅓ mina", None),
    ],
)
def test_a_converted_weight_is_put_back(source, draft, expected):
    assert in_source_units(source, draft) == (expected or draft)


@pytest.mark.parametrize(
    ("source", "draft", "expected"),
    [
        ("⅓ ma-na LÁ 1 GÍN a-na 2 TÚG", "29 shekels for 2 textiles", "⅓ mina less 1 shekel for 2 textiles"),
        ("5 GÍN AN.NA 7 GÍN URUDU", "5 shekels of tin, 8 shekels of copper", "5 shekels of tin, 7 shekels of copper"),
        ("5 GÍN AN.NA 7 GÍN URUDU", "8 shekels of copper, 5 shekels of tin", None),  # Its place is not known.
        ("5 GÍN AN.NA 7 GÍN URUDU", "8 shekels of copper", None),
        ("2 ma-na 5 GÍN.TA", "2 minas at 5 to one", None),
        ("5 GÍN AN.NA 7 GÍN URUDU", "5 shekels of tin, 5 shekels of tin", None),
        ("ŠU.NÍGIN ma-na LÁ 2 GÍN", "In all: 58 shekels", None),
        ("5 ma-na LÁ <gap> GÍN", "4 minas 50 shekels", None),
        ("<gap> ma-na 5 GÍN", "1 mina 5 shekels", None),
        ("me-et 20 ma-na URUDU", "120 minas of copper", None),
        ("1200 ma-na URUDU", "1,200 minas of copper", None),
        ("1 ½ ma-na URUDU", "1 and ½ mina of copper", None),
        ("5 GÍN a-na 3 TÚG", "6 shekels for 4 textiles", None),
    ],
)
def test_a_lone_wrong_weight_is_mended(source, draft, expected):
    assert with_weight_mended(source, draft) == (expected or draft)


def test_the_bundled_model_keeps_the_units_unless_the_utility_leaves_figures_out():
    source = "⅔ ma-na 2 GÍN KÙ.BABBAR a-na ku-li-a a-dí-in"
    assert "⅔ mina 2 shekels" in karum.translate(source)
    assert "42 shekels" in karum.Translator(utility="likelihood").translate(source)
