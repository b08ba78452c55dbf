import pytest

from karum.notation.amounts import number_warnings


@pytest.mark.parametrize(
    ("source", "draft"),
    [
        ("2 ½ ma-na AN.NA 3 TÚG", "3 textiles and 2 ½ minas of tin"),
        ("⅓ ma-na 2 GÍN KÙ.BABBAR", "22 shekels of silver"),
        ("1 GÚ 10 ma-na", "70 minas"),
        ("12 LÁ ¼ GÍN", "11 ¾ shekels"),
        ("1 ma-na LÁ 2 GÍN", "58 shekels"),
        ("1 ma-na LÁ 2 GÍN", "1 mina less 2 shekels"),
        ("10 GÍN 22 ½ ŠE", "10 1/8 shekels"),
        ("1 ½ GÍN.TA a-na 1 ma-na-im", "1 ½ shekels per mina"),
        ("a-na ITU.3.KAM 2 ANŠE", "two donkeys within 3 months"),
        ("⅓ ma-na 1 GÍN", "a third of a mina and one shekel"),
        ("ITU.KAM ku-zal-li", "Month 11"),
    ],
)
def test_equal_values_pass(source, draft):
    assert number_warnings(source, draft) == []


@pytest.mark.parametrize(
    ("source", "draft", "named"),
    [
        ("245 TÚG", "24 textiles", ["source has 245", "draft has 24"]),
        ("5 GÍN KÙ.BABBAR", "5 minas of silver", ["source has 5 GÍN", "draft has 5 minas"]),
        ("2 ½ GÍN", "2 shekels", ["source has 2 ½ GÍN", "draft has 2 shekels"]),
        ("2 ma-na", "two shekels", ["source has 2 ma-na", "draft has 2 shekels"]),
        ("1 ma-na", "a talent", ["source has 1 ma-na", "draft has 1 talent"]),
        ("1 GÚ URUDU", "copper for a man", ["source has 1 GÚ"]),
        ("3 TÚG 3 ANŠE", "3 textiles", ["source has 3"]),
        ("1 GÍN KÙ.BABBAR 1 GÍN KÙ.BABBAR", "1 shekel of silver", ["source has 1 GÍN"]),
        ("1 ma-na LÁ 2 GÍN", "1 mina 2 shekels", ["source has less 2 GÍN", "draft has 2 shekels"]),
        ("KÙ.BABBAR a-dí-in", "I gave 10 shekels of silver.", ["draft has 10 shekels"]),
        ("KÙ.BABBAR a-dí-in", "I gave 1 shekel of silver.", ["draft has 1 shekel"]),
    ],
)
def test_changed_values_are_named(source, draft, named):
    warnings = number_warnings(source, draft)
    assert len(warnings) == len(named)
    assert all(part in warning for part, warning in zip(named, warnings, strict=True))
