from email.message import EmailMessage

import pytest

from tests.reading.drawing import BILL, document, picture, saved, texts


def roles(page):
    return [(line.role, line.text) for line in page.lines]


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "utf-16-le", "cp1252"])
def test_text_reads_the_same_in_the_encodings_that_people_save(read, encoding):
    lines = ["El señor Muñoz pagó 850,00 € en marzo.", "The deposit is £45 – “held” in trust."]
    assert texts(*read("\r\n".join(lines).encode(encoding))) == lines


def test_paragraphs_are_blocks_and_a_form_feed_starts_a_page(read):
    first, second = read("one\ntwo\n\nthree\ffour")
    assert ([line.block for line in first.lines], texts(second), first.has_image) == ([0, 0, 1], ["four"], False)


def test_markdown_gives_headings_and_tables_but_not_from_inside_code(read):
    (page,) = read("# Rent\n\n| Unit | Due |\n|---|---|\n| 2B | 850 |\n\n```\n# no heading\n```\n")
    assert roles(page)[:3] == [("heading", "Rent"), ("table_header", "Unit\tDue"), ("table_row", "2B\t850")]
    assert ("text", "# no heading") in roles(page)


@pytest.mark.parametrize(
    "content",
    [
        'Tenant,Rent\n"Lopez, M","850,00"\nSmith,"90,50"\n',
        "Tenant;Rent\r\nLopez, M;850,00\r\n;\r\nSmith;90,50",
        "sep=|\nTenant|Rent\nLopez, M|850,00\nSmith|90,50\n",
        "Rent roll;\n\nTenant;Rent\nLopez, M;850,00\nSmith;90,50\n",
    ],
)
def test_csv_cells_are_the_same_whatever_parts_them(read, content):
    rows = [("table_header", "Tenant\tRent"), ("table_row", "Lopez, M\t850,00"), ("table_row", "Smith\t90,50")]
    assert roles(read(content, "roll.csv")[0])[-3:] == rows


def test_a_decimal_comma_in_a_single_column_is_no_delimiter(read):
    assert texts(*read("Rent\n850,00\n90,50\n1.200,00\n", "rents.csv")) == ["Rent", "850,00", "90,50", "1.200,00"]


def test_html_gives_what_a_browser_shows(read):
    (page,) = read(
        '<html><meta charset="iso-8859-15"><style>p{}</style><script>no()</script><h1>Bill</h1>'
        '<p>Due <b>to</b>day<br>15 €<span style="display:none">secret</span></p>'
        "<table><tr><td><table><tr><th>Item<th>Cost<tr><td>Tap<td>9</table></table></html><p>Scanned".encode(
            "iso-8859-15"
        )
    )
    assert roles(page) == [
        ("heading", "Bill"),
        ("text", "Due today"),
        ("text", "15 €"),
        ("table_header", "Item\tCost"),
        ("table_row", "Tap\t9"),
        ("text", "Scanned"),
    ]


def message(subject="Your bill"):
    mail = EmailMessage()
    mail["From"], mail["Subject"] = "Jürgen <j@example.com>", subject
    mail.set_content("See the other part")
    mail.add_alternative("<p>Grüße, the bill is attached.</p>", subtype="html")
    return mail


def test_a_messages_attachments_follow_it_as_pages_with_their_images(reader, stored, read):
    mail = message()
    mail.add_attachment(document().tobytes(), "application", "octet-stream", filename="bill.pdf")
    mail.add_attachment(saved(picture()), "image", "png", filename="scan.png")
    mail.add_attachment(message("Forwarded"))
    body, native, scanned, inner = read(mail.as_bytes())
    assert texts(body)[:3] == ["Your bill", "From: Jürgen <j@example.com>", "Grüße, the bill is attached."]
    assert [(page.page, page.method, texts(page)) for page in (native, scanned)] == [
        (2, "native", BILL),
        (3, "ocr", BILL),
    ]
    assert texts(inner)[0] == "Forwarded"
    assert reader.render(stored(mail.as_bytes()), "mail", 3).media_type == "image/jpeg"


def test_an_attachment_that_cannot_be_read_is_named_and_flagged(read):
    mail = message()
    mail.add_attachment(bytes(range(256)) * 4, "application", "octet-stream", filename="plan.dwg")
    (page,) = read(mail.as_bytes())
    assert texts(page)[-1] == "Attachment: plan.dwg (not read: FILE_UNSUPPORTED)"
    assert page.needs_review


def test_a_logo_in_a_signature_is_no_page(read):
    mail = message()
    mail.get_payload()[1].add_related(saved(picture(["Acme"], size=(120, 70))), "image", "png", cid="<logo>")
    assert [page.needs_review for page in read(mail.as_bytes())] == [False]


def test_a_memo_that_opens_like_a_message_keeps_all_its_lines(read):
    memo = ["To: All tenants", "From: The manager", "Rent: 850", "Subject: Lift"]
    assert texts(*read("\n".join(memo) + "\n")) == memo
