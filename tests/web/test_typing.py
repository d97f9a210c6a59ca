"""Typing is never lost, and one gesture does one thing."""

import pytest
from playwright.sync_api import expect

from tests.support.files import word
from tests.support.service import ok, until
from tests.web.support import (
    BILL,
    alert,
    desk_loaded,
    desk_of,
    dialog,
    drop,
    edit,
    go,
    line,
    lines_of,
    page_of,
    press,
    request_page,
)

pytestmark = pytest.mark.xdist_group("web")

PASSWORD = "a long password"


def sign_in(page, user):
    page.get_by_label("Name", exact=True).fill(user.name)
    page.get_by_label("Password", exact=True).fill(PASSWORD)
    press(page, "Sign in")


def end_session(page):
    assert page.request.delete("/auth/session", headers={"Origin": page.evaluate("location.origin")}).ok


@pytest.mark.parametrize("target", [".choice:nth-child(2)", "[data-ref=accept]"])
def test_a_double_click_settles_one_flag(visit, building, target):
    page = visit(building.user("reviewer"), desk_of(building.scan(BILL)))
    expect(page.locator(".sheet img")).to_be_visible()
    page.locator(target).dblclick(delay=40)
    expect(page.get_by_text("Flag 2 of 3")).to_be_visible()
    expect(page.locator(".choice[aria-pressed=true]")).to_contain_text("as read")
    expect(page.locator(".desk-progress")).to_contain_text("1 of 3 checked")


def test_a_double_tap_settles_one_flag(visit, building):
    page = visit(building.user("reviewer"), desk_of(building.scan(BILL)))
    expect(page.locator("[data-ref=accept]")).to_be_enabled()
    # Safari's taps, which Chromium would count as a double click.
    page.locator("[data-ref=accept]").evaluate("""(button) => {
        for (const _ of [1, 2]) {
            button.dispatchEvent(new PointerEvent("pointerdown", { pointerType: "touch", bubbles: true }));
            button.dispatchEvent(new MouseEvent("click", { detail: 1, bubbles: true }));
        }
    }""")
    expect(page.locator(".desk-progress")).to_contain_text("1 of 3 checked")


@pytest.mark.parametrize("by", ["mouse", "keyboard"])
def test_the_second_press_of_approve_does_not_approve_the_next_document(visit, building, by):
    first, second = (building.scan(f"A plain {it}") for it in ("letter", "notice"))
    page = visit(building.user("reviewer"), desk_of(first))
    desk_loaded(page)
    approvals = []
    page.on("request", lambda it: it.url.endswith("/approve") and approvals.append(it.url))
    if by == "keyboard":  # Time all but stands still, so that any two presses are close.
        page.evaluate("() => { let now = 1e6; performance.now = () => (now += 0.01); }")
    page.get_by_role("button", name="Approve").click()
    expect(page.locator(".lines")).to_have_text("A plain notice")
    if by == "keyboard":
        page.keyboard.press("Control+Enter")
    else:
        page.mouse.down(click_count=2)
        page.mouse.up(click_count=2)
    edit(page, "notice", "Still on the desk")
    assert len(approvals) == 1 and building.api.status(second)["state"] == "review_required"


def test_two_tabs_on_one_review_share_their_edits(visit, building):
    reviewer, scan = building.user("reviewer"), building.scan("The rent is low\nThe flat is warm")
    one = visit(reviewer, desk_of(scan))
    two = one.context.new_page()
    two.goto(desk_of(scan))
    expect(two.locator(".lines li")).to_have_count(2)
    edit(one, "rent", "The rent is high")
    expect(two.locator(".lines")).to_contain_text("The rent is high")
    edit(two, "flat", "The flat is cold")
    expect(one.locator(".desk-progress")).to_contain_text("2 edits")
    one.keyboard.press("Control+Enter")
    assert lines_of(reviewer, scan) == ["The rent is high", "The flat is cold"]


def test_a_typed_fix_stays_among_the_suggestions(visit, building):
    page = visit(building.user("reviewer"), desk_of(building.scan(BILL)))
    expect(line(page)).to_be_focused()
    page.keyboard.type("CBG-7731")
    typed = line(page).input_value()
    page.keyboard.press("ArrowDown")
    expect(line(page)).not_to_have_value(typed)
    expect(page.locator(".choice").last).to_have_text("CBG-7731typed")
    page.keyboard.press("ArrowUp")
    expect(line(page)).to_have_value(typed)


def test_signing_out_asks_first_and_keeps_edits_also_while_a_colleague_uses_the_browser(visit, building):
    ada, bea = (building.user("reviewer", password=PASSWORD) for _ in "ab")
    scan = building.scan("The rent is low")
    page = visit(ada, desk_of(scan), refusals=[401])
    edit(page, "rent", "The rent is high")
    press(page, "Account")
    press(page, "Sign out")
    expect(dialog(page)).to_contain_text("unsaved edits in 1 document")
    press(dialog(page), "Sign out")

    sign_in(page, bea)
    page.get_by_role("link", name="1 Waiting for review").click()
    press(page, "One at a time")
    expect(page.locator(".lines")).to_have_text("The rent is low")
    press(page, "Account")
    press(page, "Sign out")
    sign_in(page, ada)
    page.get_by_role("link", name="Open my edits").click()
    expect(page.locator(".lines")).to_contain_text("The rent is high")


def test_edits_that_lost_a_race_are_found_again_from_the_document(visit, building):
    reviewer, scan = building.user("reviewer"), building.scan("The rent is low\nStray mark")
    page = visit(reviewer, desk_of(scan))
    edit(page, "rent", "The rent is high")
    page.goto("/app/documents")
    stray = building.api.review(scan)["files"][0]["pages"][0]["lines"][1]
    dropped = {"lineId": stray["lineId"], "expectedLineSha256": stray["lineSha256"], "text": ""}
    building.api.approve(scan, corrections=[dropped])
    go(page, page_of(scan))
    page.get_by_role("link", name="Open my edits").click()
    press(page, "Carry my edits into a revision")
    expect(page.locator(".lines")).to_contain_text("The rent is high")
    page.keyboard.press("Control+Enter")
    expect(page.locator(".document .lines")).to_have_text("The rent is high")
    expect(page.get_by_role("link", name="Open my edits")).to_have_count(0)


def dropped_and_held(page, folder):
    """Drops eight files. Returns the list of the uploads that have begun, none of which is let through."""
    begun = []
    for number in range(8):
        (folder / f"note-{number}.txt").write_text(word())
    page.route(lambda url: url.endswith("/documents"), lambda route: begun.append(route))
    drop(page, folder)
    press(dialog(page), "Add 8 files")
    expect(page.get_by_label("Uploads", exact=True)).to_contain_text("8 to send")
    return begun


def test_a_drop_goes_on_after_a_session_has_ended(visit, building, tmp_path):
    editor = building.user("editor", password=PASSWORD)
    page = visit(editor, f"/app/documents?entityType=property&entityId={building.id}", refusals=[0, 401])
    dropped_and_held(page, tmp_path)
    end_session(page)
    page.unroute_all()
    expect(page.get_by_role("alert")).to_contain_text("Sign in again to go on with the 8 uploads not yet sent")
    expect(page.get_by_role("heading", name="Documents", exact=True)).to_be_hidden()
    sign_in(page, editor)
    expect(page.get_by_label("Uploads", exact=True)).to_contain_text("8 done")
    assert editor.json("/overview")["documents"] == 8


def test_files_that_a_reload_left_unsent_are_named(visit, building, tmp_path):
    page = visit(building.user("editor"), "/", refusals=[0, 403])
    page.on("dialog", lambda it: it.accept())
    dropped_and_held(page, tmp_path)
    page.reload()
    expect(page.get_by_role("region", name="Not added")).to_contain_text("8 files were not added")
    expect(page.get_by_role("listitem").filter(has_text="note-7.txt")).to_contain_text("Add it again")


def test_an_open_form_outlives_esc_back_and_the_end_of_the_session(visit, building):
    editor = building.user("editor", password=PASSWORD)
    request = building.request()
    page = visit(editor, "/", refusals=[401])
    expect(page.get_by_role("searchbox")).to_be_visible()
    go(page, request_page(request))
    press(page, "Edit")
    dialog(page).get_by_label("What is wrong?").fill("A long account of the draught")
    page.keyboard.press("Escape")
    expect(alert(page)).to_contain_text("not saved")
    page.go_back()
    end_session(page)
    expect(page.get_by_text("Your session has ended")).to_be_visible()
    sign_in(page, editor)
    press(page, "Save")
    expect(page.get_by_role("dialog")).to_have_count(0)
    until(lambda: editor.json("/maintenance-requests")["items"][0]["description"] == "A long account of the draught")


def test_another_user_who_signs_in_over_an_ended_session_sees_nothing_of_it(visit, building):
    other = building.api.user("reader", building.unit("Flat 1"), password=PASSWORD)
    editor = building.user("editor")
    page = visit(editor, request_page(building.request()), refusals=[401, 404])
    press(page, "Edit")
    dialog(page).get_by_label("What is wrong?").fill("A private matter")
    ok(building.api.delete(f"/admin/users/{editor.user_id}"))
    expect(page.get_by_text("Your session has ended")).to_be_visible()
    sign_in(page, other)
    expect(page.get_by_role("heading", name="Not found")).to_be_visible()
    expect(page.locator("body > dialog")).to_have_count(0)


def test_a_keystroke_in_a_long_table_draws_only_its_own_line(visit, building):
    rows = "".join(f"{word()},{number}.50\n" for number in range(30))
    table = building.add("ledger.csv", f"Supplier,Total\n{rows}")
    page = visit(building.user("reviewer"), f"{page_of(table)}/mend?version={table['versionId']}")
    edit(page, "17.50", "Elm Water\t17.5")
    page.locator(".lines li").evaluate_all("(items) => items.forEach((it) => (it.dataset.earlier = true))")
    page.keyboard.type("9")
    expect(page.locator(".lines li:not([data-earlier]) span")).to_have_text(["Elm Water 17.59"])
    expect(page.locator(".lines li").nth(18)).to_contain_text("17.59")
    expect(page.locator(".lines li")).to_have_count(31)
