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
