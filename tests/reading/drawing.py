"""Pages that the tests of reading draw for themselves."""

import io

import pymupdf
from PIL import Image

BILL = [
    "Invoice RW-48213",
    "This invoice covers the roof repair.",
    "Payment is due within thirty days.",
    "Total 7.392,45 EUR",
]
SIZE = 330, 170


def document(lines=BILL, size=SIZE, **style):
    pdf = pymupdf.open()
    pdf.new_page(width=size[0], height=size[1]).insert_text((40, 50), lines, lineheight=1.8, **{"fontsize": 13} | style)
    return pdf


def picture(lines=BILL, **options):
    return document(lines, **options)[0].get_pixmap(dpi=150).pil_image()


def saved(image, kind="PNG", **options):
    content = io.BytesIO()
    image.save(content, kind, **options)
    return content.getvalue()


def scan(*images):
    pdf = pymupdf.open()
    for image in images or [picture()]:
        page = pdf.new_page(width=image.width * 72 / 150, height=image.height * 72 / 150)
        page.insert_image(page.rect, stream=saved(image))
    return pdf


def texts(*pages):
    return [line.text for page in pages for line in page.lines]


def cut_out(reader, path, page, box):
    """The box from the served image, stood upright, with a white margin."""
    image = Image.open(io.BytesIO(reader.render(path, "upload", page.page).content))
    edges = [round(share * side) for share, side in zip(box, image.size * 2, strict=True)]
    piece = image.crop(edges).rotate(-page.turn, expand=True)
    framed = Image.new("RGB", (piece.width + 60, piece.height + 60), "white")
    framed.paste(piece, (30, 30))
    return saved(framed)
