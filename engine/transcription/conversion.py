"""Whisper's published weights, rewritten for CTranslate2 in 8 bits. It needs no torch."""

import json
from pathlib import Path
from typing import Any

import numpy as np

WEIGHTS, GENERATION, TOKENIZER = "model.safetensors", "generation_config.json", "tokenizer.json"
CONVERTED = ("model.bin", "config.json", "vocabulary.json")
_HEAD_SIZE = 64
"""Every size of Whisper has attention heads of this width."""


def convert(published: dict[str, Path], out: Path) -> None:
    """Writes the `CONVERTED` files into `out`, from the three published files by their names."""
    from ctranslate2.specs import WhisperSpec
    from safetensors.numpy import load_file

    weights = {name.removeprefix("model."): values for name, values in load_file(published[WEIGHTS]).items()}
    layers = sum(name.startswith("encoder.") and name.endswith("fc1.bias") for name in weights)
    heads = len(weights["encoder.layer_norm.bias"]) // _HEAD_SIZE
    spec = WhisperSpec(layers, heads, layers, heads)
    _set_encoder(spec.encoder, weights)
    _set_decoder(spec.decoder, weights)
    generation = json.loads(published[GENERATION].read_bytes())
    spec.config.suppress_ids = generation["suppress_tokens"]
    spec.config.suppress_ids_begin = generation["begin_suppress_tokens"]
    spec.config.alignment_heads = generation["alignment_heads"]
    spec.config.lang_ids = sorted(generation["lang_to_id"].values())
    tokenizer = json.loads(published[TOKENIZER].read_bytes())
    ids = tokenizer["model"]["vocab"] | {token["content"]: token["id"] for token in tokenizer["added_tokens"]}
    spec.register_vocabulary(sorted(ids, key=ids.get))
    spec.validate()
    spec.optimize("int8")
    spec.save(str(out))


def _set_encoder(spec: Any, weights: dict[str, Any]) -> None:
    _set_linear(spec.conv1, weights, "encoder.conv1")
    _set_linear(spec.conv2, weights, "encoder.conv2")
    _set_stack(spec, weights, "encoder")


def _set_decoder(spec: Any, weights: dict[str, Any]) -> None:
    spec.embeddings.weight = spec.projection.weight = weights["decoder.embed_tokens.weight"]
    _set_stack(spec, weights, "decoder")
    for number, layer in enumerate(spec.layer):
        name = f"decoder.layers.{number}.encoder_attn"
        _set_attention(layer.attention, weights, name, ("q", "kv", "o"))


def _set_stack(spec: Any, weights: dict[str, Any], stack: str) -> None:
    """Sets what the encoder and the decoder have in common."""
    spec.position_encodings.encodings = weights[f"{stack}.embed_positions.weight"]
    _set_norm(spec.layer_norm, weights, f"{stack}.layer_norm")
    for number, layer in enumerate(spec.layer):
        name = f"{stack}.layers.{number}"
        _set_attention(layer.self_attention, weights, f"{name}.self_attn", ("qkv", "o"))
        _set_norm(layer.ffn.layer_norm, weights, f"{name}.final_layer_norm")
        _set_linear(layer.ffn.linear_0, weights, f"{name}.fc1")
        _set_linear(layer.ffn.linear_1, weights, f"{name}.fc2")


def _set_attention(spec: Any, weights: dict[str, Any], name: str, groups: tuple[str, ...]) -> None:
    """CTranslate2 fuses the projections of each group into one layer."""
    _set_norm(spec.layer_norm, weights, f"{name}_layer_norm")
    for linear, group in zip(spec.linear, groups, strict=True):
        _set_linear(linear, weights, *(f"{name}.{'out' if part == 'o' else part}_proj" for part in group))


def _set_linear(spec: Any, weights: dict[str, Any], *names: str) -> None:
    """Whisper's key projections have no bias, which is the same as a bias of zero."""
    matrices = [weights.pop(f"{name}.weight") for name in names]
    spec.weight = np.concatenate(matrices)
    spec.bias = np.concatenate([weights.get(f"{name}.bias", np.zeros(len(matrices[0]), np.float32)) for name in names])


def _set_norm(spec: Any, weights: dict[str, Any], name: str) -> None:
    spec.gamma, spec.beta = weights[f"{name}.weight"], weights[f"{name}.bias"]
