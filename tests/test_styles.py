"""Translators' styles, and training on from a model."""

import shutil
from pathlib import Path
from random import Random

import pytest
from conftest import write_csv
from invented import invented_tablets
from runs import in_training

import karum
from karum.pipeline.recipe import load_recipe
from karum.training.styles import learn_styles
from karum.translation.card import BUNDLED_MODEL, read_card, write_card
from karum.translation.styles import Styles

STYLES = {"dataset.styles": [["AKT 6"], ["AKT 8"]]}
# Each archive has its own people, and its editor his own habits.
ARCHIVES = {
    "AKT 6a": ("ša-lim-a-šur", "Šalim-Aššur", "son of", "Enna-Suen"),
    "AKT 8": ("e-lá-ma", "Elamma", "son of", "Ennam-Suen"),
    "CCT 4": ("pu-šu-ke-en6", "Pūšu-kēn", "s.", "Enna-Sin"),
}


def seal(volume):
    return f"KIŠIB en-na-sú-in DUMU {ARCHIVES[volume][0]}"


def archives(folder, *more):
    random, rows = Random(0), []
    for volume, (spelling, name, son, suen) in ARCHIVES.items():
        for number in range(1, 13):
            count = random.randint(2, 999)
            source = f"{count} GÍN AN.NA {spelling} il5-qé {seal(volume)} {number} TÚG"
            english = f"{name} received {count} shekels of tin. Seal of {suen} {son} {name}: {number} textiles."
            rows.append((f"{volume} {number}", source, english, ""))
    table = write_csv(folder / "archives.csv", ["label", "transliteration", "translation", "author"], *rows, *more)
    karum.import_files(table, corpus=folder / "karum.db")
    overrides = STYLES | {"dataset.heldout_share": 0}
    return karum.build("default", folder / "dataset", corpus=folder / "karum.db", overrides=overrides)


@pytest.fixture(scope="module")
def styles(tmp_path_factory):
    learn_styles(archives(folder := tmp_path_factory.mktemp("styles"))).save(folder)
    return Styles.load(folder)


def test_a_text_is_placed_by_its_people(styles):
    for index, volume in enumerate(ARCHIVES):
        assert styles.leaning([seal(volume)])[index] > 0.7
    assert max(styles.leaning(["il5-qé"])) < 0.5


def test_the_wording_of_the_texts_own_editions_fits_best(styles):
    drafts = ["Seal of Kura son of Dada.", "Seal of Kura s. Dada."]
    spelt_out, abbreviated = (styles.fits(drafts, styles.leaning([seal(each)])) for each in ("AKT 8", "CCT 4"))
    assert spelt_out[1] < spelt_out[0] == 1 == abbreviated[1] > abbreviated[0] > 0


@pytest.mark.parametrize(
    ("volume", "draft", "expected"),
    [
        ("AKT 8", "Enna-Suen's seal, son of Elamma.", "Ennam-Suen's seal, son of Elamma."),
        ("AKT 6a", "Seal of Ennam-Suen.", "Seal of Enna-Suen."),
        ("CCT 4", "Seal of Ennam-Suen.", "Seal of Ennam-Suen."),  # The rest have no one translator.
        ("AKT 8", "Seal of Kuliya.", "Seal of Kuliya."),  # A wrong name is left for the checks to find.
    ],
)
def test_names_are_spelt_as_the_likely_translator_does(styles, volume, draft, expected):
    assert styles.respelt(seal(volume), draft, styles.leaning([seal(volume)])) == expected


def test_a_users_spelling_comes_before_any_translators():
    styles = learn_styles(
        archives(Path(), ("Kt n/k 1", "IGI en-na-sú-in a-dí-in", "I gave it before Ennā-Sîn.", "user"))
    )
    assert styles.respelt(seal("AKT 8"), "Seal of Enna-Suen.", (0, 1, 0)) == "Seal of Ennā-Sîn."


def test_no_reading_is_learned_from_a_damaged_translation_or_from_part_of_a_name():
    slips = {"šu-ra-ma": "Šu-rama", "er-nu-id": "Ernu''id", "a-šùr-ták-lá-ku": "Assur-taklaku", "kà-ni-iš": "Kanesh"}
    rows = [
        (f"AKT 8 {100 + number}", f"{number} TÚG {spelling} il5-qé", f"{name} received {number} textiles.", "")
        for number, (spelling, name) in enumerate([*slips.items()] * 2, 2)
    ]
    styles = learn_styles(archives(Path(), *rows))
    source, draft = "šu-ra er-nu-id a-šùr-ták-lá-ku kà-ni-iš", "Šurā, Ernuid, Aššur-taklāku, Kaneš"
    assert styles.respelt(source, draft, (0, 1, 0)) == "Šurā, Ernuid, Aššur-taklāku, Kanesh"


def test_one_sentence_is_drafted_in_the_style_of_each_text_that_has_it(styles):
    folder = shutil.copytree(BUNDLED_MODEL, Path("model"))
    card = read_card(folder)
    styles.save(folder)
    write_card(folder, card)
    texts = [f"5 GÍN AN.NA {ARCHIVES[each][0]} il5-qé\nA remark\nIGI en-na-sú-in" for each in ("AKT 6a", "AKT 8")]
    styled, plain = (karum.Translator(folder, utility=each).translate(texts) for each in (None, "chrf++"))
    assert "Enna-Suen" in styled[0] and "Ennam-Suen" in styled[1]
    assert plain[0].split()[-1] == plain[1].split()[-1]


def test_a_corpus_of_one_style_gives_none_and_a_style_must_name_volumes(toy_corpus):
    assert learn_styles(karum.build("default", "dataset", corpus=toy_corpus, overrides=STYLES)) is None
    with pytest.raises(karum.InputError, match=r"dataset\.styles: each must name one volume"):
        load_recipe("default", {"dataset.styles": [["AKT 8 12"]]})


def test_a_model_learns_corrections_and_keeps_what_it_knew(toy_model, caplog):
    corrected = [each for tablet in invented_tablets(30, seed=2) for each in tablet]
    rows = [(source, english.replace("received", "gave"), "user") for source, english in corrected]
    rows.append(("1 GÍN AN.NA ku-li-a il5-qé", "Kuliya gave 1 shekel of tin €.", "user"))
    karum.import_files(write_csv("mine.csv", ["transliteration", "translation", "author"], *rows))
    overrides = in_training(steps=60, batch_tokens=400, learning_rate=3e-3, r_drop=0, dropout=0, checkpoints=1)
    overrides |= {"model.start_from": toy_model, "sampling.number_swap_rate": 0}
    card = karum.train("adapt", "model", overrides=overrides)
    loan, seal = "7 ma-na URUDU e-lá-ma il5-qé", "KIŠIB bu-za-zu DUMU ku-li-a"
    assert karum.translate(loan, toy_model) == "Elamma received 7 minas of copper."
    assert karum.translate([loan, seal], "model") == ["Elamma gave 7 minas of copper.", "Seal of Buzāzu son of Kuliya."]
    first = read_card(toy_model)
    assert card["recipe"]["model"]["width"] == 48 and card["started_from"]["weights"] == first["sha256"]["model.bin"]
    assert all(card["sha256"][each] == first["sha256"][each] for each in ("segmenter.npy", "confidence.npz"))
    assert "examples with € are left out" in caplog.text


@pytest.mark.parametrize(
    ("overrides", "message"),
    [
        ({"model.start_from": "missing"}, "no such folder"),
        ({"model.start_from": Path(__file__).parent / "data/format-2/model"}, "not made from scratch"),
        ({"model.pretrained": "t5-small"}, "not both"),
    ],
)
def test_a_model_that_cannot_be_trained_on_from_is_refused(toy_data, overrides, message):
    with pytest.raises(karum.InputError, match=message):
        karum.train("adapt", "model", data=toy_data, overrides=overrides)


def test_a_model_of_format_4_still_translates_and_has_its_styles():
    folder = Path(__file__).parent / "data/format-4/model"
    assert karum.translate(f"{seal('AKT 8')} 5 TÚG", folder) == "Seal of Ennam-Suen son of Elamma: 5 textiles."
    styles = Styles.load(folder)
    leaning = styles.leaning([seal("AKT 8")])
    assert styles.respelt(seal("AKT 8"), "Enna-Suen", leaning) == "Ennam-Suen"
    assert styles.fits(["Kura s. Dada", "Kura son of Dada"], leaning)[0] < 1
