"""SmolLM2-135M-Instruct under llama.cpp's server. The publisher's weights are rewritten as GGUF, which it reads."""

import json
import socket
import subprocess
import time
from contextlib import contextmanager, suppress
from pathlib import Path
from urllib.request import urlopen

MODEL = "HuggingFaceTB/SmolLM2-135M-Instruct"


def write_gguf(path):
    import gguf
    import numpy as np
    from huggingface_hub import snapshot_download
    from safetensors import deserialize

    folder = Path(snapshot_download(MODEL, allow_patterns=["config.json", "tokenizer*.json", "model.safetensors"]))
    config, tokenizer, chat = (
        json.loads((folder / f"{name}.json").read_bytes()) for name in ("config", "tokenizer", "tokenizer_config")
    )
    writer = gguf.GGUFWriter(path, "llama")
    writer.add_context_length(config["max_position_embeddings"])
    writer.add_embedding_length(config["hidden_size"])
    writer.add_block_count(config["num_hidden_layers"])
    writer.add_feed_forward_length(config["intermediate_size"])
    writer.add_head_count(config["num_attention_heads"])
    writer.add_head_count_kv(config["num_key_value_heads"])
    writer.add_layer_norm_rms_eps(config["rms_norm_eps"])
    writer.add_rope_freq_base(config["rope_theta"])

    vocabulary, special = tokenizer["model"]["vocab"], {each["content"] for each in tokenizer["added_tokens"]}
    tokens = sorted(vocabulary, key=vocabulary.get)
    writer.add_tokenizer_model("gpt2")
    writer.add_tokenizer_pre("smollm")
    writer.add_token_list(tokens)
    writer.add_token_types([gguf.TokenType.CONTROL if each in special else gguf.TokenType.NORMAL for each in tokens])
    writer.add_token_merges(
        [each if isinstance(each, str) else " ".join(each) for each in tokenizer["model"]["merges"]]
    )
    writer.add_bos_token_id(config["bos_token_id"])
    writer.add_eos_token_id(config["eos_token_id"])
    writer.add_add_bos_token(False)
    writer.add_chat_template(chat["chat_template"])

    names = gguf.get_tensor_name_map(gguf.MODEL_ARCH.LLAMA, config["num_hidden_layers"])
    half = config["hidden_size"] // config["num_attention_heads"] // 2
    for name, tensor in sorted(deserialize((folder / "model.safetensors").read_bytes())):
        # bfloat16 is the upper half of float32.
        values = (np.frombuffer(tensor["data"], np.uint16).astype(np.uint32) << 16).view(np.float32)
        if "q_proj" in name or "k_proj" in name:  # llama.cpp rotates neighbours, and transformers halves.
            values = values.reshape(-1, 2, half, config["hidden_size"]).swapaxes(1, 2)
        values = values.reshape(tensor["shape"])
        kind = gguf.GGMLQuantizationType.Q8_0 if values.ndim == 2 else gguf.GGMLQuantizationType.F32
        writer.add_tensor(names.get_name(name, [".weight"]), gguf.quantize(values, kind), raw_dtype=kind)
    writer.write_header_to_file()
    writer.write_kv_data_to_file()
    writer.write_tensors_to_file()
    writer.close()
    return path


@contextmanager
def llama_server(program, weights, context=4096):
    """Its address."""
    with socket.create_server(("127.0.0.1", 0)) as free:
        port = free.getsockname()[1]
    command = [program, "-m", weights, "--host", "127.0.0.1", "--port", port, "-t", 1, "-np", 1, "-c", context]
    log = Path(weights).with_suffix(".log")
    with log.open("w") as output, subprocess.Popen(list(map(str, command)), stdout=output, stderr=output) as process:
        try:
            while not _is_ready(port):
                assert process.poll() is None, log.read_text()
                time.sleep(0.1)
            yield f"http://127.0.0.1:{port}/v1"
        finally:
            process.kill()


def _is_ready(port):
    with suppress(OSError), urlopen(f"http://127.0.0.1:{port}/health", timeout=60):
        return True
    return False
