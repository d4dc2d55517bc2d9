import tomllib

import pytest

from aifabric_widgets import _files, catalog
from aifabric_widgets.models.evidence import _collective_runs


@pytest.mark.parametrize("path", sorted(_files.shipped("data").glob("*.toml")), ids=lambda path: path.name)
def test_every_record_has_a_source_and_a_basis(path):
    (records,) = tomllib.loads(path.read_text(encoding="utf-8")).values()
    assert records
    for record in records:
        assert len(record["source"]) > 5
        assert record["basis"] in ("datasheet", "measured", "simulated", "assumed")
        assert set(record.get("assumed", [])) <= {*record, "memory_bytes", "matmul_share"}


def test_names_ignore_case_and_spaces():
    assert catalog.gpu(" gb200 ").name == "GB200"
    assert catalog.model("llama 3 70b").layers == 80


def test_the_two_tables_agree_on_nvlink():
    for gpu in ("H100", "B200"):
        link = catalog.link(f"NVLink, {gpu}")
        assert link.gbps * 1e9 / 8 == catalog.gpu(gpu).nvlink_bytes_per_s == link.sold_number * 1e9 / 2


def test_a_cluster_has_one_run_of_each_collective_and_one_kind_of_hardware():
    runs = _collective_runs.runs()
    assert len({(run.name, run.collective) for run in runs}) == len(runs)
    assert len({(run.name, str(run.hardware)) for run in runs}) == len({run.name for run in runs})


def test_no_validation_run_shares_a_repository_with_a_calibration_run():
    def origins(calibration):
        return {tuple(r.source.split("/")[2:5]) for r in _collective_runs.runs() if r.calibration == calibration}

    assert origins(True) and origins(False)
    assert not origins(True) & origins(False)
