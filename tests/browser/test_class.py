"""A class on the shipped JupyterHub configuration, set up as docs/classroom.md says."""

import os
import re
import subprocess
import sys
from contextlib import contextmanager
from urllib.parse import quote

import nbformat
import psutil
import pytest
from playwright.sync_api import expect

from aifabric_widgets import cli
from tools import hub, lab, lessons, screen

pytestmark = pytest.mark.browser

START = "00_start_here.ipynb"
ANSWERS = {"ada": "answer = 810 / 100", "ben": "answer = 1"}


def commit(course):
    for command in (["add", "."], ["commit", "-m", "Lessons"]):
        identity = ["-c", "user.name=Instructor", "-c", "user.email=instructor@example.org"]
        subprocess.run(["git", *identity, *command], cwd=course, check=True, capture_output=True)


@pytest.fixture(scope="module")
def course(folder):
    cli.main(["init", str(folder / "course")])
    subprocess.run(["git", "init", "--initial-branch=main"], cwd=folder / "course", check=True, capture_output=True)
    commit(folder / "course")
    return folder / "course"


@pytest.fixture(scope="module")
def running(browser, folder):
    if not hub.has_proxy():
        refuse = pytest.fail if os.environ.get("AIFABRIC_REQUIRE_BROWSER") else pytest.skip
        refuse("no configurable-http-proxy. With npm on the PATH, `make test` installs it")
    with hub.serve(folder, list(ANSWERS)) as started:
        yield started


@pytest.fixture(scope="module")
def link(running, course):
    page = (lessons.ROOT / "docs" / "classroom.md").read_text(encoding="utf-8")
    path = re.search(r"^http://127.0.0.1:8000(/hub/user-redirect/git-pull\S+)", page, re.M)[1]
    return running.server.url + path.replace("/srv/class/course", quote(str(course)))


@contextmanager
def visitor(browser, running):
    with lab.tab(browser, running.server, stop_kernels=False) as tab:
        yield tab


def log_in(tab, link, name, password):
    tab.page.goto(link)
    tab.page.get_by_label("Username").fill(name)
    tab.page.get_by_label("Password").fill(password)
    tab.page.get_by_role("button", name="Sign in").click(no_wait_after=True)


def reach_the_lesson(tab, name):
    tab.page.wait_for_url(re.compile(f"/user/{name}/lab/"), timeout=3 * lab.TIMEOUT_MS)
    tab.wait_for_kernel()


def source(tab, cell_id):
    cells = tab.page.evaluate("jupyterapp.shell.currentWidget.content.model.toJSON().cells")
    return "".join(next(cell["source"] for cell in cells if cell["id"] == cell_id))


def test_two_students_reach_a_live_panel_and_an_update_keeps_their_edits(browser, running, link, course, folder):
    with visitor(browser, running) as ada, visitor(browser, running) as ben:
        tabs = {"ada": ada, "ben": ben}
        for name, tab in tabs.items():
            log_in(tab, link, name, running.password)
        for name, tab in tabs.items():
            reach_the_lesson(tab, name)
            tab.cell("answer-3").locator(".cm-content").fill(f"{ANSWERS[name]}\nlesson.quiz")
            tab.run_all()
            assert screen.slider_moves_the_picture(tab.panel("slow-link-panel"))
            tab.command("docmanager:save")
            assert tab.outside_requests == []
            tab.page.goto("about:blank")
        (folder / "students" / "ben" / "course" / "glossary.md").unlink()

        notebook = lessons.read(course / START)
        cells = {cell.id: cell for cell in notebook.cells}
        cells["takeaways"].source += "\n- Bring a calculator next week."
        cells["answer-3"].source = cells["answer-3"].source.replace("...", "...  # in seconds")
        nbformat.write(notebook, course / START)
        (course / "week_2.md").write_text("Read lesson 02.\n", encoding="utf-8")
        commit(course)

        for name, tab in tabs.items():
            tab.page.goto(link)
            reach_the_lesson(tab, name)
            assert "calculator" in source(tab, "takeaways")
            assert source(tab, "answer-3").startswith(ANSWERS[name] + "\n")
            copy = folder / "students" / name / "course"
            nbformat.validate(lessons.read(copy / START))
            assert (copy / "week_2.md").is_file() and (copy / "glossary.md").is_file()
            tab.page.goto("about:blank")

        assert ada.page.request.get(f"{running.student('ada').url}/api/contents").ok
        assert ada.page.goto(f"{running.student('ben').url}/lab").status in (403, 404)

    family = [running.process, *running.process.children(recursive=True)]
    sockets = [each for process in family for each in listening(process)]
    assert len(sockets) >= 5 and {each.laddr.ip for each in sockets} <= {"127.0.0.1", "::1"}


def listening(process):
    try:
        return [each for each in process.net_connections() if each.status == psutil.CONN_LISTEN]
    except psutil.NoSuchProcess:
        return []


def test_a_wrong_password_and_a_name_off_the_list_are_refused(browser, running, link):
    with visitor(browser, running) as tab:
        for name, password in [("ada", "not the password"), ("cy", running.password)]:
            log_in(tab, link, name, password)
            expect(tab.page.get_by_text("Invalid username or password")).to_be_visible(timeout=lab.TIMEOUT_MS)


@pytest.mark.parametrize("settings", [{"AIFABRIC_STUDENTS": "ada"}, {"AIFABRIC_CLASS_PASSWORD": "long enough"}])
def test_the_hub_does_not_start_without_both_names_and_a_password(settings, tmp_path):
    inherited = {key: value for key, value in lab.private_home(tmp_path).items() if not key.startswith("AIFABRIC")}
    # --show-config loads the file and starts nothing, so a broken guard opens no port.
    command = [sys.executable, "-m", "jupyterhub", "-f", hub.CONFIG, "--show-config"]
    run = subprocess.run(command, cwd=tmp_path, env=inherited | settings, capture_output=True, text=True)
    assert run.returncode == 1 and "Set AIFABRIC_STUDENTS" in run.stderr
