"""Plain text."""

import re
from charset_normalizer import from_bytes
from consumers.reading.formats.document import unsupported
from consumers.reading.formats.flow import Flow


def open_text(content, name, settings, depth):
    best = from_bytes(content).best()
    if best is None:
        raise unsupported(name)
    flow = Flow("text/markdown" if name.endswith(".md") else "text/plain", name, settings.max_pages)
    for paragraph in re.split(r"\n\s*\n", str(best)):
        flow.paragraph(paragraph)
    return flow
