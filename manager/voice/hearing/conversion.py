"""Whisper's standard files, rewritten in CTranslate2's format. Its own converter would need torch."""

import json
import shutil
from pathlib import Path
from typing import Any

import numpy as np

Weights = dict[str, Any]

_TIMESTAMP_STEP_S = 0.02


def convert(source: Path, tokenizer: Path, target: Path) -> None:
    from ctranslate2.specs import WhisperSpec
    from safetensors.numpy import load_file

    config = json.loads((source / "config.json").read_bytes())
    if (source / "generation_config.json").exists():
        config |= json.loads((source / "generation_config.json").read_bytes())
    weights = {
        name.removeprefix("model."): values.astype(np.float32, copy=False)
        for shard in sorted(source.glob("model*.safetensors"))
        if ".fp" not in shard.name
        for name, values in load_file(shard).items()
    }
    spec = WhisperSpec(
        config["encoder_layers"],
        config["encoder_attention_heads"],
        config["decoder_layers"],
        config["decoder_attention_heads"],
    )
    _fill_stack(spec.encoder, weights, "encoder")
    _fill_stack(spec.decoder, weights, "decoder")
    _fill(spec.encoder.conv1, weights, "encoder.conv1")
    _fill(spec.encoder.conv2, weights, "encoder.conv2")
    spec.decoder.embeddings.weight = weights["decoder.embed_tokens.weight"]
    spec.decoder.projection.weight = weights.get("proj_out.weight", spec.decoder.embeddings.weight)
    spec.register_vocabulary(_vocabulary(tokenizer, config["vocab_size"]))
    spec.config.suppress_ids = config.get("suppress_tokens") or []
    spec.config.suppress_ids_begin = config.get("begin_suppress_tokens") or []
    spec.config.lang_ids = sorted(config.get("lang_to_id", {}).values())
    spec.config.alignment_heads = config.get("alignment_heads") or []
    spec.validate()
    spec.optimize(quantization="int8")
    spec.save(str(target))
    shutil.copyfile(tokenizer, target / "tokenizer.json")
    (target / "preprocessor_config.json").write_text(json.dumps({"feature_size": config["num_mel_bins"]}))


def _vocabulary(tokenizer: Path, size: int) -> list[str]:
    from tokenizers import Tokenizer

    numbers = Tokenizer.from_file(str(tokenizer)).get_vocab()
    tokens = sorted(numbers, key=numbers.__getitem__)[:size]
    # Older tokenisers leave out the time stamps, which come last.
    return tokens + [f"<|{step * _TIMESTAMP_STEP_S:.2f}|>" for step in range(size - len(tokens))]


def _fill_stack(stack: Any, weights: Weights, prefix: str) -> None:
    stack.position_encodings.encodings = weights[f"{prefix}.embed_positions.weight"]
    _fill_norm(stack.layer_norm, weights, f"{prefix}.layer_norm")
    for number, layer in enumerate(stack.layer):
        at = f"{prefix}.layers.{number}"
        _fill_attention(layer.self_attention, weights, f"{at}.self_attn", ("qkv",))
        if prefix == "decoder":
            _fill_attention(layer.attention, weights, f"{at}.encoder_attn", ("q", "kv"))
        _fill(layer.ffn.linear_0, weights, f"{at}.fc1")
        _fill(layer.ffn.linear_1, weights, f"{at}.fc2")
        _fill_norm(layer.ffn.layer_norm, weights, f"{at}.final_layer_norm")


def _fill_attention(attention: Any, weights: Weights, prefix: str, fused: tuple[str, ...]) -> None:
    for linear, letters in zip(attention.linear, fused, strict=False):
        _fill(linear, weights, *(f"{prefix}.{letter}_proj" for letter in letters))
    _fill(attention.linear[-1], weights, f"{prefix}.out_proj")
    _fill_norm(attention.layer_norm, weights, f"{prefix}_layer_norm")


def _fill(layer: Any, weights: Weights, *names: str) -> None:
    """Several layers are stacked into one. The keys' projection has no bias."""
    matrices = [weights[f"{name}.weight"] for name in names]
    layer.weight = np.concatenate(matrices)
    layer.bias = np.concatenate(
        [
            weights.get(f"{name}.bias", np.zeros(len(matrix), np.float32))
            for name, matrix in zip(names, matrices, strict=True)
        ]
    )


def _fill_norm(norm: Any, weights: Weights, name: str) -> None:
    norm.gamma, norm.beta = weights[f"{name}.weight"], weights[f"{name}.bias"]
