"""Invented tablets in a small formulaic language, which a tiny model can learn in seconds."""

from random import Random

NAMES = {
    "bu-za-zu": "Buzāzu",
    "en-na-num": "Ennānum",
    "a-lá-hu-um": "Ali-ahum",
    "ku-li-a": "Kuliya",
    "e-lá-ma": "Elamma",
    "pu-šu-ke-en6": "Pūšu-kēn",
}
GOODS = {"KÙ.BABBAR": "silver", "AN.NA": "tin", "URUDU": "copper", "KÙ.GI": "gold"}
UNITS = {"ma-na": "minas", "GÍN": "shekels"}
VERBS = {"il5-qé": "received", "i-dí-in": "gave", "iš-qúl": "paid"}

TINY_RECIPE = """
[dataset]
heldout_share = 0.1
[sampling]
run_weights = [1]
number_swap_rate = 0
name_drills = 0
[model]
vocabulary = 200
width = 48
heads = 2
feed_forward = 96
encoder_layers = 1
decoder_layers = 1
[training]
steps = 400
batch_tokens = 800
learning_rate = 1e-2
dropout = 0.05
subword_dropout = 0.01
evaluations = 2
"""


def invented_sentence(random):
    name, other = random.sample(list(NAMES), 2)
    good, unit, verb = (random.choice(list(table)) for table in (GOODS, UNITS, VERBS))
    count = random.randint(2, 9)
    return random.choice(
        [
            (
                f"{count} {unit} {good} {name} {verb}",
                f"{NAMES[name]} {VERBS[verb]} {count} {UNITS[unit]} of {GOODS[good]}.",
            ),
            (f"KIŠIB {name} DUMU {other}", f"Seal of {NAMES[name]} son of {NAMES[other]}."),
            (
                f"šu-ma {name} lá i-li-kam {good} šé-bi4-lam",
                f"If {NAMES[name]} does not come, send me the {GOODS[good]}.",
            ),
        ]
    )


def invented_tablets(count, seed=0):
    random = Random(seed)
    return [[invented_sentence(random) for _ in range(random.randint(2, 5))] for _ in range(count)]


LETTER = (
    "a-na ku-li-a qí-bi-ma um-ma e-lá-ma-ma 5 ma-na KÙ.BABBAR ku-nu-ki-a bu-za-zu na-áš-a-ku-um a-ma-kam "
    "12 TÚG ku-ta-ni ša-ma-am-ma iš-tí en-na-nim šé-bi4-lam šu-ma AN.NA ba-tí-iq lá ta-ša-am té-er-ta-kà li-li-kam"
)
LETTER_ENGLISH = (
    "Say to Kuliya, thus Elamma: Buzāzu brings you 5 minas of silver under my seal. There buy me 12 kutānu-textiles "
    "and send them with Ennānum. If tin is cheap, do not buy it. Let your message come."
)
DEBT = (
    "12 GÍN KÙ.BABBAR ṣa-ru-pá-am i-ṣé-er ha-nu-nu ta-ta-li i-šu iš-tù ha-muš-tim ša ku-ra-ra a-na 3 ha-am-ša-tim "
    "i-ša-qal IGI sà-li-a IGI za-ba-a"
)
DEBT_ENGLISH = (
    "Hanunu owes 12 shekels of refined silver to Tatali. From the week of Kurara he will pay in 3 weeks. "
    "Witnessed by Saliya, by Zabaya."
)


def varied_tablets(count):
    """Whole tablets with names of their own, so that no two overlap."""
    random = Random(0)

    def sentence():
        signs = [[random.choice("klmnrstš") + random.choice("aiu") for _ in range(3)] for _ in range(2)]
        (first, second), (giver, taker) = map("-".join, signs), ("".join(each).title() for each in signs)
        good, number = random.choice(list(GOODS)), random.randint(2, 99)
        return (
            f"{number} GÍN {good} {first} a-na {second} i-dí-in",
            f"{giver} gave {number} shekels of {GOODS[good]} to {taker}.",
        )

    return [tuple(map(" ".join, zip(*(sentence() for _ in range(5)), strict=True))) for _ in range(count)]
