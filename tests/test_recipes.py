from pathlib import Path

import pytest
from conftest import run
from runs import recipe_file

import karum
from karum.pipeline.recipe import SHIPPED, load_members, load_recipe


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("[training]\nstep = 5", r"did you mean training\.steps"),
        ("[model]\nsteps = 5", r"did you mean training\.steps"),
        ("extend = 'smoke'", "did you mean extends"),
        ("[training]\nsteps = 0", r"training\.steps"),
        ("[training]\nsteps = 5\nepochs = 1", "just one of steps, epochs"),
        ("[training]\nparallel = 'zero2'", "choose adamw"),
        ("[dataset]\nstages = [{ origins = ['papers'] }]", "either a share or epochs"),
        ("[model]\nwidth = 50", "multiple"),
        ("training = 5", "training"),
        ("[training", "not valid TOML"),
        ("extends = 'recipe.toml'", "extends itself"),
        ("extends = 'smok'", "there is no recipe 'smok'"),
        ("extends = ['smoke']", "must name one recipe"),
        ("[[members]]\nname = '../a'", "a name of its own"),
        ("[[members]]\nname = 'a'\ntraining.sed = 2", r"a: unknown key training\.sed \(did you mean training\.seed"),
        ("[[members]]\nname = 'a'", "is an ensemble"),
    ],
)
def test_bad_recipes_name_the_fault(text, message):
    with pytest.raises(karum.InputError, match=message):
        load_recipe(recipe_file(text))


def test_a_recipe_extends_others_from_its_own_folder_and_overrides_come_last():
    Path("shelf/byt5-mine").mkdir(parents=True)
    recipe_file(
        "extends = 'second-2'\n[training]\nseed = 7\nclip = 3\n[model]\npretrained = 'byt5-mine'", "shelf/a.toml"
    )
    recipe_file("extends = 'a.toml'\n[training]\nseed = 8\nsteps = 50", "shelf/b.toml")
    sets = ["training.clip=0.5", "training.precision=bf16", "model.prefix=to English: ", "dataset.weights.a.csv=3"]
    recipe = load_recipe("shelf/b.toml", sets)
    training = recipe.training
    assert (training.seed, training.clip, training.accumulation, training.precision) == (8, 0.5, 8, "bfloat16")
    assert (training.steps, training.epochs, training.warmup_epochs, training.warmup_steps) == (50, None, 1.1, None)
    assert (recipe.model.pretrained, recipe.model.prefix) == (str(Path("shelf/byt5-mine").resolve()), "to English: ")
    assert list(recipe.dataset.weights.items()) == [("a.csv", 3), ("papers", 2)]


@pytest.mark.parametrize(
    ("setting", "message"),
    [
        ("training.learnin_rate=1", "did you mean training.learning_rate"),
        ("steps=1", "training.steps"),
        ("x", "KEY=VALUE"),
    ],
)
def test_a_misspelt_override_is_an_error(setting, message):
    assert message in run("train", "smoke", "--out", "model", "--set", setting, code=2).stderr


def test_naming_a_pretrained_model_brings_the_settings_for_fine_tuning():
    training = load_recipe("default", {"model.pretrained": "google/byt5-small"}).training
    assert (training.optimizer, training.learning_rate, training.keep) == ("adafactor", 3e-4, "best")
    assert load_recipe("byt5").model.pretrained == "google/byt5-base"


def test_the_second_teams_runs_are_as_published():
    keys = "learning_rate", "beta1", "accumulation", "epochs", "warmup_steps", "warmup_epochs", "clip", "save_epochs"
    runs = [load_recipe(f"second-{number}").training for number in (1, 2, 3)]
    assert [tuple(getattr(each, key) for key in keys) for each in runs] == [
        (7e-5, 0, 4, 16, 800, None, 10, (-3, -2, -1)),
        (2e-4, 0.9, 8, 8, None, 1.1, 1, ()),
        (7e-5, 0, 4, 14, None, 1.1, 10, ()),
    ]
    assert {(each.optimizer, each.batch_size, each.weight_decay) for each in runs} == {("adafactor", 32, 0.01)}


def test_the_sixth_teams_ensemble_has_15_different_members_that_all_take_an_override():
    members = load_members(recipe_file("extends = 'sixth-ensemble'\n[training]\nseed = 5"), ["training.steps=9"])
    assert len({each.model_dump_json() for each in members.values()}) == 15
    sizes = [each.model.pretrained.removeprefix("google/byt5-") for each in members.values()]
    assert sizes == ["large"] * 4 + ["xl"] + ["base"] * 10
    assert {(each.training.seed, each.training.steps, each.training.r_drop) for each in members.values()} == {
        (5, 9, 0.8)
    }


def test_the_manual_names_every_shipped_recipe():
    page = (Path(__file__).parent.parent / "docs/recipes.md").read_text(encoding="utf-8")
    assert [name for name in SHIPPED if load_members(name) and f"`{name}`" not in page] == []
