"""Maintenance requests in the browser."""

import io

import pytest
from PIL import Image
from playwright.sync_api import expect

from tests.support.files import word
from tests.support.service import ok
from tests.web.support import PHONE, dialog, pick, press

pytestmark = pytest.mark.xdist_group("web")


def test_a_request_goes_from_open_to_completed_on_a_phone(visit, building):
    api, plumber = building.api, f"Plumber {word()}"
    Image.new("RGB", (300, 200), "steelblue").save(photo := io.BytesIO(), "JPEG")
    page = visit(api, "/app/maintenance", refusals=[404], **PHONE)
    press(page, "New request")
    dialog(page).get_by_label("What is wrong?").fill("The tap leaks")
    pick(dialog(page), "Property", building.name)
    dialog(page).get_by_label("Currency").fill("eur")
    dialog(page).get_by_label("Estimate").fill("1.200")
    press(dialog(page), "Open the request")
    expect(dialog(page).get_by_role("alert")).to_contain_text("not a clear amount")
    dialog(page).get_by_label("Estimate").fill("120,50")
    press(dialog(page), "Open the request")

    press(page, "Assign")
    dialog(page).get_by_role("combobox").fill(plumber)
    dialog(page).get_by_role("option", name="Add a new one").click()
    dialog(page).get_by_label("Id in your own system").fill(word())
    press(dialog(page), "Add")
    press(dialog(page), "Assign")
    with page.expect_file_chooser() as chooser:
        press(page, "Add photos")
    chooser.value.set_files({"name": "tap.jpg", "mimeType": "image/jpeg", "buffer": photo.getvalue()})
    expect(page.locator(".cards")).to_contain_text("tap.jpg")
    press(page, "Close the uploads")
    press(page, "Add an expense")
    dialog(page).get_by_label("Amount").fill("130.60")
    press(dialog(page), "Add")
    expect(page.get_by_text("EUR 10.10 over the estimate")).to_be_visible()
    press(page, "Complete")
    dialog(page).get_by_label("Note").fill("New washer")
    press(dialog(page), "Complete")

    story = ["marked it completed", "final cost", "expense of 130.60", "added tap.jpg", f"to {plumber}", "opened"]
    expect(page.locator(".timeline > li")).to_contain_text(story)
    [request] = api.json("/maintenance-requests", propertyId=building.id)["items"]
    assert (request["status"], request["estimatedCost"], request["finalCost"]) == ("COMPLETED", "120.50", "130.60")
    page.get_by_role("link", name="Maintenance").click()
    expect(page.get_by_role("region", name="Completed")).to_contain_text("The tap leaks")


def test_an_edit_that_conflicts_says_what_changed_and_overwrites_nothing_else(visit, building):
    editor = building.user("editor")
    request = ok(editor.post("/maintenance-requests", json={"propertyId": building.id, "description": "A draught"}))
    path = f"/maintenance-requests/{request['requestId']}"
    page = visit(editor, f"/app/maintenance/{request['requestId']}", refusals=[409])
    press(page, "Edit")
    dialog(page).get_by_label("Category").fill("Windows")
    ok(editor.patch(path, json={"priority": "URGENT", "expectedRevision": request["revision"]}))
    press(dialog(page), "Save")
    expect(dialog(page).get_by_role("alert")).to_contain_text("priority is now URGENT")
    press(dialog(page), "Save")

    expect(page.locator(".facts")).to_contain_text("Windows")
    assert editor.json(path)["priority"] == "URGENT"
