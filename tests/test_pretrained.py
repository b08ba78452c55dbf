import json
import os
import shutil
from pathlib import Path

import pytest
from conftest import run
from pretrained import PAIRS, PREFIX, generated, tiny_byt5, tiny_marian
from safetensors.torch import load_file, save_file

import karum
from karum.pipeline.models import converted, locate
from karum.translation.decoding import Decoder, Place
from karum.translation.members import Member
from karum.translation.tokenizers import ByteTokenizer

SOURCES, ENGLISH = list(PAIRS), list(PAIRS.values())


def decoded(name, sources, precision):
    """The model's own greedy output, with none of karum's screening."""
    member = Member(karum.Model(name, beams=1), converted(name, locate(name), precision))
    batches = list(Decoder(member, Place(), Place().compute_type(precision)).decode(sources))
    return [batch[source][0] for source in sources for batch in batches if source in batch]


@pytest.mark.parametrize("precision", ["float32", "int8"])
def test_conversion_keeps_what_a_byt5_has_learnt(byt5, precision):
    assert generated(byt5, [PREFIX + source for source in SOURCES]) == ENGLISH
    assert karum.Translator(byt5, prefix=PREFIX, beams=1, precision=precision).translate(SOURCES) == ENGLISH


def test_conversion_keeps_a_byt5s_probabilities(byt5):
    import transformers

    tokenizer = transformers.ByT5Tokenizer()
    inputs = tokenizer(PREFIX + SOURCES[0], text_target=ENGLISH[0], return_tensors="pt")
    loss = transformers.T5ForConditionalGeneration.from_pretrained(byt5)(**inputs).loss.item()
    assert decoded(byt5, [PREFIX + SOURCES[0]], "float32")[0].log_probability == pytest.approx(-loss, rel=0.02)


def test_conversion_keeps_the_output_of_mt5_and_marian(tmp_path):
    models = {tiny_byt5(tmp_path / "mt5", family="MT5"): PREFIX, tiny_marian(tmp_path / "marian"): ""}
    for folder, prefix in models.items():
        assert karum.Translator(folder, prefix=prefix, beams=1, precision="float32").translate(SOURCES) == ENGLISH


def test_conversion_keeps_the_output_of_t5_small():
    name = "google-t5/t5-small"
    try:
        folder = locate(name)
    except karum.InputError as error:
        (pytest.fail if os.environ.get("CI") else pytest.skip)(str(error))
    texts = ["The street is very long.", "He gave me the silver for the donkeys."]
    sources = [f"translate English to {language}: {text}" for language in ("German", "French") for text in texts]
    expected = generated(folder, sources)
    assert [each.text for each in decoded(name, sources, "float32")] == expected and "Straße" in expected[0]


def test_a_model_is_converted_once_and_again_when_it_changes(byt5):
    command = ["translate", "--text", SOURCES[0], "--model", shutil.copytree(byt5, "model"), "--prefix", PREFIX]
    first, second = run(*command), run(*command)
    assert first.stdout == second.stdout == f"{ENGLISH[0]}\n"
    assert "Converting" in first.stderr and "Converting" not in second.stderr
    before = converted("model", Path("model"), "int8")
    config = json.loads(Path("model/config.json").read_text())
    Path("model/config.json").write_text(json.dumps(config | {"task_specific_params": {"mine": {"prefix": PREFIX}}}))
    assert converted("model", Path("model"), "int8") != before and karum.Translator("model").card["prefix"] == PREFIX


def test_a_sure_models_best_beam_is_not_lost_to_unlikely_ones_that_end_sooner(converted_byt5):
    assert karum.Translator(converted_byt5, beams=4).translate(SOURCES) == ENGLISH


def test_pieces_that_were_added_to_a_byt5_are_kept(tmp_path):
    folder = tiny_byt5(tmp_path / "added", added=["KIŠIB", "tin", "⅓"])
    assert karum.Translator(folder, prefix=PREFIX, beams=1, precision="float32").translate(SOURCES) == ENGLISH


def test_half_a_letter_is_dropped():
    assert ByteTokenizer().decode([chr(68 - 3), chr(200 - 3), "</s>"]) == "A"


def test_float16_is_replaced_and_that_is_said(converted_byt5):
    result = run("translate", "--text", SOURCES[1], "--model", converted_byt5, "--precision", "float16")
    assert result.stdout == f"{ENGLISH[1]}\n" and "instead of float16" in result.stderr


def test_a_byte_model_is_given_all_of_a_long_text(converted_byt5, monkeypatch):
    given, encode = [], ByteTokenizer.encode
    monkeypatch.setattr(ByteTokenizer, "encode", lambda self, texts: given.extend(texts) or encode(self, texts))
    text = "1 GÍN KÙ.BABBAR " * 80 + "77 TÚG"
    draft = karum.Translator(converted_byt5).draft(text)
    assert " ".join(each.source for each in draft.sentences) == text and given[-1].endswith("77 TÚG")


def test_no_input_is_cut_at_1024_tokens_and_no_output_at_256(tmp_path):
    untrained = tiny_byt5(tmp_path / "untrained", steps=0)
    weights = load_file(untrained / "model.safetensors")
    weights["lm_head.weight"][:100] = weights["lm_head.weight"][125:] = 0  # It writes letters, and never ends.
    save_file(weights, untrained / "model.safetensors", {"format": "pt"})
    first, second = decoded(untrained, ["a" * 1030 + "b" * 50, "a" * 1030 + "z" * 50], "float32")
    assert first.log_probability != second.log_probability
    assert len(first.text) > 3000 and not first.finished


def test_a_model_of_only_padding_is_reported_and_cannot_win(byt5, converted_byt5):
    weights = load_file(Path(shutil.copytree(byt5, "padding"), "model.safetensors"))
    weights["decoder.final_layer_norm.weight"].zero_()  # All pieces tie, and padding is the first.
    save_file(weights, "padding/model.safetensors", {"format": "pt"})
    models = ["--model", "padding", "--weight", 100, "--model", converted_byt5]
    result = run("translate", "--text", SOURCES[0], *models, "--beams", 1)
    assert result.stdout == f"{ENGLISH[0]}\n" and "padding gave only empty output for 1 of 1" in result.stderr
    assert karum.Translator("padding", beams=1).draft(SOURCES[0]).sentences[0].warnings == (
        "the model gave no translation",
    )


@pytest.mark.parametrize("damage", ["cut", "weight", "config", "architecture"])
def test_a_damaged_hugging_face_model_is_named(byt5, damage):
    weights = Path(shutil.copytree(byt5, "broken"), "model.safetensors")
    if damage == "cut":
        weights.write_bytes(weights.read_bytes()[:-100])
    elif damage == "weight":
        save_file(
            {key: value for key, value in load_file(weights).items() if "wo" not in key}, weights, {"format": "pt"}
        )
    else:
        Path("broken/config.json").write_text("{" if damage == "config" else '{"model_type": "gpt2"}')
    with pytest.raises(karum.InputError, match="the model broken is"):
        karum.Translator(["bundled", "broken"])
    assert not list(Path(os.environ["KARUM_CACHE"]).glob("*/*"))
