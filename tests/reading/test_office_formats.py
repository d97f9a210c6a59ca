import datetime
import io
from zipfile import ZipFile

import docx
import openpyxl
from docx.oxml import parse_xml
from docx.oxml.ns import nsdecls

from tests.reading.drawing import BILL, picture, saved, texts

ODF = " ".join(
    f'xmlns:{n}="urn:oasis:names:tc:opendocument:xmlns:{n}:1.0"' for n in ("office", "text", "table", "style")
)


def content_of(file):
    content = io.BytesIO()
    file.save(content)
    return content.getvalue()


def roles(page):
    return [(line.role, line.text) for line in page.lines]


def test_word_gives_headers_headings_clause_numbers_and_tables(read):
    lease = docx.Document()
    lease.sections[0].header.paragraphs[0].text = "Ref 2047"
    lease.add_heading("Terms")
    lease.add_paragraph("Pay on time.", "List Number")
    lease.add_paragraph("No smoking.", "List Number")
    table = lease.add_table(2, 2)
    for index, text in enumerate(["Unit", "Rent", "2B", "850"]):
        table.cell(*divmod(index, 2)).text = text
    assert roles(*read(content_of(lease))) == [
        ("text", "Ref 2047"),
        ("heading", "Terms"),
        ("text", "1. Pay on time."),
        ("text", "2. No smoking."),
        ("table_header", "Unit\tRent"),
        ("table_row", "2B\t850"),
    ]


def test_word_is_read_with_its_tracked_changes_accepted(read):
    lease = docx.Document()
    paragraph = (
        f'<w:p {nsdecls("w")}><w:r><w:t xml:space="preserve">Rent </w:t></w:r>'
        "<w:del><w:r><w:delText>405</w:delText></w:r></w:del><w:moveFrom><w:r><w:t>moved</w:t></w:r></w:moveFrom>"
        "<w:ins><w:r><w:t>842</w:t></w:r></w:ins><w:sdt><w:sdtContent><w:r><w:t>.50</w:t></w:r></w:sdtContent></w:sdt>"
        "</w:p>"
    )
    lease.element.body.insert(0, parse_xml(paragraph))
    assert texts(*read(content_of(lease))) == ["Rent 842.50"]


def test_a_scan_pasted_into_word_is_read_and_a_logo_is_not(read):
    letter = docx.Document()
    letter.add_picture(io.BytesIO(saved(picture(["Acme"], size=(120, 70)))))
    letter.add_paragraph("The bill follows.")
    letter.add_picture(io.BytesIO(saved(picture())))
    assert [texts(page) for page in read(content_of(letter))] == [["The bill follows."], BILL]


def test_each_sheet_is_a_page_and_cells_read_as_they_are_formatted(read):
    book = openpyxl.Workbook()
    book.active.append(["Rent", "Share", "Postcode", "Due", "Sum", "Twice"])
    book.active.append([842.5, 0.215, 8001, datetime.date(2031, 2, 1), 0.1 + 0.2, "=A2*2"])
    for cell, pattern in zip(book.active[2], ["#,##0.00 [$€-407]", "0.0%", "00000"], strict=False):
        cell.number_format = pattern
    book.create_sheet("Empty")
    book.create_sheet("Notes").append(["Keys are with the porter"])
    rents, notes = read(content_of(book))
    assert roles(rents)[2] == ("table_row", "842.50 €\t21.5%\t08001\t2031-02-01\t0.3\t=A2*2")
    assert roles(notes) == [("heading", "Notes"), ("text", "Keys are with the porter")]


def test_opendocument_gives_headings_clause_numbers_and_tables_without_deletions(read):
    content = io.BytesIO()
    with ZipFile(content, "w") as archive:
        archive.writestr("mimetype", "application/vnd.oasis.opendocument.text")
        archive.writestr(
            "content.xml",
            f"""<office:document-content {ODF}><text:list-style style:name="L">
            <text:list-level-style-number style:num-format="a" style:num-suffix=")"/></text:list-style><office:body>
            <text:tracked-changes><text:p>Old rent</text:p></text:tracked-changes><text:h>Terms</text:h>
            <text:list text:style-name="L"><text:list-item><text:p>Pay<text:s/><text:span>on</text:span> time</text:p>
            </text:list-item><text:list-item><text:p>Be quiet</text:p></text:list-item></text:list>
            <table:table><table:table-row><table:table-cell table:number-columns-repeated="2"><text:p>850</text:p>
            </table:table-cell></table:table-row></table:table></office:body></office:document-content>""",
        )
    expected = [("heading", "Terms"), ("text", "a) Pay on time"), ("text", "b) Be quiet"), ("table_row", "850\t850")]
    assert roles(*read(content.getvalue())) == expected
