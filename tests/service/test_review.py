import io
from concurrent.futures import ThreadPoolExecutor

from PIL import Image

from tests.support.files import scanned_pdf, word
from tests.support.service import ok, refused


def lines_of(review):
    return review["files"][0]["pages"][0]["lines"]


def fix(line, text):
    return {"lineId": line["lineId"], "expectedLineSha256": line["lineSha256"], "text": text}


def found(api, query, version):
    return [hit["versionId"] for hit in api.search(query, documentId=version["documentId"], mode="keyword")]


def test_a_scan_is_searchable_only_after_its_review_and_with_its_corrections(api):
    version = api.add(("bill.pdf", scanned_pdf("Water meter CBG04a\nTotal 88.20 EUR\nStray words")))
    assert (version["state"], version["contentSha256"]) == ("review_required", None)
    assert found(api, "water", version) == []
    assert refused(api.get(f"/ingestions/{version['versionId']}/text")) == (409, "WRONG_STATE")
    assert version["versionId"] in [
        it["versionId"] for it in api.json("/ingestions", state="review_required", limit=500)["items"]
    ]

    review = api.review(version)
    meter, _, stray = lines_of(review)
    assert [meter["text"][flag["start"] : flag["end"]] for flag in meter["flags"]] == ["CBG04a"]
    assert Image.open(io.BytesIO(api.get(review["files"][0]["pages"][0]["imageUrl"]).content)).width > 1000

    missed = {"fileId": review["files"][0]["fileId"], "page": 1, "text": "Stamped overdue", "box": [0.1, 0.8, 0.5, 0.9]}
    approved = api.approve(version, corrections=[fix(meter, "Water meter XYZ99"), fix(stray, "")], additions=[missed])
    assert (approved["state"], approved["reviewer"]["name"]) == ("active", "admin")
    assert api.text(version) == "--- Page 1 ---\nWater meter XYZ99\nTotal 88.20 EUR\nStamped overdue\n"
    assert (found(api, "XYZ99", version), found(api, "CBG04a", version)) == ([version["versionId"]], [])

    [event] = api.events(documentId=version["documentId"], type="review.approved")
    changes = [(change["before"], change["after"]) for change in event["data"]["corrections"]]
    assert changes == [("Water meter CBG04a", "Water meter XYZ99"), ("Stray words", ""), ("", "Stamped overdue")]


def test_a_stale_hash_applies_nothing_and_of_racing_reviewers_one_wins(api):
    version = api.add(("bill.pdf", scanned_pdf("First line\nSecond line")))
    review, address = api.review(version), f"/ingestions/{version['versionId']}/approve"
    first, second = lines_of(review)
    seen = {"candidateSha256": review["candidateSha256"]}
    stale = [fix(first, "fine"), fix(second | {"lineSha256": first["lineSha256"]}, "stale")]
    assert refused(api.post(address, json=seen | {"corrections": stale})) == (409, "STALE_LINE")
    assert refused(api.post(address, json={"candidateSha256": "0" * 64})) == (409, "STALE_CANDIDATE")
    assert api.review(version) == review

    with ThreadPoolExecutor(4) as pool:
        answers = list(
            pool.map(lambda n: api.post(address, json=seen | {"corrections": [fix(first, f"by {n}")]}), range(4))
        )
    statuses = [answer.status_code for answer in answers]
    assert sorted(statuses) == [200, 409, 409, 409]
    assert api.text(version) == f"--- Page 1 ---\nby {statuses.index(200)}\nSecond line\n"


def test_a_rejected_scan_is_read_again_on_retry_or_when_sent_again(api):
    scan = ("bill.pdf", scanned_pdf("Crooked page"))
    version = api.add(scan)
    address, first = f"/ingestions/{version['versionId']}", api.review(version)["candidateSha256"]
    for again in (lambda: api.post(f"{address}/retry"), lambda: api.upload(scan)):
        ok(api.post(f"{address}/reject", json={"reason": "Wrong side"}))
        assert api.status(version)["error"] == {"code": "REVIEW_REJECTED", "detail": "Wrong side"}
        assert ok(again())["versionId"] == version["versionId"]
        assert (api.settled(version)["state"], api.status(version)["error"]) == ("review_required", None)
    assert refused(api.post(f"{address}/approve", json={"candidateSha256": first})) == (409, "STALE_CANDIDATE")


def test_a_misreading_is_mended_in_a_revision_and_that_text_is_reused(api):
    scan = ("bill.pdf", scanned_pdf("Amount due"))
    first = api.approve(api.add(scan))
    document = first["documentId"]
    revision = ok(api.post(f"/documents/{document}/versions/{first['versionId']}/revise"))
    assert (revision["state"], found(api, "amount", first)) == ("review_required", [first["versionId"]])
    api.approve(revision, corrections=[fix(lines_of(api.review(revision))[0], "Amount paid")])
    assert found(api, "amount", first) == [revision["versionId"]]

    again = api.add(scan, ("annex.txt", word()), to=document)
    assert (again["state"], again["reviewer"]) == ("active", None)
    assert "Amount paid" in api.text(again)
    assert len(api.events(documentId=document, type="page.read")) == 1


def test_unreviewed_text_is_never_reused_and_a_late_approval_displaces_no_later_upload(api):
    scan = ("bill.pdf", scanned_pdf("Old terms"))
    first = api.add(scan)
    second = api.add(("new.txt", "New terms " + word()), to=first["documentId"])
    assert api.add(scan, to=first["documentId"])["state"] == "review_required"
    late = api.approve(first)
    assert (late["state"], late["heldBecause"]) == ("ready", "later_upload_active")
    assert found(api, "terms", first) == [second["versionId"]]


def test_policy_approves_only_what_has_no_flags_and_the_log_says_so(start):
    with start(review="flagged") as api:
        plain = api.add(("plain.pdf", scanned_pdf("Please close the gate")))
        assert (plain["state"], plain["reviewer"]["id"]) == ("active", "policy")
        assert api.add(("code.pdf", scanned_pdf("Gate code CBG04a")))["state"] == "review_required"
