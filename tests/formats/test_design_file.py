import csv
import json
import os
import re
import tomllib
from dataclasses import replace
from pathlib import Path

import pytest
from hypothesis import assume, example, given
from hypothesis import strategies as st

from aifabric_widgets import catalog, cli
from aifabric_widgets._checks import InputError
from aifabric_widgets.formats import design_file, design_report
from aifabric_widgets.formats._design import keys
from aifabric_widgets.models import Cluster, design
from tools.lessons import ROOT

KEPT = Path(__file__).with_name("format_1.toml")
TEXT = design_file.examples()["enterprise"].read_text(encoding="utf-8")
DESIGN = design_file.loads(TEXT)


@pytest.fixture
def run(tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)

    def command(content, *options):
        Path("mine.toml").write_bytes(content.encode() if isinstance(content, str) else content)
        return cli.main(["design", "mine.toml", *options]), *capsys.readouterr()

    return command


def test_the_kept_file_of_format_1_still_means_what_it_says():
    written, loaded = tomllib.loads(KEPT.read_text(encoding="utf-8")), design_file.load(KEPT)
    assert (loaded.name, loaded.tokens) == (written["name"], written["job"].pop("tokens"))
    parts = [(getattr(loaded, table), written[table]) for table in keys.PARTS]
    for part, values in [*parts, *zip(loaded.faults, written["fault"], strict=True)]:
        assert {key: getattr(part, key) for key in values} == values
    assert design.evaluate(loaded).step.memory.fits
    assert design_file.loads(design_file.dumps(loaded)) == loaded


def test_the_defaults_of_format_1_have_not_moved():
    least = design_file.loads('format = 1\njob.model = "Llama 3 8B"\ncluster.nodes = 2')
    assert (least.name, least.tokens, least.faults) == ("Untitled", 1e12, ())
    for table, start in {
        "job": ("Llama 3 8B", 1, 1, 1, 16, 1, False, 512, 8192, 1, 1, False, True, True),
        "cluster": ("H100", None, 2, 8, 400, None, False, None, 8),
        "fabric": ("rail_optimized", 64, 1, 1, None, 2, "ecmp", 1, False, True, "roce"),
        "floor": (None, None, "cost", "standard"),
        "running": (True, 0, None, 4, 0),
    }.items():
        assert tuple(vars(getattr(least, table)).values())[: len(start)] == start


def test_the_manual_names_every_key_and_its_examples_work(run):
    page = (ROOT / "docs" / "designs.md").read_text(encoding="utf-8")
    named = {key for table, its_keys in keys.of(keys.NEWEST).items() if table for key in its_keys}
    status, out, _ = run(re.search(r"```toml\n(.*?)```", page, re.S)[1], "--json")
    assert status == 0 and [key for key in named | set(json.loads(out)) if f"`{key}`" not in page] == []
    for name in ("designs", "steps"):
        exec(re.search(r"```python\n(.*?)```", (ROOT / "docs" / f"{name}.md").read_text(encoding="utf-8"), re.S)[1], {})


@given(st.text(min_size=1, max_size=30), st.floats(1, 1e18), st.floats(0, 1e6), st.sampled_from(list(catalog.gpus())))
@example("The most tokens", 1e18, 0.0, "H100")
def test_a_design_survives_saving_and_loading(name, tokens, usd, gpu):
    try:
        mine = replace(DESIGN, name=name, tokens=tokens, prices=design.Prices(nic_usd=usd), cluster=Cluster(gpu, 32))
    except InputError:
        assume(False)
    assert design_file.loads(design_file.dumps(mine)) == mine


@pytest.mark.parametrize(
    "content",
    [
        TEXT.encode("utf-8-sig"),
        TEXT.replace("\n", "\r\n").encode("utf-16"),
        TEXT.replace("\n", "\r").encode("utf-16-be"),
        TEXT.replace("[job]", "[ JOB ]")
        .replace("nodes", "Nodes")
        .replace("format", "FORMAT")
        .replace(" = ", "\xa0=\t"),
        TEXT.replace("Llama 3 70B", " llama3-70b ").replace("H100", "h100 ").replace("rail_opt", " Rail-Opt"),
        TEXT.replace("nic_gbps", '" NIC gbps"').replace("32", "32.0").replace("256 GPUs for", " 256  GPUs for"),
        TEXT + "#" * (2**20 - len(TEXT)),
    ],
    ids=range(7),
)
def test_the_same_design_written_another_way_gives_the_same_report(run, content):
    assert run(content) == run(TEXT) and run(TEXT)[0] == 0


MISTAKES = {
    "It is empty": "",
    "is empty": "\ufeff# nothing yet\r\n",
    "larger than 1 MiB": TEXT + "#" * 2**20,
    "begin with format = 1": TEXT.replace("format = 1", ""),
    "in format 3": TEXT.replace("format = 1", "format = 3\nnew_key = 1"),
    "format must be a whole number": TEXT.replace("format = 1", "format = true"),
    "'nodez' is not a key of [cluster]. The nearest is 'nodes'": TEXT.replace("nodes", "nodez"),
    "The nearest is 'fabric'": TEXT.replace("[fabric]", "[fabrik]"),
    "'tp' is not a key of [job]. The nearest is 'tensor'.": TEXT.replace("tensor", "tp"),
    "'gpus' is not a key of [cluster]. The nearest is 'nodes'.": TEXT.replace("nodes", "gpus"),
    "The nearest is 'radix', which goes under [fabric]": TEXT + "raddix = 64",
    "'nodes = 4', is given twice": TEXT.replace("nodes = 32", "nodes = 32\nnodes = 4"),
    "'[job]', is given twice": TEXT + "[job]",
    "pxn must be true or false": TEXT.replace("queue_pairs = 16", 'pxn = "no"'),
    "For the fault shared_nic, count": TEXT.replace("nodes = 32", "nodes = 32\nnics_per_node = 1")
    + '[[fault]]\nkind = "shared_nic"',
    "or choose a GPU with more memory": TEXT.replace("70B", "405B").replace("[job]", "[job]\nrecompute = true"),
    "has 80 layers for 4 stages": TEXT.replace("interleave = 4", "interleave = 21"),
    "Move it under [fabric]": TEXT + "radix = 64",
    "nodes is given twice": TEXT.replace("nodes = 32", "nodes = 32\nNodes = 4"),
    "Did you mean 'H100'": TEXT.replace("H100", "H1000"),
    "[cluster] needs nodes": TEXT.replace("nodes = 32", ""),
    "In [cluster], nodes must be": TEXT.replace("32", "-1"),
    "In [job], tensor must be": TEXT.replace("tensor = 4", "tensor = nan"),
    "In [job], model must be": TEXT.replace('"Llama 3 70B"', "{ layers = 3 }"),
    "Try nodes = 24 or 48, or change tensor": TEXT.replace("pipeline = 4", "pipeline = 3"),
    "the job's 32 GPUs": TEXT.replace("tensor = 4", "tensor = 4\ndata = 2"),
    "of memory on a GPU that has 85.5 GB": TEXT.replace("70B", "405B"),
    "out of order": TEXT.replace("ecmp", "spray"),
    "Three tiers of 4-port switches": TEXT.replace("queue_pairs = 16", "radix = 4"),
    "hardly ever finish": TEXT + "[running]\ninterval_s = 1e11",
    "In [[fault]], kind must be": TEXT + "[[fault]]\ncount = 1",
    "number of faults": TEXT + '[[fault]]\nkind = "straggler"\n' * 9,
    "cannot be dead": TEXT + '[[fault]]\nkind = "dead_spine"\ncount = 99',
    "must be one table": TEXT.replace("[floor]", "[[floor]]"),
    "quotes round 32": TEXT.replace("32", '"32"'),
    "Line 14, 'gpu = H100'": TEXT.replace('"H100"', "H100"),
    "printable": TEXT.replace("256 GPUs", "\\u001b[2J"),
    "Save the file as UTF-8": TEXT.replace("GPUs", "é").encode("cp1252"),
    "lines of 1,000": "a." * 400_000 + "a = 1",
    "nested too deeply": "a = " + ("[" * 900 + "\n") * 9,
}


@pytest.mark.parametrize("words", MISTAKES)
def test_a_mistake_gets_one_clear_line(run, words):
    status, out, error = run(MISTAKES[words], "--bom", "bill.csv")
    assert (status, out) == (2, "") and not Path("bill.csv").exists()
    assert (
        words in error and error.startswith("aifabric: mine.toml: ") and error[:-1].isprintable() and len(error) < 320
    )


@given(st.data())
def test_any_value_under_any_key_is_used_or_refused_in_words(data):
    lines = KEPT.read_text(encoding="utf-8").splitlines()
    row = data.draw(st.sampled_from([row for row, line in enumerate(lines) if " = " in line]))
    value = data.draw(
        st.sampled_from(["0", "1", "-1", "1e-300", "1e300", "inf", '"x"', "[]", "{}", "2026-01-01", "true"])
    )
    lines[row] = f"{lines[row].split(' = ')[0]} = {value}"
    try:
        result = design.evaluate(design_file.loads("\n".join(lines)))
    except InputError:
        return
    assert json.loads(json.dumps(design_report.as_dict(result), allow_nan=False))["step_time_s"] > 0


@pytest.mark.parametrize("name", design_file.examples())
def test_a_shipped_design_reports_totals_that_add_up(name, capsys):
    assert cli.main(["design", name, "--json"]) == 0
    report = json.loads(capsys.readouterr().out)
    assert report["version"] == 1 and report["step_time_s"] == pytest.approx(sum(report["step_parts_s"].values()))
    assert report["cost_usd"] == pytest.approx(sum(line["cost_usd"] for line in report["bill"]))


@pytest.mark.parametrize("name", ["=1+1", " +A1", "-2", "@SUM(A1)", 'a";=1+1', "a, =B2", "\uff1d1", "Zürich, hall 2"])
def test_no_name_becomes_a_formula_whatever_the_separator(run, name):
    assert run(design_file.dumps(replace(DESIGN, name=name)), "--bom", "bill.csv")[0] == 0
    content = Path("bill.csv").read_bytes()
    lines = content.decode("utf-8-sig").splitlines()
    for separator in ",;":
        cells = [cell.strip(' "') for row in csv.reader(lines, delimiter=separator) for cell in row]
        assert not [cell for cell in cells if cell.startswith(tuple("=+-@\uff1d"))]
    rows = list(csv.DictReader(lines))
    assert content.startswith(b"\xef\xbb\xbf") and {row["design"].replace("'", "") for row in rows} == {name.strip()}
    assert sum(int(row["cost_usd"]) for row in rows) == pytest.approx(design.evaluate(DESIGN).cost_usd, abs=len(rows))


def test_the_bill_replaces_a_file_only_when_asked_and_never_the_design(run):
    Path("bill.csv").write_text("mine")
    status, out, error = run(TEXT, "--bom", "bill.csv")
    assert (status, out, Path("bill.csv").read_text()) == (2, "", "mine") and "--force" in error
    assert run(TEXT, "--bom", "bill.csv", "--force")[0] == run(TEXT, "--bom", "bill.csv")[0] == 0
    for target, words in {
        "./mine.toml": "design itself",
        ".": "not an ordinary file",
        "no/such.csv": "Cannot write",
    }.items():
        status, _, error = run(TEXT, "--bom", target, "--force")
        assert status == 2 and words in error and Path("mine.toml").read_text(encoding="utf-8") == TEXT


@pytest.mark.parametrize("has_links", [True, False])
def test_saving_replaces_only_when_asked(tmp_path, monkeypatch, has_links):
    if not has_links:
        monkeypatch.delattr(os, "link")
    path, other = tmp_path / "mine.toml", replace(DESIGN, name="Other")
    design_file.save(DESIGN, path)
    with pytest.raises(InputError, match="exists already"):
        design_file.save(other, path)
    assert design_file.load(path) == DESIGN
    design_file.save(other, path, overwrite=True)
    assert design_file.load(path) == other and list(tmp_path.iterdir()) == [path]


def test_a_full_disk_leaves_the_old_file_and_nothing_else(tmp_path, monkeypatch):
    def full(_):
        raise OSError(28, "No space left on device")

    (tmp_path / "old.toml").write_text("old")
    monkeypatch.setattr(os, "fsync", full)
    for name in ("old.toml", "new.toml"):
        with pytest.raises(InputError, match="No space left"):
            design_file.save(DESIGN, tmp_path / name, overwrite=True)
    assert {path.name: path.read_text() for path in tmp_path.iterdir()} == {"old.toml": "old"}


def test_what_cannot_be_read_or_written_is_explained(tmp_path):
    for path in (tmp_path, tmp_path / "missing.toml"):
        with pytest.raises(InputError, match="cannot be read"):
            design_file.load(path)


def test_a_shipped_name_ignores_letter_case_as_other_names_do(capsys):
    assert cli.main(["design", "SuperPOD"]) == 0 and "A SuperPOD of" in capsys.readouterr().out
