import pytest

from tests.reading.drawing import document, saved, texts

LEFT = ["The tenant shall keep the rooms", "clean and aired in every season", "and report any damp without delay."]
RIGHT = ["The landlord shall mend the roof", "and the outer walls at own cost", "within two weeks of a notice."]
TABLE = [
    ("Description", "Hours", "Amount"),
    ("Replace the valve of the kitchen boiler", "2", "180.00"),
    ("Clear the gutter above the front door", "1", "45.50"),
    ("Paint the ceiling of the small bedroom", "6", "320.00"),
]


@pytest.fixture(params=["native", "scanned"])
def page_of(request, read):
    def page(pdf):
        return read(pdf.tobytes() if request.param == "native" else saved(pdf[0].get_pixmap(dpi=150).pil_image()))[0]

    return page


def write(pdf, x, y, lines):
    pdf[0].insert_text((x, y), list(lines), fontsize=11, lineheight=1.5)


def test_columns_come_one_after_another_between_their_title_and_their_footer(page_of):
    pdf = document(["Duties of both parties under this lease agreement"], size=(480, 230))
    write(pdf, 260, 90, RIGHT)
    write(pdf, 40, 90, LEFT)
    write(pdf, 40, 200, ["Page one"])
    assert texts(page_of(pdf)) == ["Duties of both parties under this lease agreement", *LEFT, *RIGHT, "Page one"]


def test_a_tables_rows_stay_together_under_their_header(page_of):
    pdf = document(["Work done"], size=(480, 180))
    for x, column in zip((40, 290, 380), zip(*TABLE, strict=True), strict=True):
        write(pdf, x, 90, column)
    title, *rows = page_of(pdf).lines
    assert [tuple(row.text.split("\t")) for row in rows] == TABLE
    assert [row.role for row in rows] == ["table_header", "table_row", "table_row", "table_row"]
    assert {row.block for row in rows} == {title.block + 1}


def test_a_forms_values_stay_with_their_labels(read):
    labels = ["Name of the first tenant listed:", "Address of the rented property:", "Purpose for which it is rented:"]
    values = ["Maria del Carmen Lopez Vidal", "Calle de la Ribera, ground floor", "Permanent home of the family"]
    pdf = document([""], size=(480, 160))
    write(pdf, 40, 50, labels)
    write(pdf, 260, 50, values)
    assert texts(*read(pdf.tobytes())) == [f"{label} {value}" for label, value in zip(labels, values, strict=True)]


def test_two_addresses_side_by_side_are_not_interleaved(read):
    sender, receiver = (
        ["Acme Roofing Ltd", "12 Slate Street", "Leeds LS1 4AB"],
        ["Maria Lopez", "7 Harbour Road", "Hull HU1 2CD"],
    )
    pdf = document([""], size=(480, 160))
    write(pdf, 40, 50, sender)
    write(pdf, 300, 50, receiver)
    assert texts(*read(pdf.tobytes())) == sender + receiver


def test_larger_print_is_a_heading_and_a_gap_starts_a_paragraph(read):
    pdf = document(["Repairs"], size=(480, 260), fontsize=18)
    write(pdf, 40, 90, LEFT)
    write(pdf, 40, 170, RIGHT)
    (page,) = read(pdf.tobytes())
    assert [(line.role, line.block) for line in page.lines] == [("heading", 0), *[("text", 1)] * 3, *[("text", 2)] * 3]
