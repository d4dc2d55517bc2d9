"""A typed quote, and the bill that it gives, in real JupyterLab."""

import csv

import pytest
from playwright.sync_api import expect

pytestmark = pytest.mark.browser


def test_a_quote_is_typed_and_the_bill_is_saved(show, scratch, tmp_path):
    quote = "AOC, $249.99, <b>Müller</b> & Söhne"
    panel = show("panels.floor_plan()")
    for button in ("Bill", "More"):
        panel.get_by_role("button", name=button, exact=True).click()
    box = panel.get_by_placeholder("AOC, $250")
    box.fill("AOC, cheap")
    box.press("Enter")
    expect(panel.get_by_role("alert")).to_contain_text("Quote 1 has no clear price")
    box.fill(quote)
    box.press("Enter")
    expect(panel.get_by_role("table")).to_contain_text(f"your quote: {quote}")
    with scratch.page.expect_download() as download:
        panel.get_by_role("link", name="Save the bill").click()
    download.value.save_as(tmp_path / "bill.csv")
    rows = csv.DictReader((tmp_path / "bill.csv").read_text(encoding="utf-8-sig").splitlines())
    assert {(row["unit_usd"], row["price_from"]) for row in rows if row["item"].startswith("AOC")} == {
        ("249.99", f"your quote: {quote}")
    }
