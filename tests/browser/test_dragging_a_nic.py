"""A handle that moves a menu, in a real browser."""

import re

import pytest
from playwright.sync_api import expect

pytestmark = pytest.mark.browser


def middle(part):
    box = part.bounding_box()
    return box["x"] + box["width"] / 2, box["y"] + box["height"] / 2


def test_a_nic_is_dragged_to_another_slot_and_two_devices_are_clicked(scratch, show):
    panel, mouse = show("panels.server_path()"), scratch.page.mouse
    readout = panel.locator(".aif-readout")
    slot = middle(panel.get_by_role("button", name="Put NIC 0 on the next switch"))
    mouse.move(*middle(panel.get_by_role("slider", name="Drag NIC 0")))
    mouse.down()
    mouse.move(*slot, steps=20)
    mouse.up()
    expect(readout).to_contain_text("NODE")
    panel.get_by_role("button", name=re.compile("^GPU 2")).click()
    expect(readout).to_contain_text("PIX")
    panel.get_by_role("button", name=re.compile("^NIC 6")).click()
    expect(readout).to_contain_text("SYS")
