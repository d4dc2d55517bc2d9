"""Write the parameter counts that tests/formats/test_model_config.py holds `model_config` to.

They are counted by `transformers` on its meta device. It is not one of the project's dependencies:

    pip install torch transformers && python tools/count_parameters.py
"""

import json
import random
from importlib import import_module
from pathlib import Path
from typing import Any

_TARGET = Path(__file__).parents[1] / "tests" / "formats" / "parameter_counts.json"
_KEYS = ("num_hidden_layers", "hidden_size", "intermediate_size", "num_attention_heads", "num_key_value_heads")
_SMALL_QWEN = {"vocab_size": 151936, "tie_word_embeddings": True}

# Sizes from each model's own config.json. What is left out has its class's default.
_PUBLISHED: dict[str, tuple[str, tuple[int, ...], dict[str, Any]]] = {
    "Llama 3.1 405B": ("llama", (126, 16384, 53248, 128, 8), {"vocab_size": 128256}),
    "Llama 3.2 1B": ("llama", (16, 2048, 8192, 32, 8), {"vocab_size": 128256, "tie_word_embeddings": True}),
    "Mistral NeMo": ("mistral", (40, 5120, 14336, 32, 8), {"vocab_size": 131072, "head_dim": 128}),
    "Mixtral 8x22B": ("mixtral", (56, 6144, 16384, 48, 8), {"num_local_experts": 8}),
    "Qwen2.5 0.5B": ("qwen2", (24, 896, 4864, 14, 2), _SMALL_QWEN),
    "Qwen2 57B-A14B": (
        "qwen2_moe",
        (28, 3584, 18944, 28, 4),
        {"num_experts": 64, "num_experts_per_tok": 8, "moe_intermediate_size": 2560}
        | {"shared_expert_intermediate_size": 20480},
    ),
    "Qwen3 0.6B": ("qwen3", (28, 1024, 3072, 16, 8), _SMALL_QWEN),
    "Qwen3 235B-A22B": (
        "qwen3_moe",
        (94, 4096, 12288, 64, 4),
        {"head_dim": 128, "num_experts": 128, "moe_intermediate_size": 1536},
    ),
    "Kimi K2": (
        "deepseek_v3",
        (61, 7168, 18432, 64, 64),
        {"n_routed_experts": 384, "first_k_dense_replace": 1, "vocab_size": 163840},
    ),
    "gpt-oss-20b": ("gpt_oss", (24, 2880, 2880, 64, 8), {"num_local_experts": 32}),
    "Gemma 2 27B": ("gemma2", (46, 4608, 36864, 32, 16), {"head_dim": 128}),
    "Phi-3 medium": ("phi3", (40, 5120, 17920, 40, 10), {}),
    "GPT-2 XL": ("gpt2", (), {"n_layer": 48, "n_embd": 1600, "n_head": 25}),
}


def _shuffled(architecture: str, rng: random.Random) -> dict[str, Any]:
    """Sizes that no model has, so that a key that is misread cannot hide behind its default."""
    layers, heads, hidden = rng.randint(4, 12), rng.choice([8, 16]), rng.choice([1024, 1536, 2048])
    config: dict[str, Any] = {"model_type": architecture, "vocab_size": rng.randint(33_000, 90_000)}
    if architecture == "gpt2":
        return config | {"n_layer": layers, "n_embd": hidden, "n_head": heads, "n_inner": 3000, "n_positions": 8192}
    config |= dict(zip(_KEYS, (layers, hidden, rng.randint(2000, 6000), heads, rng.choice([2, heads])), strict=True))
    config["tie_word_embeddings"] = rng.random() < 0.5
    if architecture == "deepseek_v3":
        config |= {"q_lora_rank": rng.choice([None, 700]), "kv_lora_rank": 300, "num_key_value_heads": heads}
        config |= {"n_routed_experts": 16, "n_shared_experts": 2, "first_k_dense_replace": 2}
    else:
        config["head_dim"] = rng.choice([32, 192])
    if architecture in ("mixtral", "gpt_oss"):
        config["num_local_experts"] = rng.randint(5, 12)
    if architecture.endswith("moe"):
        config |= {"num_experts": 12, "decoder_sparse_step": rng.choice([1, 2]), "mlp_only_layers": [1, 2]}
    if architecture.endswith(("moe", "v3")):
        config["moe_intermediate_size"] = rng.randint(400, 900)
    return config


def _count(config: dict[str, Any]) -> int:
    torch, transformers = import_module("torch"), import_module("transformers")
    with torch.device("meta"):
        model = transformers.AutoModelForCausalLM.from_config(transformers.AutoConfig.for_model(**config))
    return sum(each.numel() for each in model.parameters())


def main() -> None:
    rng, configs = random.Random(0), {}
    for name, (architecture, dense, others) in _PUBLISHED.items():
        configs[name] = {"model_type": architecture, **dict(zip(_KEYS, dense, strict=False)), **others}
        configs[f"{architecture}, all defaults"] = {"model_type": architecture}
        configs |= {f"{architecture}, odd sizes {n}": _shuffled(architecture, rng) for n in (1, 2, 3)}
    rows = [json.dumps({"name": name, "total": _count(config), "config": config}) for name, config in configs.items()]
    _TARGET.write_text("[\n" + ",\n".join(rows) + "\n]\n")


if __name__ == "__main__":
    main()
