import io
import struct
import zlib
from contextlib import closing
from zipfile import ZIP_DEFLATED, ZipFile

import pymupdf
import pytest

from consumers.reading.reader import open_reader
from consumers.reading.settings import ReadingSettings
from contracts.errors import Refusal
from tests.reading.drawing import BILL, document, picture, saved, scan, texts


def half(content):
    return content[: len(content) // 2]


def zipped(name, content):
    packed = io.BytesIO()
    with ZipFile(packed, "w", ZIP_DEFLATED) as archive:
        archive.writestr(name, content)
    return packed.getvalue()


def png_that_claims(side):
    content = saved(picture())
    header = b"IHDR" + struct.pack(">II", side, side) + content[24:29]
    return content[:12] + header + struct.pack(">I", zlib.crc32(header)) + content[33:]


BAD = {
    "empty": (lambda: b"", "FILE_EMPTY"),
    "binary": (lambda: bytes(range(256)) * 4, "FILE_UNSUPPORTED"),
    "archive": (lambda: zipped("a.txt", "a"), "FILE_UNSUPPORTED"),
    "old Word": (lambda: b"\xd0\xcf\x11\xe0" + bytes(600), "FILE_UNSUPPORTED"),
    "half a PDF": (lambda: half(scan().tobytes()), "FILE_CORRUPT"),
    "half a PNG": (lambda: half(saved(picture())), "FILE_CORRUPT"),
    "half a JPEG": (lambda: half(saved(picture(), "JPEG")), "FILE_CORRUPT"),
    "half a DOCX": (lambda: half(zipped("word/document.xml", "a")), "FILE_CORRUPT"),
    "password": (lambda: document().tobytes(encryption=pymupdf.PDF_ENCRYPT_AES_256, user_pw="x"), "FILE_LOCKED"),
    "pixels": (lambda: png_that_claims(60_000), "TOO_MANY_PIXELS"),
    "bytes": (lambda: b"a" * (1 << 20) + b"a", "FILE_TOO_LARGE"),
    "pages": (lambda: scan(*[picture().reduce(4)] * 3).tobytes(), "TOO_MANY_PAGES"),
    "lines": (lambda: b"a line\n" * 401, "TOO_MANY_PAGES"),
    "unpacked": (lambda: zipped("word/document.xml", bytes(3 << 20)), "ARCHIVE_TOO_LARGE"),
}


@pytest.fixture(scope="module")
def strict():
    with closing(open_reader(ReadingSettings(max_file_mib=1, max_pages=2, ocr_enabled=False))) as reader:
        yield reader


@pytest.mark.parametrize("fault", BAD)
def test_a_bad_file_is_refused_at_inspection_with_its_cause_and_its_name(strict, stored, fault):
    make, code = BAD[fault]
    with pytest.raises(Refusal) as refusal:
        strict.inspect(stored(make()), "lease.pdf")
    assert (refusal.value.code, refusal.value.detail.split()[0]) == (code, "lease.pdf")


def test_a_pdf_whose_index_is_wrong_but_whose_content_is_whole_is_read(read):
    assert texts(*read(b"Content-Type: application/pdf\r\n\r\n" + document().tobytes() + bytes(50))) == BILL


def test_with_ocr_off_native_files_work_and_scans_are_refused(strict, stored):
    assert texts(*strict.read(stored(document().tobytes()), "bill").pages) == BILL
    assert strict.read(stored(scan().tobytes()), "bill").error.code == "OCR_DISABLED"
    assert strict.ocr_blocker() is None


@pytest.mark.parametrize(("content", "page"), [(b"plain text", 1), (document().tobytes(), 2)], ids=["text", "past end"])
def test_a_page_with_no_image_is_not_found(reader, stored, content, page):
    with pytest.raises(Refusal, match="NOT_FOUND"):
        reader.render(stored(content), "upload", page)
