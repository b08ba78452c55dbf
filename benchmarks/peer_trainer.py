"""transformers' Seq2SeqTrainer, set up as well as its arguments allow, on examples that karum has drawn and encoded."""

from pathlib import Path

import torch
import transformers
from torch.nn.utils.rnn import pad_sequence

IGNORED = -100


def peer_trainer(model, examples, folder: Path, callback, **arguments) -> transformers.Seq2SeqTrainer:
    """`examples` are (source ids, target ids after the decoder's start token)."""

    def collate(rows):
        def padded(key, value):
            return pad_sequence([torch.tensor(row[key]) for row in rows], batch_first=True, padding_value=value)

        sources = padded("input_ids", -1)
        labels = padded("labels", IGNORED)
        callback.tokens += int((sources >= 0).sum() + (labels >= 0).sum())
        return {
            "input_ids": sources.clamp(min=0),
            "attention_mask": sources >= 0,
            "labels": labels,
            "decoder_input_ids": model.prepare_decoder_input_ids_from_labels(labels),
        }

    settings = transformers.Seq2SeqTrainingArguments(
        folder,
        optim="adamw_torch_fused",
        bf16=torch.cuda.is_available() and torch.cuda.is_bf16_supported(including_emulation=False),
        dataloader_pin_memory=torch.cuda.is_available(),
        save_strategy="no",
        logging_strategy="no",
        report_to="none",
        disable_tqdm=True,
        **arguments,
    )
    rows = [{"input_ids": source, "labels": target[1:]} for source, target in examples]
    trainer = transformers.Seq2SeqTrainer(model, settings, collate, rows, callbacks=[callback])
    trainer.remove_callback(transformers.PrinterCallback)
    return trainer
