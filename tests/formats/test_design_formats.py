"""What each format holds, and what is said about a value that is likely a slip."""

import json
import re
import tomllib
from dataclasses import asdict, fields
from pathlib import Path

import pytest

from aifabric_widgets import catalog
from aifabric_widgets._checks import InputError
from aifabric_widgets.formats import design_file, design_report
from aifabric_widgets.formats._design import keys
from aifabric_widgets.models import Fault, design, frontier

KEPT = {number: Path(__file__).with_name(f"format_{number}.toml") for number in (1, 2)}


def written(format=1, **changes):
    tables = {"job": {"model": '"Llama 3 70B"', "tensor": 4, "pipeline": 4}, "cluster": {"nodes": 32}}
    tables |= {table: tables.get(table, {}) | values for table, values in changes.items()}
    lines = [f"[{table}]\n" + "".join(f"{k} = {v}\n" for k, v in values.items()) for table, values in tables.items()]
    return f"format = {format}\n" + "".join(lines)


def evaluated(**tables):
    return design.evaluate(design_file.loads(written(**tables)))


def test_format_1_has_the_keys_of_its_kept_file_and_no_more():
    kept = tomllib.loads(KEPT[1].read_text(encoding="utf-8"))
    found = {table: set(kept[table]) for table in keys.PARTS} | {"": set(kept), "fault": set().union(*kept["fault"])}
    assert {table: set(names) for table, names in keys.of(1).items()} == found


def test_the_newest_format_can_hold_every_field():
    kinds = keys.PARTS | {"fault": Fault, "gpu": catalog.Gpu, "nic": catalog.Nic, "model": catalog.ModelShape}
    for table, kind in kinds.items():
        assert {each.name for each in fields(kind)} == set(keys.of(keys.NEWEST)[table]) - {"like", "tokens"}


def test_the_kept_file_of_format_2_still_means_what_it_says():
    kept, loaded = tomllib.loads(KEPT[2].read_text(encoding="utf-8")), design_file.load(KEPT[2])
    kept["nic"].pop("like")
    for table, record in {"model": loaded.job.model, "gpu": loaded.cluster.gpu, "nic": loaded.cluster.nic}.items():
        assert json.loads(json.dumps(asdict(record))) == kept[table]
    assert design.evaluate(loaded).step.memory.fits and loaded.cluster.nic_gbps == 200
    assert design_file.loads(design_file.dumps(loaded)) == loaded


@pytest.mark.parametrize("number", KEPT)
def test_a_design_is_saved_in_the_oldest_format_that_holds_it(number):
    assert design_file.dumps(design_file.load(KEPT[number])).startswith(f"format = {number}\n")


def test_a_config_is_found_beside_its_design(tmp_path):
    (tmp_path / "Tiny").mkdir()
    (tmp_path / "Tiny" / "config.json").write_text('{"model_type": "llama", "num_hidden_layers": 12}')
    (tmp_path / "mine.toml").write_text(written(2, job={"model": '"Tiny/config.json"'}))
    loaded = design_file.load(tmp_path / "mine.toml")
    assert (loaded.job.shape.name, loaded.job.shape.layers) == ("Tiny", 12)
    assert design_file.loads(design_file.dumps(loaded)) == loaded


@pytest.mark.parametrize(
    ("table", "key", "typed", "plain"),
    [
        ("fabric", "oversubscription", '"3:1"', 3),
        ("cluster", "nic_gbps", '"200G"', 200),
        ("cluster", "nic_gbps", '"1.6 Tb/s"', 1600),
        ("job", "tokens", '"15.6T"', 15.6e12),
        ("job", "tokens", '"200 billion"', 2e11),
    ],
)
def test_a_value_with_its_unit_is_read(table, key, typed, plain):
    assert design_file.loads(written(**{table: {key: typed}})) == design_file.loads(written(**{table: {key: plain}}))


@pytest.mark.parametrize(
    ("tables", "advice"),
    [
        ({"cluster": {"nodes": 30}}, "With nodes = 30, .* Try nodes = 16 or 32"),
        ({"cluster": {"nodes": 4}, "job": {"model": '"Mixtral 8x7B"', "expert": 4}}, "Try nodes = 8, or change expert"),
        ({"fabric": {"transport": '"Ethernet"'}}, "Did you mean 'roce'"),
        ({"fabric": {"wiring": '"fat tree"'}}, "Did you mean 'top_of_rack'"),
        ({"cluster": {"nic_gbps": 40}}, r"nic_gbps must be .*\(25, 50, 100, 200, 400, 800 or 1600\)"),
        ({"cluster": {"nic_gbps": '"50 GB/s"'}}, "a speed in Gb/s"),
        ({"fabric": {"pxn": 1}}, "pxn must be true or false"),
        ({"fabric": {"oversubscription": "3:1"}}, 'Write a ratio such as 3, or "3:1" in quotes'),
        ({"cluster": {"nic": '"EFA"'}}, r"nic in \[cluster\] needs format = 2"),
        ({"gpu": {"like": '"H100"'}}, r"\[gpu\] needs format = 2"),
        ({"job": {"model": '"config.json"'}}, "config.json needs format = 2"),
        ({"format": 2, "job": {"model": '"gone/config.json"'}}, "gone/config.json: cannot be read"),
        ({"format": 2, "gpu": {"name": '"Ours"'}}, r"In \[gpu\], give architecture, flops_per_s"),
        ({"format": 2, "gpu": {"like": '"H100"', "memory_bytes": 96}}, "memory_bytes must be a number from"),
        ({"format": 2, "model": {"like": '"Llama 3 8B"'}}, r"both in \[job\] and as a table"),
    ],
)
def test_a_mistake_is_told_what_to_write(tables, advice):
    with pytest.raises(InputError, match=advice):
        evaluated(**tables)


@pytest.mark.parametrize(
    ("tables", "advice"),
    [
        ({"job": {"tokens": 15}}, "write 15e12"),
        ({"prices": {"gpu_usd": "27.000"}}, "write 27000"),
        ({"prices": {"port_usd": 45_000}}, "just one"),
        ({"prices": {"optics_factor": 80}}, "write 0.8"),
        ({"fault": {"kind": '"packet_loss"', "loss": 1}}, "write 0.01"),
        ({"running": {"interval_s": 2}}, "in seconds"),
    ],
)
def test_a_likely_slip_is_named_at_the_top_of_the_report(tables, advice):
    result = evaluated(**tables)
    assert advice in design_report.as_dict(result)["warnings"][0]
    assert design_report.as_text(result).split("\n\n")[1].startswith("Warning: ")


@pytest.mark.parametrize("name", design_file.examples())
def test_a_sound_design_gets_no_warning(name):
    assert design.evaluate(design_file.load(design_file.examples()[name])).warnings == ()


def test_a_search_that_would_take_minutes_is_refused():
    job = {"model": '"DeepSeek-V3"', "tensor": 1, "pipeline": 16, "expert": 64, "batch_sequences": 8192}
    with pytest.raises(InputError, match="at most 800,000 flows"):
        frontier.search(design_file.loads(written(job=job, cluster={"nodes": 2048})))


@pytest.mark.parametrize("table", sorted({*keys.PARTS, *keys.RECORDS}))
def test_a_refusal_speaks_only_of_what_a_file_can_hold(table):
    allowed = keys.of(keys.NEWEST)
    values = {"top_of_rack", "rail_optimized", "rail_only", "multi_plane", "ultra_ethernet", "co_packaged"}
    known = (
        {key for names in allowed.values() for key in names}
        | values
        | {each.name for each in fields(catalog.LatentAttention)}
    )
    start = {"gpu": {"like": '"H100"'}, "nic": {"like": '"ConnectX-7"'}}.get(table, {})
    for key in allowed[table]:
        for value in (
            "0",
            "-1",
            "3",
            "40",
            "0.5",
            "1e30",
            "nan",
            "true",
            '"x"',
            "[]",
            "[[1]]",
            "{a = 1}",
            "1979-05-27",
        ):
            text = written(2, **{table: start | {key: value}})
            if table == "model":
                text = text.replace('model = "Llama 3 70B"\n', "") + ("" if key == "like" else 'like = "Mixtral 8x7B"')
            try:
                design_report.as_text(design.evaluate(design_file.loads(text)))
            except InputError as refusal:
                assert set(re.findall(r"[a-z0-9]+(?:_[a-z0-9]+)+", str(refusal))) <= known, (key, value, refusal)
                assert "True or" not in str(refusal)
