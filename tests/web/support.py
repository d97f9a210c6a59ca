"""A corner of the shared service for one test, and the gestures that tests make in the browser."""

from playwright.sync_api import expect

from tests.support.files import word
from tests.support.service import ok

PHONE = {"viewport": {"width": 360, "height": 740}, "is_mobile": True, "has_touch": True}


class Building:
    """A property of its own. Users who are limited to it see nothing of other tests."""

    def __init__(self, api):
        self.api, self.id = api, word()
        self.name = f"{self.id} House"
        self.link = {"entityType": "property", "entityId": self.id}
        ok(api.entity("property", self.id, name=self.name))

    def user(self, role, **more):
        return self.api.user(role, ("property", self.id), **more)

    def add(self, name, content, **fields):
        return self.api.add((name, content), **self.link, **fields)


def desk_of(version):
    return f"/app/review/{version['versionId']}"


def page_of(version):
    return f"/app/documents/{version['documentId']}"


def press(scope, name):
    scope.get_by_role("button", name=name, exact=True).click()


def dialog(page):
    return page.get_by_role("dialog").last


def pick(scope, label, name):
    scope.get_by_role("combobox", name=label, exact=True).fill(name)
    scope.get_by_role("option", name=name).click()


def line(page):
    return page.get_by_label("Text of the line")


def edit(page, text, new):
    """Rewrites the line that holds `text`."""
    page.locator(".lines button", has_text=text).click()
    expect(line(page)).to_be_focused()
    line(page).fill(new)


def drafts(page):
    return page.evaluate("() => Object.keys(localStorage).filter((key) => key.includes(':draft:'))")


def drop(page, path):
    """Drags a file or a folder in from the desktop."""
    page.get_by_role("button", name="Add files").first.wait_for()
    chromium = page.context.new_cdp_session(page)
    data = {"items": [], "files": [str(path)], "dragOperationsMask": 1}
    for step in ("dragEnter", "dragOver", "drop"):
        chromium.send("Input.dispatchDragEvent", {"type": step, "x": 200, "y": 300, "data": data})


def go(page, path):
    """Within the app, as a link does, which is quicker than a load."""
    call(page, "core/router.js", "({ go }, path) => go(path)", path)


def call(page, module, function, argument=None):
    """Runs `function(module, argument)` in the page, on one of the app's own modules."""
    address = f"new URL('{module}', document.querySelector('script[type=module]').src)"
    return page.evaluate(f"async (argument) => ({function})(await import({address}), argument)", argument)
