from types import SimpleNamespace

import pytest

from contracts.errors import Unavailable
from ops.client import Client
from ops.intake import Intake
from ops.watcher import Watcher
from tests.support.files import word
from tests.support.service import ok


@pytest.fixture
def scanner(embedded, tmp_path):
    clock = SimpleNamespace(now=0)
    (folder := tmp_path / "scans").mkdir()

    def watcher(delete=False):
        return Watcher(
            folder, Intake(Client(embedded.url, embedded.token)), 10, delete, tmp_path / "memory", lambda: clock.now
        )

    def after(seconds, watcher):
        clock.now += seconds
        return list(watcher.take_in())

    return SimpleNamespace(folder=folder, watcher=watcher, after=after)


def test_a_file_is_taken_once_it_has_stopped_growing_and_never_again(embedded, scanner):
    file, watcher, start = scanner.folder / "scan.txt", scanner.watcher(), word()
    file.write_text(start)
    assert scanner.after(0, watcher) == []
    file.write_text(f"{start} and the rest")
    assert scanner.after(11, watcher) == scanner.after(9, watcher) == []
    [taken] = scanner.after(1, watcher)
    assert "and the rest" in embedded.text(embedded.settled(taken.receipt))

    ok(embedded.delete(f"/documents/{taken.receipt['documentId']}"))
    restarted = scanner.watcher()
    assert scanner.after(0, restarted) == scanner.after(60, restarted) == []
    assert file.exists()


def test_only_what_is_stored_is_deleted_and_a_refusal_is_reported_once(scanner):
    (scanner.folder / "good.txt").write_text(word())
    (scanner.folder / "bad.pdf").write_bytes(b"%PDF-1.7 torn")
    watcher = scanner.watcher(delete=True)
    scanner.after(0, watcher)
    assert [taken.outcome for taken in scanner.after(10, watcher)] == ["refused", "added"]
    assert scanner.after(60, watcher) == scanner.after(60, watcher) == []
    assert [path.name for path in scanner.folder.iterdir()] == ["bad.pdf"]


def test_while_the_server_cannot_store_a_file_it_stays(embedded, scanner, monkeypatch):
    (file := scanner.folder / "scan.txt").write_text(word())
    watcher = scanner.watcher(delete=True)
    scanner.after(0, watcher)

    def full(*_):
        raise OSError(28, "No space left on device")

    with monkeypatch.context() as patch, pytest.raises(Unavailable, match="STORAGE_FULL"):
        patch.setattr(embedded.bench.artifacts, "put", full)
        scanner.after(10, watcher)
    assert file.exists()
    assert [taken.outcome for taken in scanner.after(1, watcher)] == ["added"]
    assert not file.exists()
