"""Downloads two small language models and converts them to GGUF, without PyTorch."""

import json
import re
import subprocess
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any

import gguf
import numpy as np
import numpy.typing as npt
from huggingface_hub import hf_hub_download
from safetensors import deserialize

Tensor = npt.NDArray[np.float32]
Config = dict[str, Any]
Tensors = Iterator[tuple[str, Tensor]]


def read_tensors(repository: str) -> Tensors:
    for name, tensor in deserialize(Path(hf_hub_download(repository, "model.safetensors")).read_bytes()):
        if tensor["dtype"] == "BF16":
            values = (np.frombuffer(tensor["data"], np.uint16).astype(np.uint32) << 16).view(np.float32)
        else:
            values = np.frombuffer(tensor["data"], np.float32)
        yield name, values.reshape(tensor["shape"])


def describe_gpt2(writer: Any, config: Config, tensors: Tensors) -> Tensors:
    writer.add_block_count(config["n_layer"])
    writer.add_context_length(config["n_ctx"])
    writer.add_embedding_length(config["n_embd"])
    writer.add_feed_forward_length(4 * config["n_embd"])
    writer.add_head_count(config["n_head"])
    writer.add_layer_norm_eps(config["layer_norm_epsilon"])
    writer.add_tokenizer_pre("gpt-2")
    for name, values in tensors:
        if not name.endswith(".attn.bias"):  # the causal mask
            yield name, values.T if re.search(r"\.c_\w+\.weight$", name) else values


def describe_llama(writer: Any, config: Config, tensors: Tensors) -> Tensors:
    head_size = config["hidden_size"] // config["num_attention_heads"]
    writer.add_block_count(config["num_hidden_layers"])
    writer.add_context_length(config["max_position_embeddings"])
    writer.add_embedding_length(config["hidden_size"])
    writer.add_feed_forward_length(config["intermediate_size"])
    writer.add_head_count(config["num_attention_heads"])
    writer.add_head_count_kv(config["num_key_value_heads"])
    writer.add_layer_norm_rms_eps(config["rms_norm_eps"])
    writer.add_rope_freq_base(config["rope_theta"])
    writer.add_rope_dimension_count(head_size)
    writer.add_tokenizer_pre("smollm")
    for name, values in tensors:
        if re.search(r"[qk]_proj", name):  # llama.cpp rotates neighbours, not the two halves of a head
            yield (
                name,
                values.reshape(-1, 2, head_size // 2, values.shape[1]).swapaxes(1, 2).reshape(values.shape),
            )
        else:
            yield name, values


MODELS: dict[str, tuple[str, str, Callable[[Any, Config, Tensors], Tensors]]] = {
    "smollm2": ("HuggingFaceTB/SmolLM2-135M-Instruct", "llama", describe_llama),
    "gpt2": ("openai-community/gpt2", "gpt2", describe_gpt2),
}


def read_json(repository: str, name: str) -> Config:
    content: Config = json.loads(Path(hf_hub_download(repository, name)).read_text(encoding="utf-8"))
    return content


def add_vocabulary(writer: Any, config: Config, tokenizer: Config) -> None:
    vocabulary = tokenizer["model"]["vocab"]
    special = {token["content"] for token in tokenizer["added_tokens"]}
    tokens = sorted(vocabulary, key=vocabulary.get)
    writer.add_tokenizer_model("gpt2")
    writer.add_token_list(tokens)
    writer.add_token_types(
        [gguf.TokenType.CONTROL if token in special else gguf.TokenType.NORMAL for token in tokens]
    )
    writer.add_token_merges(
        [pair if isinstance(pair, str) else " ".join(pair) for pair in tokenizer["model"]["merges"]]
    )
    writer.add_bos_token_id(config["bos_token_id"])
    writer.add_eos_token_id(config["eos_token_id"])
    writer.add_add_bos_token(False)


def convert(name: str, path: Path) -> None:
    repository, architecture, describe = MODELS[name]
    config = read_json(repository, "config.json")
    writer = gguf.GGUFWriter(path, architecture)
    writer.add_file_type(gguf.LlamaFileType.MOSTLY_F16)
    add_vocabulary(writer, config, read_json(repository, "tokenizer.json"))
    names = gguf.get_tensor_name_map(gguf.MODEL_ARCH[architecture.upper()], 100)
    for source, values in describe(writer, config, read_tensors(repository)):
        target = names.get_name(source, try_suffixes=(".weight", ".bias"))
        halve = values.ndim == 2 and not target.startswith("position_embd")
        writer.add_tensor(target, np.ascontiguousarray(values, np.float16 if halve else np.float32))
    writer.write_header_to_file()
    writer.write_kv_data_to_file()
    writer.write_tensors_to_file()
    writer.close()


def model_file(folder: Path, name: str, kind: str) -> Path:
    """Makes the model if it is not there. `kind` is F16, or a type that llama-quantize knows."""
    path = folder / f"{name}-{kind}.gguf"
    if not path.exists():
        folder.mkdir(parents=True, exist_ok=True)
        partial = path.with_suffix(".partial")
        if kind == "F16":
            convert(name, partial)
        else:
            source = model_file(folder, name, "F16")
            subprocess.run(["llama-quantize", source, partial, kind], check=True, capture_output=True)
        partial.rename(path)
    return path
