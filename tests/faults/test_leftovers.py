"""What a kill between two steps leaves behind, and how it goes."""

import os

from contracts import layout
from contracts.texts import ManifestFile
from contracts.words import new_id
from gateway.staging import remove_abandoned
from projections.contents import Contents
from tests.support.files import scanned_pdf, word
from tests.support.service import ok


def keys_of(hands, document_id):
    return [it.key for it in hands.bench.artifacts.under(layout.document(document_id))]


def broken_off_upload(hands, document_id, tmp_path):
    """The files of an upload that never got its event."""
    (tmp_path / "file").write_text("A lease")
    contents = Contents(hands.bench.artifacts, hands.bench.keys(), document_id, version_id := new_id())
    contents.write_manifest(
        hands.bench.ledger.installation, [ManifestFile(file_id="f", sha256="", size=7, media_type="")]
    )
    contents.write_original("f", tmp_path / "file")
    return layout.manifest(document_id, version_id), layout.original(document_id, version_id, "f")


def date(hands, key, hours_ago):
    with hands.bench.artifacts.local(key) as path:
        os.utime(path, (hands.clock().timestamp() - hours_ago * 3600,) * 2)


def test_text_that_a_killed_worker_wrote_after_an_erasure_goes_with_the_next_sweep(sqlite_hands):
    hands = sqlite_hands
    document_id = ok(hands.api.upload(("a.txt", word())))["documentId"]

    def erase():
        ok(hands.api.delete(f"/documents/{document_id}"))
        hands.drain()

    hands.handle_with(hands.queued()[0], {1: erase}, killed_after=2)
    (late,) = keys_of(hands, document_id)
    date(hands, late, hours_ago=0)
    hands.sweep()
    assert keys_of(hands, document_id) == []


def test_a_sweep_between_the_ages_of_a_manifest_and_its_file_strands_nothing(sqlite_hands, tmp_path):
    hands, document_id = sqlite_hands, new_id()
    manifest, original = broken_off_upload(hands, document_id, tmp_path)
    date(hands, manifest, hours_ago=24.1)
    date(hands, original, hours_ago=23.9)
    hands.sweep()
    assert original in keys_of(hands, document_id)
    hands.sweep(days=1)
    assert keys_of(hands, document_id) == []


def test_a_damaged_manifest_stops_no_sweep(sqlite_hands, tmp_path):
    hands, document_id = sqlite_hands, new_id()
    damaged = broken_off_upload(hands, document_id, tmp_path)
    hands.bench.artifacts.put(damaged[0], b"{")
    broken_off_upload(hands, document_id, tmp_path)
    try:
        hands.sweep(days=2)
        assert keys_of(hands, document_id) == list(damaged)
    finally:
        hands.bench.artifacts.delete(layout.document(document_id))


def test_a_sweep_spares_the_text_that_a_worker_is_about_to_record(sqlite_hands):
    hands = sqlite_hands
    version = ok(hands.api.upload(("a.txt", mark := word())))
    hands.drain(but=["assemble"])
    hands.handle_with(hands.queued()[0], {1: lambda: hands.sweep(days=2)})
    hands.drain()
    assert mark in hands.api.text(version)


def test_of_two_workers_on_one_extraction_the_late_one_spoils_nothing(sqlite_hands):
    """The late one began before the earlier version was approved, so it alone leaves the page to OCR."""
    hands, scan = sqlite_hands, ("scan.pdf", scanned_pdf("The boiler"))
    first = hands.add(scan)
    second = ok(hands.api.upload(scan, to=first["documentId"], activate=False))
    (extract,) = hands.queued()

    def overtake():
        body = {"candidateSha256": hands.api.review(first)["candidateSha256"]}
        ok(hands.api.post(f"/ingestions/{first['versionId']}/approve", json=body))
        hands.handle(extract)

    hands.handle_with(extract, {1: overtake})
    hands.drain()
    assert hands.api.status(second)["state"] == "ready"


def test_a_start_removes_the_uploads_that_a_killed_gateway_was_receiving_and_no_others(sqlite_hands, monkeypatch):
    hands, staging = sqlite_hands, sqlite_hands.bench.staging
    (staging / "killed").mkdir(parents=True)
    (staging / "killed" / "file").write_text("A lease")
    inspect = hands.bench.reader.inspect

    def while_another_starts(*arguments):
        remove_abandoned(staging)
        return inspect(*arguments)

    monkeypatch.setattr(hands.bench.reader, "inspect", while_another_starts)
    assert hands.add(("a.txt", word()))["state"] == "active"
    assert list(staging.iterdir()) == []
