import json
from pathlib import Path

import pytest

from aifabric_widgets import catalog
from aifabric_widgets.formats import _architectures, model_config
from aifabric_widgets.models import Cluster, Job, step, transformer

COUNTED = {row["name"]: row for row in json.loads(Path(__file__).with_name("parameter_counts.json").read_text())}
QWEN = json.dumps(COUNTED["Qwen3 235B-A22B"]["config"], indent=2)


@pytest.mark.parametrize("name", COUNTED)
def test_the_count_is_that_of_transformers(name):
    shape = model_config.loads(json.dumps(COUNTED[name]["config"]))
    assert transformer.parameters(shape).total == pytest.approx(COUNTED[name]["total"], rel=0.002)


def test_every_architecture_has_been_counted():
    assert {row["config"]["model_type"] for row in COUNTED.values()} == set(_architectures.DEFAULTS)


def test_qwen_3_is_what_its_name_says():
    counted = transformer.parameters(shape := model_config.loads(QWEN))
    assert (round(counted.total / 1e9), round(counted.active / 1e9), shape.head_size) == (235, 22, 128)


@pytest.mark.parametrize(("architecture", "name"), [("deepseek_v3", "DeepSeek-V3"), ("mixtral", "Mixtral 8x7B")])
def test_a_model_of_the_catalog_takes_as_long_when_read_from_its_config(architecture, name):
    shape = model_config.loads(json.dumps({"model_type": architecture}))
    read, listed = (step.predict(Job(each, pipeline=8, data=8, expert=8), Cluster(nodes=8)) for each in (shape, name))
    assert (read.time_s, read.memory) == (listed.time_s, listed.memory)
    assert shape.head_size is catalog.model(name).head_size is None


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_a_file_as_it_was_saved_or_pasted_reads_the_same(tmp_path, encoding):
    (folder := tmp_path / "Zürich-235B").mkdir()
    (folder / "config.json").write_bytes(QWEN.replace("\n", "\r\n").replace("  ", "\xa0 ").encode(encoding))
    assert model_config.load(folder / "config.json") == model_config.loads(QWEN, name="Zürich-235B")
    assert model_config.load(folder).name == "Zürich-235B"


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ('{"model_type": "mamba"}', "'mamba' is not one that can be read"),
        ('{"model_type": "llama4", "text_config": {}}', "'llama4'"),
        ('{"do_sample": true}', "no model_type"),
        ('{"model_type": "llama", "hidden_size": "big"}', "hidden_size must be a whole number"),
        ('{"model_type": "llama", "hidden_size": NaN}', "hidden_size must be a whole number"),
        ('{"model_type": "gpt2", "n_head": 0}', "n_head must be"),
        ('{"model_type": "mixtral", "num_experts_per_tok": 9}', "num_experts_per_tok must be .* to 8"),
        ('{"model_type": "qwen3_moe", "mlp_only_layers": "0"}', "mlp_only_layers must be"),
        ('{\n"model_type": "llama",,', "Line 2 is not valid JSON"),
        ("<!doctype html>", "web page"),
        (" \n", "empty"),
        ("[]", "not one object"),
        pytest.param("[" * 100_000, "too long", id="nested"),
        pytest.param(" " * 2**21, "larger than 1 MiB", id="large"),
    ],
)
def test_what_cannot_be_read_is_named(tmp_path, text, cause):
    (path := tmp_path / "config.json").write_text(text)
    with pytest.raises(ValueError, match=f"config.json: .*{cause}"):
        model_config.load(path)
