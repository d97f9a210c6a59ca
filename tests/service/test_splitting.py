import threading
from datetime import date

import pymupdf
import pytest

from deedbook.application import splitter
from deedbook.contracts import layout
from deedbook.projections.replay import differences
from deedbook.projections.views import PROJECTIONS
from tests.reading.office import zipped
from tests.service.test_erasure import traces
from tests.service.test_totals import sums
from tests.support.batches import batch, mail, mbox, patch_sheet, sheet, streams
from tests.support.files import scanned_pdf, word
from tests.support.papers import bill, change, document, ids, lease, listed, on, supplier
from tests.support.reviews import advert, born_digital
from tests.support.service import ok, refused, until


def place(api):
    ok(api.entity(*(entity := ("property", word()))))
    return entity


def split(api, it, *starts):
    return api.post(f"/documents/{it['documentId']}/split", json={"starts": starts})


def latest(api, it):
    return api.settled({"versionId": document(api, it)["latestVersionId"]})


def parts_of(api, it):
    """The versions of a split document's parts, each once nothing more happens to it."""
    return [latest(api, part) for part in document(api, it)["parts"]]


def download(api, version):
    return api.get(version["files"][0]["originalUrl"])


def erase(api, it):
    ok(api.delete(f"/documents/{it['documentId']}"))


def stored(api, it):
    return [artifact.key for artifact in api.parts.artifacts.under(layout.document(it["documentId"]))]


def two_bills(api, entity):
    marks = [word(), word()]
    content = batch(*(bill(supplier(), net, more=mark) for net, mark in zip(("10.00", "20.00"), marks, strict=True)))
    source = api.add(("scan.pdf", content), tags="scanner, 2025", **on(entity))
    return content, marks, source


def test_a_proposal_can_end_at_a_page_within_or_between_files(api):
    source = api.add(*((f"{name}.pdf", batch(bill(supplier()), bill(supplier()))) for name in "ab"))
    for last, starts in ((1, [1]), (2, [1, 2]), (3, [1, 2, 3]), (9, [1, 2, 3, 4])):
        proposal = api.json(f"/documents/{source['documentId']}/split", upTo=last)
        assert proposal["starts"] == [page["number"] for page in proposal["pages"]] == starts


def test_each_part_has_its_own_fields_and_file_and_the_batch_leaves_lists_search_and_totals(api):
    _, marks, source = two_bills(api, entity := place(api))
    proposal = api.json(f"/documents/{source['documentId']}/split")
    assert (proposal["starts"], [page["mayStart"] for page in proposal["pages"]]) == ([1, 2], [True, True])
    answer = ok(split(api, source, 1, 2))["items"]
    first, second = parts_of(api, source)
    assert ids(*answer) == ids(first, second) == ids(*ok(split(api, source, 1, 2))["items"])
    assert [document(api, it)["fields"]["total"]["value"] for it in answer] == ["12.00", "24.00"]
    assert [(it["entityId"], it["tags"]) for it in answer] == [(entity[1], ["scanner", "2025"])] * 2
    assert document(api, second)["sources"] == [
        {"documentId": source["documentId"], "title": document(api, source)["title"], "pages": [2]}
    ]
    assert [mark.encode() in streams(download(api, second).content) for mark in marks] == [False, True]
    assert listed(api, **on(entity)) == ids(second, first)
    assert {hit["documentId"] for hit in api.search(marks[1], mode="keyword")} == {second["documentId"]}
    totals = api.json("/totals", **on(entity))
    assert ([it["total"] for it in totals["items"]], set(totals["leftOut"].values())) == (["36.00"], {0})
    exported = api.get("/export", params={"format": "csv", **on(entity)}).text
    assert [it["documentId"] in exported for it in (source, first, second)] == [False, True, True]
    assert api.status(source)["state"] == "split"
    assert refused(api.patch(f"/documents/{source['documentId']}", json={"title": "x"})) == (409, "DOCUMENT_SPLIT")


def test_only_someone_who_sees_every_part_opens_the_file_that_was_split(api):
    here, there = place(api), place(api)
    inner = batch(word(), word())
    source = api.add(("all.zip", zipped({"a.txt": word(), "b.pdf": inner})), split="true", **on(here))
    _, nested = parts_of(api, source)
    neighbour, both = api.user("editor", here), api.user("reader", here, there)
    moved = ok(split(neighbour, nested, 1, 2))["items"][1]
    assert download(neighbour, source).status_code == 200
    change(api, moved, **on(there))
    for it in (source, nested):
        version, url = f"/ingestions/{it['versionId']}", it["files"][0]["originalUrl"]
        files = (url, f"{url}/pdf", f"{url}/pages/2/image")
        for path in (*files, version, f"{version}/text", f"/documents/{it['documentId']}"):
            assert refused(neighbour.get(path)) == (404, "NOT_FOUND")
        assert neighbour.events(documentId=it["documentId"]) == []
    assert download(both, nested).content == inner
    assert document(api.user("reader", there), moved)["sources"] == [{"documentId": None, "title": None, "pages": [2]}]


def test_a_split_repeats_no_ocr_and_keeps_the_review(api, monkeypatch):
    reviewer, mended = api.user("reviewer"), word()
    approved, waiting = (api.add(("s.pdf", scanned_pdf("The first paper", "The second paper"))) for _ in range(2))
    line = api.review(approved)["files"][0]["pages"][1]["lines"][0]
    correction = {"lineId": line["lineId"], "expectedLineSha256": line["lineSha256"], "text": mended}
    reviewer.approve(approved, corrections=[correction])
    monkeypatch.setattr(api.parts.reader, "ocr", lambda *_: pytest.fail("a page was recognised again"))
    for it in (approved, waiting):
        ok(split(api.user("editor"), it, 1, 2))

    first, second = parts_of(api, approved)
    assert [(it["state"], it["reviewer"]["name"]) for it in (first, second)] == [("active", reviewer.name)] * 2
    assert api.text(second) == f"--- Page 1 ---\n{mended}\n"
    [approval] = api.events(documentId=second["documentId"], type="review.approved")
    assert [(it["page"], it["after"]) for it in approval["data"]["corrections"]] == [(1, mended)]
    unapproved = parts_of(api, waiting)
    assert [it["state"] for it in unapproved] == ["review_required"] * 2
    assert api.review(unapproved[1])["files"][0]["pages"][0]["lines"][0]["text"] == "The second paper"
    assert refused(api.get(f"/ingestions/{waiting['versionId']}/review")) == (409, "WRONG_STATE")


def test_a_confirmed_value_goes_to_the_part_that_states_it_or_is_called_out(embedded):
    *_, source = two_bills(embedded, place(embedded))
    change(embedded, source, fields={"total": "24.00", "account": "typed-1"})
    answer = ok(split(embedded, source, 1, 2))
    totals = [document(embedded, it)["fields"]["total"] for it in parts_of(embedded, source)]
    assert [(it["value"], it["status"]) for it in totals] == [("12.00", "sure"), ("24.00", "confirmed")]
    assert [(it["code"], "account" in it["detail"]) for it in answer["warnings"]] == [("FIELDS_NOT_CARRIED", True)]


def test_separator_sheets_split_by_themselves_unless_the_upload_says_no(api):
    editor, marks = api.user("editor"), [word() for _ in range(3)]
    pages = [marks[0], sheet(), "", marks[1], marks[2], patch_sheet()]
    source = editor.add(("batch.pdf", batch(*pages)))
    first, second = parts_of(api, source)
    assert [(it["files"][0]["fileName"], it["uploader"]["name"]) for it in (first, second)] == [
        ("batch (page 1).pdf", editor.name),
        ("batch (pages 4-5).pdf", editor.name),
    ]
    assert [page.get_text().strip() for page in pymupdf.open(stream=download(api, second).content)] == marks[1:]
    assert api.add(("batch.pdf", batch(*pages)), split="false")["state"] != "split"


def test_a_mail_gives_its_attachments_and_a_note_that_is_counted_in_no_sum(api):
    entity, issuer = place(api), supplier()
    files = [("a.pdf", batch(bill(issuer, "10.00"))), ("plan.dwg", bytes(range(256)) * 4)]
    content = mail(*files, body=bill(issuer, "10.00"), logo=True)
    source = api.add(("mail.eml", content), split="true", documentType="bill", **on(entity))
    note, attached, plan = parts_of(api, source)
    assert [document(api, it)["documentType"] for it in (note, attached)] == ["other", "bill"]
    assert (plan["state"], plan["error"]["code"]) == ("failed", "FILE_UNSUPPORTED")
    assert [download(api, it).content for it in (attached, plan)] == [content for _, content in files]
    assert [it["total"] for it in api.json("/totals", **on(entity))["items"]] == ["12.00"]
    again = api.upload(("mail.eml", content), split="true", **on(entity))
    assert (again.status_code, again.json()["warnings"][0]["code"]) == (200, "ALREADY_SPLIT")


def test_a_mail_that_was_read_whole_is_split_without_the_names_of_its_attachments(embedded):
    name, text = word(), word()
    source = embedded.add(("mail.eml", mail((f"{name}.txt", text), ("b.txt", word()))))
    ok(split(embedded, source, *embedded.json(f"/documents/{source['documentId']}/split")["starts"]))
    note, attached, _ = parts_of(embedded, source)
    assert (name in embedded.text(note), "Both bills" in embedded.text(note)) == (False, True)
    assert embedded.text(attached) == f"--- Page 1 ---\n{text}\n"


def test_an_erased_part_is_nowhere_and_no_import_brings_it_back(start):
    secret, name, kept, later = (word() for _ in range(4))
    messages = [mail((f"{name}.txt", secret), ("kept.txt", kept)), mail(body=word())]
    with start() as api:
        source = api.add(("box.mbox", mbox(*messages)), split="true")
        message, other = parts_of(api, source)
        note, part, sibling = parts_of(api, message)
        erase(api, part)
        assert stored(api, source) == stored(api, message) == []
        api.idle()
        assert traces(api, secret, name) == []
        assert download(api, sibling).content == kept.encode()

        again = ok(api.upload(("box.mbox", mbox(*messages)), entityType="party", entityId="elsewhere"))
        assert (again["state"], again["warnings"][0]["code"]) == ("purged", "PART_ERASED")
        forwarded = mail((f"{name}.txt", secret), body=later)
        ok(api.upload(("longer.mbox", mbox(*messages, forwarded)), split="true"))
        until(lambda: api.search(later, mode="keyword"))
        api.idle()
        assert len(listed(api)) == 4 and set(ids(other, note, sibling)) < set(listed(api))
        assert traces(api, secret, name) == []
        assert not any(b"Content-Disposition: attachment" in it.read_bytes() for it in originals(api))
        assert differences(api.parts.tables, PROJECTIONS) == {}

        ok(api.upload(("box.mbox", mbox(*messages)), split="true", fileAgain="true"))
        until(lambda: api.search(secret, mode="keyword"))


def originals(api):
    return api.parts.settings.data.glob("artifacts/documents/*/*/originals/*")


def test_a_damaged_part_is_cut_out_again_before_its_source_goes(api):
    content, _, source = two_bills(api, entity := place(api))
    ok(split(api, source, 1, 2))
    first, second = parts_of(api, source)
    whole = download(api, second).content
    key = layout.original(second["documentId"], second["versionId"], second["files"][0]["fileId"])
    api.parts.artifacts.put(key, b"damaged")
    erase(api, first)
    assert (stored(api, source), download(api, second).content) == ([], whole)
    assert api.upload(("scan.pdf", content), **on(entity)).status_code == 200
    assert listed(api, **on(entity)) == ids(second)


def test_a_source_that_a_part_still_needs_is_out_of_reach_and_goes_once_that_is_mended(api):
    *_, source = two_bills(api, place(api))
    ok(split(api, source, 1, 2))
    first, second = parts_of(api, source)
    whole, artifacts = download(api, second).content, api.parts.artifacts
    keys = [layout.original(it["documentId"], it["versionId"], it["files"][0]["fileId"]) for it in (second, source)]
    for key in keys:
        artifacts.put(key, b"damaged")
    erase(api, first)
    assert (refused(download(api, source)), artifacts.exists(keys[1])) == ((404, "NOT_FOUND"), True)
    artifacts.put(keys[0], whole)
    until(lambda: not stored(api, source))


def test_what_a_broken_off_split_stored_goes_with_the_next(embedded, monkeypatch):
    *_, source = two_bills(embedded, place(embedded))
    embedded.idle()
    before = set(originals(embedded))
    with monkeypatch.context() as patch:
        patch.setattr(splitter, "remember_source", lambda *_: 1 / 0)
        assert split(embedded, source, 1, 2).status_code == 500
    assert len(left := set(originals(embedded)) - before) == 2
    assert embedded.status(source)["state"] == "active"
    ok(split(embedded, source, 1, 2))
    assert not any(path.exists() for path in left)


@pytest.mark.parametrize("starts", [[], [1], [1, 3], [0, 2]])
def test_starts_that_cut_nothing_or_lie_outside_are_refused(embedded, starts):
    source = embedded.add(("two.pdf", batch(word(), word())))
    assert refused(split(embedded, source, *starts)) == (400, "INVALID_REQUEST")


@pytest.mark.parametrize("when", ["waiting", "reading"])
def test_the_review_of_a_picture_goes_to_the_part_that_has_it(embedded, monkeypatch, when):
    api, released, ocr, read = embedded, threading.Event(), embedded.parts.reader.ocr, []
    with pymupdf.open(stream=batch(bill(supplier()))) as pdf:
        pdf.insert_pdf(pymupdf.open(stream=born_digital(advert())[1]))
        content = pdf.tobytes()
    api.idle()
    monkeypatch.setattr(api.parts.reader, "ocr", lambda *it: released.wait(120) and (read.append(it) or ocr(*it)))
    try:
        source = api.add(("two.pdf", content), **on(place(api)))
        if when == "waiting":
            released.set()
            api.idle()
        plain, pictured = ok(split(api, source, 1, 2))["items"]
    finally:
        released.set()
    until(lambda: document(api, pictured)["pictures"] == "waiting")
    api.idle()
    assert (document(api, plain)["pictures"], when == "reading" or len(read) == 1) == (None, True)
    revision = api.approve({"versionId": document(api, pictured)["picturesVersionId"]}, checked="all")
    assert (revision["state"], "paperless" in api.text(revision)) == ("active", True)


def test_a_file_that_two_mails_hold_is_one_document_and_takes_both_with_it(embedded):
    api, here, attached = embedded, on(place(embedded)), ("terms.txt", word())
    sources = [api.add(("m.eml", mail(attached, body=word())), split="true", **here) for _ in range(2)]
    (first_note, shared), (second_note, same) = (parts_of(api, it) for it in sources)
    assert same["documentId"] == shared["documentId"]
    api.add(("better.txt", word()), to=shared["documentId"])
    ok(api.delete(f"/documents/{shared['documentId']}/versions/{shared['versionId']}"))
    assert [stored(api, it) for it in sources] == [[], []]
    assert set(listed(api, **here)) == set(ids(first_note, shared, second_note))


def test_a_sum_says_that_it_leaves_out_a_bill_that_was_scanned_behind_a_lease(embedded):
    api, entity = embedded, place(embedded)
    terms = lease("Ada Byron", date(2025, 1, 1), date(2025, 12, 31))
    api.add(("lease.pdf", batch(terms, "5. Pets. The Tenant may keep a cat in the flat.")), **on(entity))
    stack = api.add(("stack.pdf", batch(terms, bill(supplier(), "10.00"))), **on(entity))
    assert (document(api, stack)["documentType"], sums(api, **on(entity))) == ("contract", ([], {"doubtful": 1}))
    total = document(api, stack)["fields"]["total"]
    assert (total["value"], total["page"], total["because"]) == ("12.00", 2, ["holds_invoice"])
    ok(split(api, stack, 1, 2))
    parts_of(api, stack)
    assert sums(api, **on(entity)) == ([("12.00", "EUR", 1)], {})


def test_a_message_that_is_itself_the_bill_is_counted_once_its_total_is_confirmed(api):
    entity, text = place(api), bill(supplier(), "5.00")
    parts_of(api, api.add(("a.eml", mail(("a.pdf", batch(text)), body=text)), split="true", **on(entity)))
    content = mail(("terms.txt", word()), body=bill(supplier(), "10.00"))
    message, _ = parts_of(api, api.add(("b.eml", content), split="true", **on(entity)))
    assert sums(api, **on(entity)) == ([("6.00", "EUR", 1)], {"doubtful": 1, "duplicates": 1})
    change(api, message, fields={"total": "12.00"})
    assert sums(api, **on(entity)) == ([("18.00", "EUR", 2)], {"duplicates": 1})


def test_a_stack_of_bills_that_is_not_split_yet_is_doubtful_and_in_no_sum(embedded):
    api, entity = embedded, place(embedded)
    *_, stack = two_bills(api, entity)
    text = bill(supplier(), "50.00")
    api.add(("copy.pdf", batch(text, text)), **on(entity))
    api.add(("mail.eml", mail(("a.pdf", batch(text := bill(supplier(), "5.00"))), body=text)), **on(entity))
    total, totals = document(api, stack)["fields"]["total"], api.json("/totals", **on(entity))
    assert (total["status"], total["because"][0]) == ("doubtful", "several_invoices")
    assert {total["value"], *total["alternatives"]} == {"12.00", "24.00"}
    assert ([it["total"] for it in totals["items"]], totals["leftOut"]["doubtful"]) == (["66.00"], 1)
    assert listed(api, doubtful="true", **on(entity)) == ids(stack)
