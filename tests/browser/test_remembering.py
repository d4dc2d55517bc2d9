"""Answers given in the browser, and what the course remembers of them."""

import json

import pytest
from playwright.sync_api import expect

from aifabric_widgets import _progress, cli

pytestmark = pytest.mark.browser

START, TRAFFIC = "00_start_here.ipynb", "02_traffic_patterns.ipynb"


@pytest.fixture(autouse=True)
def no_progress_yet(folder):
    (folder / _progress.FILE_NAME).unlink(missing_ok=True)


def test_answers_outlast_the_tab_and_the_kernel_and_two_lessons_share_them(tab, folder, capsys):
    tab.open(START)
    tab.run_all()
    exercise = tab.card("answer-1")
    for typed, said in [("80 us?!", "cannot be turned"), ("1,0125", "bits"), ("8100 ms", "✓ Right.")]:
        exercise.get_by_role("textbox").fill(typed)
        tab.page.keyboard.press("Enter")
        expect(exercise).to_contain_text(said)
    quiz = tab.card("quiz")
    for option in ("To fetch the next examples", "To agree on how", "Mending the one"):
        quiz.get_by_role("button", name=option).click()
        expect(quiz.get_by_role("button", name=option, pressed=True)).to_be_visible()
    expect(quiz).to_contain_text("Score: 1 of 3 right at the first try. 1 still to answer.")

    tab.command("docmanager:open", path=TRAFFIC)
    tab.wait_for_kernel()
    tab.run_all()
    tab.card("quiz").get_by_role("button").first.click()
    expect(tab.card("quiz")).to_contain_text("4 still to answer")

    tab.page.goto("about:blank")
    tab.server.stop_kernels()
    tab.open(START)
    tab.run_all()
    expect(tab.card("answer-1").get_by_role("textbox")).to_have_value("8100 ms")
    expect(tab.card("progress")).to_contain_text("Go on with 02 · Traffic patterns")
    tab.card("quiz").get_by_role("link", name="Why the GPUs must talk").click()
    expect(tab.page.get_by_role("heading", name="Why the GPUs must talk")).to_be_in_viewport()
    tab.card("progress").get_by_role("link", name="02 · Traffic patterns").first.click()
    tab.page.wait_for_function(f"jupyterapp.shell.currentWidget.title.label === '{TRAFFIC}'")

    assert cli.main(["progress", str(folder), "--json"]) == 0
    first = json.loads(capsys.readouterr().out)["lessons"][0]
    assert (first["quiz"], first["exercises"]["solved"]) == ({"answered": 2, "score": 1, "out_of": 3}, 1)
