"""What each architecture's config.json calls the sizes of its parts.

Source of the keys and their defaults: the configuration classes of huggingface/transformers 5.27.
"""

from collections.abc import Mapping
from typing import Any

from aifabric_widgets import _checks, catalog

_MOST = 2**20
_DENSE_KEYS = (
    "num_hidden_layers",
    "hidden_size",
    "intermediate_size",
    "num_attention_heads",
    "num_key_value_heads",
    "vocab_size",
)
# Each is what some family, or some release of transformers, calls the key on the left.
_ALSO_CALLED = {
    "num_experts": ("num_local_experts", "n_routed_experts"),
    "num_experts_per_tok": ("experts_per_token",),
    "num_hidden_layers": ("n_layer",),
    "hidden_size": ("n_embd",),
    "intermediate_size": ("n_inner",),
    "num_attention_heads": ("n_head",),
    "n_positions": ("max_position_embeddings",),
}


def _usual(*dense: int | None, **others: int) -> dict[str, Any]:
    return dict(zip(_DENSE_KEYS, dense, strict=True)) | others


def _experts(count: int, for_a_token: int, **others: int) -> dict[str, int]:
    return {"num_experts": count, "num_experts_per_tok": for_a_token, **others}


DEFAULTS = {
    "llama": _usual(32, 4096, 11008, 32, None, 32000),
    "mistral": _usual(32, 4096, 14336, 32, 8, 32000),
    "mixtral": _usual(32, 4096, 14336, 32, 8, 32000) | _experts(8, 2),
    "qwen2": _usual(32, 4096, 22016, 32, 32, 151936),
    "qwen2_moe": _usual(24, 2048, 5632, 16, 16, 151936)
    | _experts(60, 4, moe_intermediate_size=1408, shared_expert_intermediate_size=5632),
    "qwen3": _usual(32, 4096, 22016, 32, 32, 151936, head_dim=128),
    "qwen3_moe": _usual(24, 2048, 6144, 32, 4, 151936) | _experts(128, 8, moe_intermediate_size=768),
    "deepseek_v3": _usual(61, 7168, 18432, 128, 128, 129280)
    | _experts(256, 8, moe_intermediate_size=2048, n_shared_experts=1, first_k_dense_replace=3, topk_group=4)
    | {"q_lora_rank": 1536, "kv_lora_rank": 512, "qk_nope_head_dim": 128, "qk_rope_head_dim": 64, "v_head_dim": 128},
    "gpt_oss": _usual(36, 2880, 2880, 64, 8, 201088, head_dim=64) | _experts(128, 4),
    "gemma2": _usual(26, 2304, 9216, 8, 4, 256000, head_dim=256, tie_word_embeddings=True),
    "phi3": _usual(32, 3072, 8192, 32, None, 32064),
    "gpt2": _usual(12, 768, None, 12, None, 50257, n_positions=1024, tie_word_embeddings=True),
}


class _Config:
    def __init__(self, architecture: str, given: Mapping[str, Any]) -> None:
        self.architecture, self._given = architecture, given

    def value(self, key: str) -> tuple[str, Any]:
        """The key as the file spells it, and its value."""
        spelt = next((each for each in (key, *_ALSO_CALLED.get(key, ())) if each in self._given), None)
        return (spelt, self._given[spelt]) if spelt else (key, DEFAULTS[self.architecture].get(key))

    def size(self, key: str, *, least: int = 1, most: int = _MOST, if_null: int | None = None) -> int:
        spelt, value = self.value(key)
        return if_null if value is None and if_null is not None else _checks.count(spelt, value, least, most)

    def is_on(self, key: str) -> bool:
        spelt, value = self.value(key)
        if not isinstance(value, bool | None):
            raise _checks.refusal(spelt, "true or false", value)
        return bool(value)


def sizes(architecture: str, given: Mapping[str, Any]) -> dict[str, Any]:
    """The fields of a `catalog.ModelShape`."""
    config = _Config(architecture, given)
    hidden, heads = config.size("hidden_size"), config.size("num_attention_heads")
    common = {
        "layers": config.size("num_hidden_layers", most=10_000),
        "hidden": hidden,
        "heads": heads,
        "vocabulary": config.size("vocab_size"),
    }
    if architecture == "gpt2":
        if config.is_on("add_cross_attention") or not config.is_on("tie_word_embeddings"):
            raise _checks.InputError("A gpt2 can be read only with tie_word_embeddings, and no add_cross_attention.")
        feed_forward = config.size("intermediate_size", if_null=4 * hidden)
        positions = config.size("n_positions")
        return common | {"family": "gpt", "feed_forward": feed_forward, "kv_heads": heads, "positions": positions}
    return common | {
        "family": "llama",
        "feed_forward": config.size("intermediate_size"),
        "tied_embeddings": config.is_on("tie_word_embeddings"),
        **_attention(config, hidden, heads),
        **(_expert_sizes(config, common["layers"]) if "num_experts" in DEFAULTS[architecture] else {}),
    }


def _attention(config: _Config, hidden: int, heads: int) -> dict[str, Any]:
    if config.architecture == "deepseek_v3":
        head_size = config.size("qk_nope_head_dim")
        if config.size("v_head_dim") != head_size:
            raise _checks.InputError("A deepseek_v3 can be read only if v_head_dim equals qk_nope_head_dim.")
        latent = catalog.LatentAttention(
            query_rank=config.size("q_lora_rank", least=0, if_null=0),
            kv_rank=config.size("kv_lora_rank"),
            head_size=head_size,
            rotary_size=config.size("qk_rope_head_dim", least=0),
        )
        return {"kv_heads": heads, "latent": latent}
    head_size = config.size("head_dim", if_null=hidden // heads)
    return {
        "kv_heads": config.size("num_key_value_heads", most=heads, if_null=heads),
        "head_size": None if head_size * heads == hidden else head_size,
    }


def _expert_sizes(config: _Config, layers: int) -> dict[str, int]:
    experts = config.size("num_experts", least=0)
    expert_layers = _expert_layers(config, layers)
    if not experts or not expert_layers:
        return {}
    has_its_own_width = "moe_intermediate_size" in DEFAULTS[config.architecture]
    found = {
        "experts": experts,
        "experts_per_token": config.size("num_experts_per_tok", most=experts),
        "expert_layers": expert_layers,
        "expert_feed_forward": config.size("moe_intermediate_size" if has_its_own_width else "intermediate_size"),
    }
    if config.architecture == "deepseek_v3":
        found["shared_experts"] = config.size("n_shared_experts", least=0, if_null=0)
        # Its experts are in groups, one to a node, and a token keeps to this many of them.
        found["expert_nodes"] = config.size("topk_group", if_null=found["experts_per_token"])
    if config.architecture == "qwen2_moe" and (width := config.size("shared_expert_intermediate_size", least=0)):
        found |= {"shared_experts": 1, "shared_feed_forward": width}
    return found


def _expert_layers(config: _Config, layers: int) -> int:
    if config.architecture == "deepseek_v3":
        return max(layers - config.size("first_k_dense_replace", least=0), 0)
    if not config.architecture.startswith("qwen"):
        return layers
    every = config.size("decoder_sparse_step", if_null=1)
    key, listed = config.value("mlp_only_layers")
    dense = set(_checks.listed(key, listed or [], int))
    return sum(layer not in dense for layer in range(every - 1, layers, every))
