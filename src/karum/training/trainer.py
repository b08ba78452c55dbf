"""From a dataset to a model's files."""

from pathlib import Path

import numpy as np
import torch
from sentencepiece import SentencePieceProcessor

from karum.alignment.segmenter import Segmenter
from karum.datasets.dataset import Dataset, runs_of
from karum.datasets.sampling import Sampler, SamplingSettings
from karum.notation.model_input import model_input
from karum.notation.words import source_words
from karum.training.batches import Batches
from karum.training.conversion import write_ctranslate2
from karum.training.loop import fit
from karum.training.settings import ModelSettings, TrainingSettings
from karum.training.tokenizer import learn_tokenizer
from karum.training.transformer import Transformer
from karum.translation.card import SEGMENTER, TOKENIZER


def train_transformer(
    dataset: Dataset, sampling: SamplingSettings, shape: ModelSettings, training: TrainingSettings, checkpoint: Path
) -> tuple[Transformer, SentencePieceProcessor]:
    sampler = Sampler(dataset, sampling)
    texts = (text for pair in sampler.pairs for text in pair)
    tokenizer = SentencePieceProcessor(model_proto=learn_tokenizer(texts, shape.vocabulary))
    torch.manual_seed(training.seed)
    model = Transformer(shape, len(tokenizer), training.dropout)
    fit(model, Batches(sampler, tokenizer, training), training, checkpoint)
    return model, tokenizer


def write_model(model: Transformer, tokenizer: SentencePieceProcessor, dataset: Dataset, folder: Path) -> None:
    """Write the weights and the tokenizer, and a segmenter fitted to the dataset's sentence breaks."""
    write_ctranslate2(model, tokenizer.id_to_piece(list(range(len(tokenizer)))), folder)
    (folder / TOKENIZER).write_bytes(tokenizer.serialized_model_proto())
    texts = ([source_words(model_input(each.transliteration)) for each in run] for run in runs_of(dataset.train))
    np.save(folder / SEGMENTER, Segmenter.fit(texts).weights.astype(np.float16))
