import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from deedbook.ops.mailbox.memory import Memory
from deedbook.ops.mailbox.rules import Heading, Rule, filing_of
from tests.support.batches import batch, mail
from tests.support.commands import deedbook, json_lines
from tests.support.dovecot import PASSWORD, TOKEN, dovecot
from tests.support.files import word
from tests.support.papers import listed, on
from tests.support.service import ok, running, until

needs_dovecot = pytest.mark.full


def account(user):
    server = dovecot()
    return ["mailbox", "--host", "127.0.0.1", "--port", server.port, "--ca-file", server.ca_file, "--user", user]


def take(api, user, *options, status=0, **environment):
    secret = environment or {"imap_password": PASSWORD}
    return deedbook(*account(user), "--once", "--json", *options, api=api, status=status, **secret)


def outcomes(result):
    return [line["outcome"] for line in json_lines(result)]


@needs_dovecot
def test_attachments_are_filed_by_the_rules_and_the_folder_is_left_as_it_was(api, tmp_path):
    user, elm, rest, tag = word(), ("property", word()), ("property", word()), word()
    (rules := tmp_path / "rules.toml").write_text(f"""
        [[rule]]
        subject = "newsletter"
        skip = true
        [[rule]]
        from = "water.example"
        entity = "property:{elm[1]}"
        type = "bill"
        [[rule]]
        to = "office@*"
        subject = ["März", "April"]
        tags = ["{tag}, spring"]
    """)
    bills = mail(("a.pdf", batch(word())), ("b.pdf", batch(word())), subject="Rechnungen März", logo=True)
    posing = mail(body=word(), sender='"billing@water.example" <x@notwater.example>', subject="Pay", logo=True)
    dovecot().deliver(user, bills, mail(subject="Our Newsletter"), posing, folder='"Rechnungen &AOQ- &- co"')
    options = ["--folder", "Rechnungen ä & co", "--rules", rules, "--entity", ":".join(rest)]
    assert outcomes(take(api, user, *options)) == ["added", "skipped", "added"]
    api.idle()
    filed = api.json("/documents", **on(elm))["items"]
    assert sorted((it["fileNames"], it["documentType"], it["tags"]) for it in filed) == [
        (["Rechnungen März.eml"], "other", [f"{tag}, spring"]),
        (["a.pdf"], "bill", [f"{tag}, spring"]),
        (["b.pdf"], "bill", [f"{tag}, spring"]),
    ]
    assert [(it["fileNames"], it["tags"]) for it in api.json("/documents", **on(rest))["items"]] == [(["Pay.eml"], [])]
    with dovecot().session(user) as session:
        session.select('"Rechnungen &AOQ- &- co"', readonly=True)
        assert session.search(None, "UNSEEN", "UNDELETED")[1] == [b"1 2 3"]


@needs_dovecot
def test_each_message_is_taken_once_over_a_crash_a_new_uidvalidity_and_a_lost_memory(api, monkeypatch):
    user, entity = word(), ("property", word())
    options = ["--folder", "Bills", "--entity", ":".join(entity)]
    first, erased = mail(("a.txt", word())), mail(body=word())
    twin = first.replace(b"Both bills", b"Other bills")  # It has the same Message-ID.
    dovecot().deliver(user, first, erased, folder="Bills")
    with monkeypatch.context() as patch, pytest.raises(ZeroDivisionError):
        patch.setattr(Memory, "note", lambda *_: 1 / 0)
        take(api, user, *options)
    taken = json_lines(take(api, user, *options))
    assert [it["outcome"] for it in taken] == ["present", "added"]
    assert outcomes(take(api, user, *options)) == []
    api.idle()
    ok(api.delete(f"/documents/{taken[1]['documentId']}"))

    def validity():
        with dovecot().session(user) as session:
            return session.status("Bills", "(UIDVALIDITY)")[1]

    before = validity()
    with dovecot().session(user) as session:
        session.delete("Bills")
    dovecot().deliver(user, twin, b"X-Migrated: yes\n" + erased, first, folder="Bills")
    assert validity() != before
    assert outcomes(take(api, user, *options)) == ["added", "present", "present"]
    api.idle()
    assert len(documents := listed(api, **on(entity))) == 3  # Two notes, and the file that both had.

    with dovecot().session(user) as session:
        session.select("Bills")
        session.store("2", "+FLAGS", r"\Deleted")
        session.expunge()
    shutil.rmtree(Path(os.environ["XDG_STATE_HOME"], "deedbook", "mailboxes"))
    assert (outcomes(take(api, user, *options)), listed(api, **on(entity))) == (["present"] * 2, documents)


@needs_dovecot
def test_what_came_after_a_backup_is_taken_again_after_its_restore(tmp_path):
    user, later, archive = word(), word(), tmp_path / "backup.zip"
    with running(tmp_path / "old") as api:
        dovecot().deliver(user, mail(body=word()))
        (erased,) = json_lines(take(api, user))
        api.idle()
        ok(api.delete(f"/documents/{erased['documentId']}"))
        api.idle()
        deedbook("backup", archive, data=tmp_path / "old")
        dovecot().deliver(user, mail(subject=later, body=word()), mail(subject=later, body=word()))
        assert outcomes(take(api, user)) == ["added", "added"]
    deedbook("restore", archive, data=tmp_path / "new")
    with running(tmp_path / "new") as api:
        assert outcomes(take(api, user)) == ["present", "added", "added"]
        assert outcomes(take(api, user)) == []
        assert len(listed(api)) == len(listed(api, q=later)) == 2


@needs_dovecot
def test_a_message_that_was_moved_out_of_the_users_scope_is_not_taken_again(embedded):
    user, inbox = word(), ("property", word())
    ok(embedded.entity(*inbox))
    editor, options = embedded.user("editor", inbox), ["--entity", ":".join(inbox), "--whole"]
    dovecot().deliver(user, mail(body=word()))
    (taken,) = json_lines(take(editor, user, *options))
    ok(embedded.patch(f"/documents/{taken['documentId']}", json=on(("property", word()))))
    assert outcomes(take(editor, user, *options)) == []


@needs_dovecot
def test_a_wrong_folder_is_answered_with_the_names_that_would_do(embedded):
    dovecot().deliver(user := word(), folder='"Office.Geb&APw-hren &- \\"co\\""')
    said = take(embedded, user, "--folder", "gebühren", status=1).stderr
    assert "gebühren cannot be opened" in said
    assert 'include “Office.Gebühren & "co"”, “INBOX”.' in said


@needs_dovecot
def test_a_refused_message_stops_no_other_and_is_tried_again(embedded):
    large = mail(("large.txt", f"{word()} " * 100_000), subject="Large")
    dovecot().deliver(user := word(), mail(body=word()), arrived='"01-Jan-2020 10:00:00 +0000"')
    dovecot().deliver(user, large, mail(body=word()))
    limited = {"imap_password": PASSWORD, "max_file_mib": 1}
    first, _ = lines = json_lines(take(embedded, user, "--since", "2021-01-01", status=1, **limited))
    assert [it["outcome"] for it in lines] == ["refused", "added"]
    assert (first["subject"], first["error"]["code"]) == ("Large", "FILE_TOO_LARGE")
    assert outcomes(take(embedded, user, "--since", "2021-01-01", status=1, **limited)) == ["refused"]
    assert outcomes(take(embedded, user, status=1, **limited)) == ["added", "refused", "present"]


@needs_dovecot
def test_a_token_signs_in_and_wrong_credentials_or_an_unknown_certificate_do_not(embedded):
    dovecot().deliver(user := word(), mail(body=word()))
    starttls = ["--starttls", "--port", dovecot().plain_port, "--token-command", f"echo {TOKEN}"]
    assert outcomes(take(embedded, user, *starttls)) == ["added"]
    assert "refused the token" in take(embedded, user, status=1, imap_token=PASSWORD).stderr
    assert "refused the password" in take(embedded, user, status=1, imap_password=TOKEN).stderr
    unknown = ["mailbox", "--host", "127.0.0.1", "--port", dovecot().port, "--user", user, "--once"]
    assert "is not trusted" in deedbook(*unknown, api=embedded, status=1, imap_password=PASSWORD).stderr


@needs_dovecot
def test_it_follows_the_folder_over_an_outage_until_it_is_stopped(embedded, tmp_path):
    user, first, second = word(), word(), word()
    environment = {"DEEDBOOK_URL": embedded.url, "DEEDBOOK_TOKEN": embedded.token, "DEEDBOOK_IMAP_TOKEN": TOKEN}
    arguments = [sys.executable, "-m", "deedbook.ops", *map(str, account(user)), "--interval", "0.2"]
    with (log := tmp_path / "log").open("w") as output:
        process = subprocess.Popen(arguments, env=os.environ | environment, stdout=output, stderr=output)
    try:
        dovecot().deliver(user, mail(subject=first))
        until(lambda: first in log.read_text())
        dovecot().stop()
        try:
            until(lambda: "Waiting:" in log.read_text())
        finally:
            dovecot().start()
        dovecot().deliver(user, mail(subject=second))
        until(lambda: second in log.read_text())
    finally:
        process.terminate()
    assert (process.wait(), len(listed(embedded, q=first)), len(listed(embedded, q=second))) == (0, 1, 1)


def test_a_fault_in_the_rules_is_named_before_anything_connects(tmp_path):
    (rules := tmp_path / "rules.toml").write_text('[[rule]]\nskip = true\n[[rule]]\nsender = "a@b"\ntype = "bill"')
    result = deedbook("mailbox", "--host", "127.0.0.1", "--user", "u", "--rules", rules, status=1, imap_password="x")
    assert "rule 2 sender: Extra inputs are not permitted" in result.stderr


def test_a_last_rule_that_skips_leaves_only_what_an_earlier_one_takes():
    rules = [Rule.model_validate({"to": "bills+elm@estate.example", "tags": ["elm"]}), Rule(skip=True)]
    ours, other = (Heading.of(b"Delivered-To: %s@Estate.example\n\nText" % it) for it in (b"bills+elm", b"billselm"))
    assert (filing_of(rules, ours).tags, filing_of(rules, other)) == (["elm"], None)


@needs_dovecot
def test_a_subject_in_an_old_charset_is_read_and_one_that_is_garbled_stops_no_other(embedded):
    subjects = (b"=?utf-7?Q?+2AA-?=", "Rechnung für März".encode("latin-1"))
    dovecot().deliver(user := word(), *(mail(subject="TITLE", body=word()).replace(b"TITLE", it) for it in subjects))
    garbled, old = json_lines(take(embedded, user, status=1))
    assert (garbled["error"]["code"], old["outcome"], old["subject"]) == ("FILE_CORRUPT", "added", "Rechnung für März")
