"""The soak's load: clerks who send each request until it is answered, and afterwards look for every one's effect."""

import random
import threading
import time
import uuid
from collections import Counter
from dataclasses import dataclass, field

import httpx

from tests.support.files import scanned_pdf, word
from tests.support.service import Api, ok

REBUILD = "/admin/vector-rebuild"
RESTING = ("active", "ready", "superseded", "review_required", "rejected", "purged")
MOST_QUEUED = 25
_DRAWING = threading.Lock()  # PyMuPDF is not thread-safe.


@dataclass
class Version:
    content: bytes
    mark: str | None
    """A word of its trusted text. A scan gets one when it is approved."""
    purged: bool = False


@dataclass
class Document:
    title: str
    versions: dict[str, Version] = field(default_factory=dict)
    events: Counter = field(default_factory=Counter)
    """What the audit stream must hold: one event for each acknowledged request, and no second."""
    erased: bool = False


class Clerk:
    """Works on documents of its own, so it knows what must have become of each."""

    AUDITED = (
        "document.created",
        "document.erased",
        "version.added",
        "version.purging",
        "version.retried",
        "version.rollback_requested",
        "review.approved",
        "review.rejected",
    )

    def __init__(self, url, seed, stopping):
        self.api, self.random, self._stopping = Api(url), random.Random(seed), stopping
        self.documents: dict[str, Document] = {}
        self.runs, self.acknowledged = [], Counter()
        self.cut_off = 0
        """Requests that a kill left with no answer."""

    def send(self, method, path, **request):
        headers = {"Idempotency-Key": str(uuid.uuid4()), "Prefer": "respond-async"}
        deadline = time.monotonic() + 900
        while time.monotonic() < deadline:
            try:
                response = self.api.request(method, path, headers=headers, **request)
                if response.status_code != 503:
                    return response
            except httpx.TransportError as error:
                self.cut_off += not isinstance(error, httpx.ConnectError)
            time.sleep(0.2)
        raise TimeoutError(f"{method} {path} is never answered")

    def work(self):
        jobs = {self.upload: 5, self.add_version: 4, self.advance: 12, self.rename: 2, self.erase: 1, self.upkeep: 1}
        while not self._stopping.wait(self.random.uniform(0, 0.2)):
            queued = self.send("GET", "/overview")
            if sum(ok(queued)["versions"].get(state, 0) for state in ("pending", "indexing")) > MOST_QUEUED:
                self._stopping.wait(0.5)
                continue
            present = [id for id, document in self.documents.items() if not document.erased]
            job = self.random.choices(list(jobs), list(jobs.values()))[0] if present else self.upload
            if done := job(self.random.choice(present[-12:]) if present else None):
                self.acknowledged[done] += 1

    def _file(self):
        if self.random.random() < 0.4:
            with _DRAWING:
                return "scan.pdf", Version(scanned_pdf(*["Rent is due"] * self.random.randint(1, 3)), None)
        mark = word()
        return "note.txt", Version(f"The tenant {mark} pays on the first day of each month.".encode(), mark)

    def upload(self, _):
        (name, version), document = self._file(), Document(word())
        form = {"title": document.title, "lane": self.random.choice(["interactive", "import"])}
        made = ok(self.send("POST", "/documents", files={"file": (name, version.content)}, data=form))
        self.documents[made["documentId"]], document.versions[made["versionId"]] = document, version
        document.events.update(["document.created", "version.added"])
        return "upload"

    def add_version(self, id):
        name, version = self._file()
        made = ok(self.send("POST", f"/documents/{id}/versions", files={"file": (name, version.content)}))
        self.documents[id].versions[made["versionId"]] = version
        self.documents[id].events["version.added"] += 1
        return "new version"

    def advance(self, id):
        """Does what a version of it waits for. Only a person takes a version out of these states."""
        listed = ok(self.send("GET", f"/documents/{id}/versions"))["items"]
        if not (waiting := [it for it in listed if it["state"] in ("review_required", "rejected", "superseded")]):
            return None
        chosen = self.random.choice(waiting)
        version_id, state, rarely = chosen["versionId"], chosen["state"], self.random.random() < 0.3
        version, ingestion = self.documents[id].versions[version_id], f"/ingestions/{version_id}"
        if state == "review_required" and not rarely:
            review, version.mark = ok(self.send("GET", f"{ingestion}/review")), word()
            addition = {"fileId": review["files"][0]["fileId"], "page": 1, "text": version.mark}
            body = {"candidateSha256": review["candidateSha256"], "additions": [addition]}
            done, event, answer = "approval", "review.approved", self.send("POST", f"{ingestion}/approve", json=body)
        elif state == "review_required":
            answer = self.send("POST", f"{ingestion}/reject", json={"reason": "Blurred"})
            done, event = "rejection", "review.rejected"
        elif rarely:
            done, event, answer = (
                "purge",
                "version.purging",
                self.send("DELETE", f"/documents/{id}/versions/{version_id}"),
            )
            version.purged = True
        elif state == "rejected":
            done, event, answer = "retry", "version.retried", self.send("POST", f"{ingestion}/retry")
        else:
            answer = self.send("POST", f"/documents/{id}/versions/{version_id}/activate")
            done, event = "rollback", "version.rollback_requested"
        ok(answer)
        self.documents[id].events[event] += 1
        return done

    def rename(self, id):
        self.documents[id].title = word()
        change = {"title": self.documents[id].title, "documentType": self.random.choice(["bill", "invoice"])}
        ok(self.send("PATCH", f"/documents/{id}", json=change))
        return "change"

    def erase(self, id):
        before = self.cut_off
        answer = self.send("DELETE", f"/documents/{id}")
        assert answer.status_code == 204 or (answer.status_code == 404 and self.cut_off > before), answer.text
        self.documents[id].erased = True
        self.documents[id].events["document.erased"] += 1
        return "erasure"

    def upkeep(self, id):
        if self.random.random() < 0.3:
            ok(self.send("POST", "/admin/sweep"))
            return "sweep"
        options = {"mode": "full_rebuild", "scope": "document_id", "documentId": id}
        options["deleteBeforeReindex"] = self.random.random() < 0.5
        self.runs.append(ok(self.send("POST", f"{REBUILD}/start", json=options))["runId"])
        return "rebuild"

    def losses(self):
        """Once no work is left: whatever is not as the acknowledged requests left it."""
        for run in self.runs:
            if (status := self.api.json(f"{REBUILD}/runs/{run}")["status"]) != "COMPLETED":
                yield f"rebuild {run} is {status}"
        for id, document in self.documents.items():
            events = Counter(it["type"] for it in self.api.events(documentId=id) if it["type"] in self.AUDITED)
            if events != document.events:
                yield f"document {id} has the events {events}, and its requests were {document.events}"
            shown = self.api.get(f"/documents/{id}")
            if shown.status_code != (404 if document.erased else 200):
                yield f"document {id} answers {shown.status_code}"
            elif not document.erased and shown.json()["title"] != document.title:
                yield f"document {id} has another title"
            for version_id, version in document.versions.items():
                active = shown.json().get("activeVersionId") == version_id
                for loss in self._losses_of(version_id, version, document.erased, active):
                    yield f"version {version_id} {loss}"

    def _losses_of(self, id, version, erased, active):
        if version.mark:
            found = {hit["versionId"] for hit in self.api.search(version.mark, mode="keyword")}
            if found != ({id} if active else set()):
                yield "is missing from search" if active else "is in search, and is not active"
        if erased:
            return
        status = self.api.json(f"/ingestions/{id}")
        if status["state"] not in RESTING or (status["state"] == "purged") != version.purged:
            yield f"is {status['state']}: {status['error']}"
        elif not version.purged:
            if self.api.get(status["files"][0]["originalUrl"]).content != version.content:
                yield "has lost its original"
            if (version.mark or "WRONG_STATE") not in self.api.get(f"/ingestions/{id}/text").text:
                yield "has another text than was uploaded or approved"

    def erased_marks(self):
        for document in self.documents.values():
            yield from [document.title] if document.erased else []
            yield from (it.mark for it in document.versions.values() if it.mark and (it.purged or document.erased))
