from playwright.sync_api import expect

from tests.support.batches import batch
from tests.support.files import word
from tests.support.papers import bill, document, supplier
from tests.web.support import page_of, press


def cut(page, number):
    return page.get_by_role("button", name=f"Cut before page {number}")


def test_proposed_cuts_are_moved_by_key_and_by_dragging_and_then_accepted(visit, building):
    source = building.add("stack.pdf", batch(bill(supplier()), bill(supplier()), word(), word(), word()))
    page = visit(building.user("editor"), f"{page_of(source)}/split")
    summary = page.locator(".split [role=status]")
    expect(summary).to_have_text("Documents start on pages 1, 2")
    cut(page, 2).press("ArrowRight")
    expect(summary).to_have_text("Documents start on pages 1, 3")
    cut(page, 3).drag_to(page.get_by_role("link", name="Enlarge page 4"))
    expect(summary).to_have_text("Documents start on pages 1, 4")
    cut(page, 2).click()
    press(page, "Split into 3 documents")
    page.wait_for_url(f"**{page_of(source)}")
    assert [part["pages"] for part in document(building.api, source)["parts"]] == [[1], [2, 3], [4, 5]]


def test_a_long_batch_is_noticed_from_its_first_pages_alone(visit, building):
    bills = [bill(supplier()) for _ in range(3)]
    source = building.add("stack.pdf", batch(*bills[:2], *(word() for _ in range(30)), bills[2]))
    page = visit(building.user("editor"), page_of(source))
    expect(page.locator(".desk-notices")).to_contain_text("This seems to hold at least 2 papers.")
    page.get_by_role("link", name="See the cuts").click()
    expect(page.locator(".split [role=status]")).to_have_text("Documents start on pages 1, 2, 33")


def test_a_batch_says_so_and_its_parts_lead_back_to_it(visit, building):
    source = building.add("stack.pdf", batch(bill(supplier()), bill(supplier())), title="The stack")
    page = visit(building.user("editor"), page_of(source))
    expect(page.locator(".desk-notices")).to_contain_text("This seems to hold 2 papers.")
    page.get_by_role("link", name="See the cuts").click()
    press(page, "Split into 2 documents")
    expect(page.locator(".desk-notices")).to_contain_text("This file was split into 2 documents")
    building.api.idle()
    second = document(building.api, source)["parts"][1]
    page.locator(f"a[href='{page_of(second)}']").click()
    expect(page.get_by_role("heading", level=1)).to_have_text(second["title"])
    press(page, "Details")
    expect(page.get_by_role("link", name="The stack")).to_have_attribute("href", page_of(source))
