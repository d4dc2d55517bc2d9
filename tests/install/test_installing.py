"""Each way of installing the course, in a new environment, away from the checkout."""

import os
import re
import shutil
import subprocess
import sys
import tomllib

import pytest
from playwright.sync_api import expect

from tools import lab, lessons, screen

pytestmark = pytest.mark.install

FIRST = "00_start_here.ipynb"


def run(*command, **options):
    done = subprocess.run(command, capture_output=True, text=True, **options)
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout


def new_environment(folder):
    run(sys.executable, "-m", "venv", folder)
    return folder / ("Scripts" if os.name == "nt" else "bin")


def pip_install(programs, *arguments, **options):
    run(programs / "python", "-m", "pip", "install", "--no-compile", *arguments, **options)


def lowest_allowed():
    project = tomllib.loads((lessons.ROOT / "pyproject.toml").read_text(encoding="utf-8"))["project"]
    return ["==".join(re.match(r"([\w-]+)>=([\d.]+)", each).groups()) for each in project["dependencies"]]


@pytest.fixture(scope="module")
def source(tmp_path_factory):
    """The working tree as a repository of its own, uncommitted changes included."""
    if not shutil.which("git") or not (lessons.ROOT / ".git").exists():
        pytest.skip("needs git and a clone")
    copy = tmp_path_factory.mktemp("source")
    for name in run("git", "ls-files", "--cached", "--others", "--exclude-standard", cwd=lessons.ROOT).splitlines():
        if (lessons.ROOT / name).is_file():
            (copy / name).parent.mkdir(parents=True, exist_ok=True)
            shutil.copy(lessons.ROOT / name, copy / name)
    identity = ["-c", "user.name=test", "-c", "user.email=test@example.invalid", "-c", "commit.gpgsign=false"]
    for command in (["init"], ["add", "."], [*identity, "commit", "-m", "Copy"]):
        run("git", *command, cwd=copy)
    return copy


@pytest.fixture(scope="module", params=["wheel", "git"])
def aifabric(request, source, tmp_path_factory):
    """The wheel gets the oldest release that we allow of each dependency, and the clone gets the newest."""
    folder = tmp_path_factory.mktemp(request.param)
    if request.param == "wheel":
        run(sys.executable, "-m", "build", "--outdir", folder, source)
    programs = new_environment(folder / "environment")
    pip_install(
        programs,
        *([*folder.glob("*.whl"), *lowest_allowed()] if request.param == "wheel" else [f"git+{source.as_uri()}"]),
    )
    return programs / "aifabric"


@pytest.fixture(scope="module")
def binder(source, tmp_path_factory):
    """What repo2docker does with binder/, on top of the JupyterLab that its base image has."""
    folder = tmp_path_factory.mktemp("binder")
    programs = new_environment(folder / "environment")
    pip_install(programs, "jupyterlab==4.4.*")
    pip_install(programs, "--requirement", "binder/requirements.txt", cwd=source)
    path = {"PATH": f"{programs}{os.pathsep}{os.environ['PATH']}"}
    run("bash", "binder/postBuild", cwd=source, env=lab.private_home(folder) | path)
    return programs, folder


def assert_opens_on_a_live_first_lesson(browser, server, path):
    with lab.tab(browser, server) as tab:
        tab.visit(path)
        assert tab.page.evaluate("jupyterapp.shell.currentWidget.title.label") == FIRST
        tab.page.get_by_role("button", name="Start the lesson").first.click()
        assert screen.slider_moves_the_picture(tab.panel("slow-link-panel"))
        assert tab.outside_requests == []
        assert tab.page.locator(".Toastify__toast").count() == 0


def test_init_and_validate(aifabric, tmp_path):
    run(aifabric, "init", "mine", cwd=tmp_path)
    for path in [*lessons.paths(), lessons.ROOT / "notebooks" / "glossary.md"]:
        assert (tmp_path / "mine" / path.name).read_bytes() == path.read_bytes()
    assert " 0 outside tolerance" in run(aifabric, "validate", cwd=tmp_path)


def test_export_design_and_every_panel(aifabric, tmp_path):
    assert run(aifabric, "export", "pages", cwd=tmp_path).startswith("Wrote ")
    assert "Bill of materials" in run(aifabric, "design", "superpod", cwd=tmp_path)
    check = "from aifabric_widgets import panels; print({make().error for make in panels.ALL.values()})"
    assert run(aifabric.with_name("python"), "-c", check, cwd=tmp_path).endswith("{None}\n")


def test_lab_serves_the_default_folder(aifabric, tmp_path):
    with lab.serve([aifabric, "lab"], cwd=tmp_path) as server:
        assert FIRST in [file["name"] for file in server.api("contents")["content"]]
    assert [path.name for path in tmp_path.iterdir()] == ["aifabric-lessons"]


@pytest.mark.browser
def test_lab_opens_on_the_first_lesson(browser, aifabric, tmp_path):
    with lab.serve([aifabric, "lab", "mine"], cwd=tmp_path) as server:
        assert_opens_on_a_live_first_lesson(browser, server, "/")


def test_present_needs_no_further_install(aifabric, tmp_path):
    with lab.serve([aifabric, "present", "talk"], cwd=tmp_path) as server:
        assert "talk.ipynb" in [file["name"] for file in server.api("contents")["content"]]
        for name in ("deck.js", "deck.css"):
            assert b"deck-stage" in server.fetch(f"voila/templates/deck/static/{name}")
    assert list(tmp_path.iterdir()) == []


def test_binder_installs_the_package(binder, tmp_path):
    programs, _ = binder
    check = "from aifabric_widgets.course import check_setup; check_setup()"
    assert run(programs / "python", "-c", check, cwd=tmp_path) == "Ready.\n"


@pytest.mark.browser
def test_binder_opens_on_the_first_lesson(browser, binder, source):
    programs, home = binder
    with lab.serve([programs / "jupyter-lab"], cwd=source, home=home) as server:
        assert_opens_on_a_live_first_lesson(browser, server, "/lab")


@pytest.mark.browser
def test_on_binder_progress_is_downloaded_and_brought_back(browser, binder, source, tmp_path):
    programs, home = binder
    with lab.serve([programs / "jupyter-lab"], cwd=source, home=home) as server, lab.tab(browser, server) as tab:
        tab.open(f"notebooks/{FIRST}")
        assert server.api(f"contents/notebooks/{FIRST}")["content"]["cells"][1]["metadata"]["trusted"]
        tab.run_all()
        tab.panel("slow-link-panel").get_by_role("button", name="Link 0 to 1").click()
        expect(tab.panel("slow-link-panel")).to_contain_text("3.24 s")
        tab.card("quiz").get_by_role("button", name="Mending the one").click()
        progress = tab.card("progress")
        expect(progress).to_contain_text("quiz score 1 of 1")
        with tab.page.expect_download() as download:
            progress.get_by_role("button", name="Download my progress").click()
        download.value.save_as(tmp_path / "kept")

        (source / "notebooks" / "aifabric-progress.jsonl").unlink()
        with tab.page.expect_file_chooser() as chooser:
            progress.get_by_role("button", name="Bring it back").click()
        chooser.value.set_files(tmp_path / "kept")
        expect(progress).to_contain_text("Answers brought back: 1.")
        expect(progress).to_contain_text("quiz score 1 of 1")
