"""Signing in, what each role is offered, and text that tries to be markup."""

import re

import httpx
import pytest
from playwright.sync_api import expect

from tests.support.files import word
from tests.support.service import ok
from tests.web.support import desk_of, dialog, go, page_of, press

pytestmark = pytest.mark.xdist_group("web")

HOSTILE = "\"'><img src=x onerror=alert(1) class=planted>{{7*7}}"


def test_the_first_link_signs_the_admin_in_once_and_leaves_the_address_bar(visit, embedded):
    page = visit(None, embedded.server.sign_in_url)
    expect(page.get_by_role("link", name="Admin")).to_be_visible()
    assert page.url == f"{embedded.url}/" and page.evaluate("() => document.cookie") == ""

    stranger = visit(None, embedded.server.sign_in_url, refusals=[401])
    expect(stranger.get_by_role("alert")).to_contain_text("link")
    press(stranger, "Use a token instead")
    stranger.get_by_label("Token").fill(embedded.token)
    press(stranger, "Sign in")
    expect(stranger.get_by_role("link", name="Admin")).to_be_visible()


def test_a_reader_signs_in_at_a_deep_link_is_offered_no_changes_and_is_put_out_when_erased(visit, building):
    reader = building.user("reader", password="a long password")
    version = building.add("note.txt", "The boiler is in the cellar.")
    page = visit(None, page_of(version), refusals=[401])
    page.get_by_label("Name").fill(reader.name)
    page.get_by_label("Password").fill("the wrong one")
    press(page, "Sign in")
    expect(page.get_by_role("alert")).to_be_visible()
    page.get_by_label("Password").fill("a long password")
    press(page, "Sign in")

    expect(page.get_by_text("The boiler is in the cellar.")).to_be_visible()
    expect(page.get_by_role("navigation").get_by_role("link")).to_have_text(["Search", "Documents", "Maintenance"])
    press(page, "Versions")
    expect(page.get_by_role("main").get_by_role("button")).to_have_text(["Text", "Details", "Versions", "History"])
    go(page, "/app/admin/users")
    expect(page.get_by_role("heading", name="Not allowed")).to_be_visible()

    ok(building.api.delete(f"/admin/users/{reader.user_id}"))
    expect(page.get_by_role("heading", name="Sign in")).to_be_visible()


def test_hostile_text_stays_text_and_fits_the_screen_on_every_page(visit, building):
    api, mark = building.api, word()
    text = f"{HOSTILE} {mark} {'W' * 120}"
    ok(api.entity("property", building.id, name=text))
    author = building.user("reviewer", name=text)
    ok(api.post(f"/admin/users/{author.user_id}/tokens", json={"label": text}))
    version = author.add((f"{HOSTILE}.txt", text), title=text, notes=text, **building.link)
    revision = ok(author.post(f"/documents/{version['documentId']}/versions/{version['versionId']}/revise"))
    body = {"propertyId": building.id, "description": text, "category": text}
    request = ok(author.post("/maintenance-requests", json=body))
    ok(author.post(f"/maintenance-requests/{request['requestId']}/status", json={"status": "CANCELLED", "note": text}))
    page = visit(api, "/app/admin/users", refusals=[404])

    def check():
        expect(page.locator("main:not([inert])").get_by_text(HOSTILE).filter(visible=True).first).to_be_visible()
        assert page.locator(".planted").count() == 0
        for width in (1100, 360):
            page.set_viewport_size({"width": width, "height": 740})
            assert page.evaluate("() => document.querySelector('main').scrollWidth") <= width, page.url

    check()
    for path in [
        f"/?q={mark}",
        f"/app/documents?q={mark}",
        desk_of(revision),
        f"/app/maintenance?propertyId={building.id}",
        f"/app/maintenance/{request['requestId']}",
        f"/app/admin/entities?q={mark}",
        "/app/admin/audit",
        page_of(version),
    ]:
        go(page, path)
        check()
    for tab in ("Details", "Versions", "History"):
        press(page, tab)
        check()
    press(page, "Erase")
    expect(dialog(page)).to_contain_text(HOSTILE)

    # The queue is the author's, since the admin's holds what other tests left.
    page.request.post("/auth/session", data={"token": author.token})
    go(page, "/app/review")
    check()


def test_an_uploaded_page_is_downloaded_and_never_rendered(visit, building):
    html = "<html><body><p>A notice to tenants</p><script>document.title = 'planted'</script></body></html>"
    version = building.add("notice.html", html)
    page = visit(building.api, page_of(version))
    press(page, "Details")
    with page.expect_download() as download:
        page.evaluate("(address) => void location.assign(address)", version["files"][0]["originalUrl"])
    assert download.value.path().read_text() == html and page.title() == "notice.html · Deedbook"


def test_the_page_is_public_has_nothing_inline_and_is_not_in_the_api_document(embedded):
    with httpx.Client(base_url=embedded.url, trust_env=False) as stranger:
        reply = stranger.get("/app/documents")
        policy = reply.headers["content-security-policy"]
        assert "default-src 'none'" in policy and "trusted-types 'none'" in policy and "unsafe" not in policy
        assert not re.search(r"<style|<script(?![^>]* src=)|\s(style|on\w+)=", reply.text)
        script = stranger.get(re.search(r'type="module" src="([^"]+)"', reply.text)[1])
        assert script.status_code == 200 and "immutable" in script.headers["cache-control"]
    assert not [path for path in embedded.json("/schema/openapi.json")["paths"] if re.match("/(app|$)", path)]
