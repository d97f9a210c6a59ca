"""The web app's static files, held in memory."""

from hashlib import sha256
from pathlib import Path

# Not `mimetypes`, whose answers depend on the machine: a browser refuses a module that comes as text/plain.
MEDIA_TYPES = {".css": "text/css", ".js": "text/javascript", ".svg": "image/svg+xml"}


class Assets:
    def __init__(self, folder: Path) -> None:
        paths = sorted(path for path in folder.rglob("*") if path.suffix in MEDIA_TYPES)
        self.files = {path.relative_to(folder).as_posix(): path.read_bytes() for path in paths}
        sheets = [name for name in self.files if name.endswith(".css")]
        self.files["app.css"] = b"\n".join(self.files.pop(name) for name in sheets)
        self.fingerprint = sha256(b"".join(self.files.values())).hexdigest()[:12]
        """Part of their address, so that browsers keep them for good and never mix two releases."""

    def media_type(self, name: str) -> str:
        return MEDIA_TYPES[Path(name).suffix]
