"""The formats that are ZIP archives of XML."""

import io
from zipfile import ZipFile

from consumers.reading.formats.bundle import Bundle
from consumers.reading.formats.document import Document, locked, unsupported
from consumers.reading.formats.embedded import picture_to_read
from consumers.reading.formats.flow import Flow
from consumers.reading.settings import ReadingSettings
from contracts.errors import Code, Refusal

DOCX = "application/vnd.openxmlformats-officedocument.wordprocessingml.document"
XLSX = "application/vnd.openxmlformats-officedocument.spreadsheetml.sheet"
ODT = "application/vnd.oasis.opendocument.text"


def open_office(content: bytes, name: str, settings: ReadingSettings) -> Document:
    archive = ZipFile(io.BytesIO(content))
    # `zipfile` stops at the size that an entry declares, so the declared sizes can be trusted.
    if sum(entry.file_size for entry in archive.infolist()) > (settings.max_file_mib << 20) + len(content):
        detail = f"{name} unpacks to more than {settings.max_file_mib} MiB. Split it, or raise DEEDBOOK_MAX_FILE_MIB."
        raise Refusal(Code.ARCHIVE_TOO_LARGE, detail)
    entries = archive.namelist()
    if "[Content_Types].xml" in entries and any(entry.startswith("word/") for entry in entries):
        from consumers.reading.formats.word import add_docx

        flow = Flow(DOCX, name, settings.max_pages)
        pictures = add_docx(flow, content)
    elif "xl/workbook.xml" in entries:
        from consumers.reading.formats.workbook import add_xlsx

        flow = Flow(XLSX, name, settings.max_pages)
        add_xlsx(flow, content)
        pictures = [archive.read(entry) for entry in entries if entry.startswith("xl/media/")]
    elif "mimetype" in entries and archive.read("mimetype").startswith(ODT.encode()):
        from consumers.reading.formats.odt import add_odt

        if "META-INF/manifest.xml" in entries and b"encryption-data" in archive.read("META-INF/manifest.xml"):
            raise locked(name)
        flow = Flow(ODT, name, settings.max_pages)
        pictures = add_odt(flow, archive)
    else:
        raise unsupported(name, "an archive, or an office format that cannot be read")
    scans = (picture_to_read(picture, name, alone=flow.empty) for picture in dict.fromkeys(pictures))
    return Bundle([flow, *filter(None, scans)])
