import math
import re
from collections import Counter
from dataclasses import replace
from pathlib import Path
from random import Random

import pytest
from conftest import write_csv
from hypothesis import given
from hypothesis import strategies as st
from runs import in_training, tiny_job

import karum
from karum.datasets.context import neighbours
from karum.datasets.dataset import Dataset, Example, Name
from karum.datasets.sampling import Sampler
from karum.datasets.swapping import NameRates, Swapper
from karum.pipeline.recipe import load_recipe
from karum.training.batches import Position
from karum.training.job import Job

PLAIN = {"run_weights": (1,), "name_swap_rate": 0, "number_swap_rate": 0, "name_drills": 0}
PAIR = "um-ma ku-li-a-ma 12 ½ GÍN il5-qé ⅓ ma-na 5 GÍN", "Kuliya's word: he took 12 ½ shekels and 25 shekels."


def numbered(tablets, sentences):
    """Sentence 7 of tablet 2 is `s2_7`, and its English `T2_7`."""
    examples = [
        Example(str(tablet), tablet, f"s{tablet}_{place}", f"T{tablet}_{place}", "", "", "papers", "", 1, 1, (1,), None)
        for tablet in range(tablets)
        for place in range(sentences)
    ]
    return Dataset(load_recipe("default").dataset, examples, [], [], [], [], [])


def epoch(dataset, prefix="", **keys):
    settings = load_recipe("default").sampling.model_copy(update=PLAIN | keys)
    return list(Sampler(dataset, settings, prefix).epoch(1, Random(0)))


def places(source):
    return [int(word.partition("_")[2]) for word in source.split()]


@pytest.mark.parametrize("share", [0, 0.5, 1])
def test_the_law_of_k(share):
    pairs = epoch(numbered(100, 200), context_sentences=10, context_geometric_share=share)
    found, sizes = Counter(len(source.split()) for source, _ in pairs), range(1, 11)
    inverse = [1 / size / sum(1 / each for each in sizes) for size in sizes]
    geometric = [0.35 * 0.65 ** (size - 1) / (1 - 0.65**10) for size in sizes]
    expected = [(1 - share) * one + share * other for one, other in zip(inverse, geometric, strict=True)]
    assert len(pairs) == 20_000 and set(found) == set(sizes)
    assert [found[size] / len(pairs) for size in sizes] == pytest.approx(expected, abs=0.008)


def test_the_number_taken_from_the_left_is_binomial():
    random = Random(0)
    found = Counter(50 - neighbours(50, range(100), 5, random)[0] for _ in range(20_000))
    assert [found[left] / 20_000 for left in range(5)] == pytest.approx(
        [math.comb(4, n) / 16 for n in range(5)], abs=0.01
    )


@given(st.integers(1, 12), st.integers(1, 12), st.integers(0, 11), st.randoms(use_true_random=True))
def test_neighbours_stay_in_their_run_and_hold_the_sentence(size, length, offset, random):
    run = range(20, 20 + length)
    chosen = neighbours(place := run[offset % length], run, size, random)
    assert place in chosen and set(chosen) <= set(run) and len(set(chosen)) == min(size, length)


def test_a_fifth_of_contexts_come_from_anywhere_in_the_same_tablet():
    pairs = epoch(numbered(50, 200), context_sentences=10)
    assert all(target == source.replace("s", "T") for source, target in pairs)
    for number, (source, _) in enumerate(pairs):
        assert f"s{number // 200}_{number % 200}" in source.split() and len(set(re.findall(r"s\d+", source))) == 1
    joined = [found for source, _ in pairs if len(found := places(source)) > 1]
    scattered = sum(each != list(range(each[0], each[0] + len(each))) for each in joined)
    assert scattered / len(joined) == pytest.approx(0.2, abs=0.02)


def test_context_is_left_off_whole_to_fit_the_bytes():
    pairs = epoch(numbered(1, 90), context_sentences=10, context_bytes=18)
    assert max(len(source) for source, _ in pairs) in (17, 18)
    assert all(number in places(source) for number, (source, _) in enumerate(pairs))


def test_both_directions_and_context_in_the_prompt():
    assert epoch(numbered(1, 2), "go: ") == [("go: s0_0", "T0_0"), ("go: s0_1", "T0_1")]
    assert epoch(numbered(1, 1), reverse_share=1) == [("s0_0", "T0_0"), ("translate English to Akkadian: T0_0", "s0_0")]
    assert ("s0_0 [ s0_1 ] s0_2", "T0_1") in epoch(numbered(1, 3), prompt_context_share=1)


def test_gloss_pairs_come_from_the_lexicon_and_the_dictionary():
    write_csv("pairs.csv", ["transliteration", "translation"], ["kà-sà-pí a-dí-in", "I gave my silver."])
    write_csv("lexicon.csv", ["type", "form", "norm", "lexeme"], ["word", "kà-sà-pí", "kaspī", "kaspu"])
    write_csv("dictionary.csv", ["word", "definition", "derived_from"], ["kaspu I", '"silver" OA; "price"', ""])
    karum.import_files("pairs.csv", "lexicon.csv", "dictionary.csv")
    karum.build("default", "dataset")
    dataset = Dataset.load(Path("dataset"))
    assert ("gloss: kà-sà-pí", "silver") in epoch(dataset, gloss_drills=1)
    with pytest.raises(karum.InputError, match="a lexicon and a dictionary"):
        epoch(replace(dataset, glosses=[]), gloss_drills=1)


def test_swaps_change_both_sides_alike():
    swapper = Swapper([PAIR], [Name("e-lá-ma", "Elamma")])
    swapped = [swapper.swap(*PAIR, NameRates(1, 0, 0), 1, Random(seed)) for seed in range(20)]
    for source, target in swapped:
        spelling, number = re.fullmatch(r"um-ma (\S+)-ma (\d+) ½ GÍN il5-qé ⅓ ma-na 5 GÍN", source).groups()
        name = {"ku-li-a": "Kuliya", "e-lá-ma": "Elamma"}[spelling]
        assert target == f"{name}'s word: he took {number} ½ shekels and 25 shekels."
    assert any("Elamma" in target for _, target in swapped) and len(set(swapped)) > 10


def test_name_augmentation_changes_the_spelling_and_not_the_english():
    swapper = Swapper([PAIR], [Name("ku-li-a", "Kulia"), Name("ku-lí-a", "Kulia"), Name("e-lá-ma", "Elamma")])
    found = {swapper.swap(*PAIR, NameRates(0, 0.5, 0.5), 0, Random(seed)) for seed in range(50)}
    assert found == {
        (PAIR[0].replace("ku-li-a", each), PAIR[1]) for each in ("ku-li-a", "Ku-li-a", "ku-lí-a", "Ku-lí-a")
    }


@pytest.mark.parametrize("limit", [{"batch_size": 16}, {"batch_tokens": 400}])
def test_batches_hold_each_example_once_grouped_by_length(toy_data, limit):
    batches = tiny_job(toy_data, **limit).batches[1, 0]
    assert sum(len(source) for source, _ in batches) == len(Dataset.load(toy_data).train)
    if "batch_size" in limit:
        assert sorted(len(source) for source, _ in batches)[1:] == [16] * (len(batches) - 1)
    else:
        assert 350 < max(source.size + target[:, 1:].size for source, target in batches) <= 400
    assert sum((source < 0).sum() for source, _ in batches) < 0.2 * sum(source.size for source, _ in batches)


def staged(stage, **keys):
    write_csv("noisy.csv", ["transliteration", "translation"], ["a-na a-na a-na 5 a-dí-in", "I gave 7 to, to, to."])
    write_csv("clean.csv", ["transliteration", "translation"], ["a-dí-in", "I gave."])
    karum.import_files("noisy.csv", "clean.csv")
    overrides = in_training(subword_dropout=0, **keys) | {f"sampling.{key}": value for key, value in PLAIN.items()}
    overrides |= {
        "dataset.weights": {},
        "dataset.min_confidence": 0,
        "dataset.stages": [{"origins": ["noisy.csv"], **stage}],
    }
    recipe = load_recipe("default", overrides)
    return Job(karum.build("default", "dataset", overrides=overrides), recipe.sampling, recipe.model, recipe.training)


@pytest.mark.parametrize(
    ("stage", "length", "ahead"), [({"share": 0.4}, {"steps": 5}, False), ({"epochs": 2}, {"epochs": 3}, True)]
)
@pytest.mark.filterwarnings("ignore:This DataLoader")
def test_noisy_comes_before_clean_and_resumes_at_any_step(stage, length, ahead):
    job = staged(stage | {"filtered": False}, **length)

    def drawn(start):
        steps = job.batches.steps(job.schedule, start, ahead)
        return [(job.architecture.tokenizer.decode(batch.source.tolist()), after) for (batch,), after in steps]

    whole = drawn(Position())
    assert [sources for sources, _ in whole] == [["a-na a-na a-na 5 a-dí-in"]] * 2 + [["a-dí-in"]] * 3
    assert all(drawn(position) == whole[position.step :] for _, position in whole)


def test_a_filtered_stage_takes_no_pair_that_misses_a_threshold():
    with pytest.raises(karum.InputError, match="no pair is left for stage 1"):
        staged({"share": 0.5})
