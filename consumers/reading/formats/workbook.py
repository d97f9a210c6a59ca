"""XLSX, through openpyxl. Each sheet that holds anything is a page."""

import datetime
import io
import re
from collections.abc import Iterator
from decimal import ROUND_HALF_UP, Context, Decimal
from typing import Any
from zipfile import ZipFile

import openpyxl

from consumers.reading.formats.flow import Flow

# Programs that write workbooks leave the computing to Excel.
NEVER_COMPUTED = re.compile(rb"</f>(?:<v ?/>|<v></v>)?</c>")
CURRENCY = re.compile(r"\[\$([^\]-]+)|([€£¥]|(?<!\[)\$|\b[A-Z]{3}\b)")


def add_xlsx(flow: Flow, content: bytes) -> None:
    archive = ZipFile(io.BytesIO(content))
    sheets = (entry for entry in archive.namelist() if entry.startswith("xl/worksheets/"))
    uncomputed = any(NEVER_COMPUTED.search(archive.read(entry)) for entry in sheets)
    values = openpyxl.load_workbook(io.BytesIO(content), read_only=True, data_only=True)
    formulas = openpyxl.load_workbook(io.BytesIO(content), read_only=True) if uncomputed else None
    for sheet in values.worksheets:
        rows = filter(any, _rows(sheet, formulas[sheet.title] if formulas else None))
        if first := next(rows, None):
            flow.new_page()
            flow.paragraph(sheet.title, "heading")
            flow.table(row for part in ([first], rows) for row in part)


def _rows(sheet: Any, formulas: Any) -> Iterator[list[str]]:
    # The size that a sheet declares is often wrong, and openpyxl would stop there.
    sheet.reset_dimensions()
    if formulas is None:
        yield from ([_shown(cell) for cell in row] for row in sheet.iter_rows())
        return
    formulas.reset_dimensions()
    for row, written in zip(sheet.iter_rows(), formulas.iter_rows(values_only=True), strict=True):
        yield [
            formula if cell.value is None and cell.data_type == "n" and isinstance(formula, str) else _shown(cell)
            for cell, formula in zip(row, written, strict=True)
        ]


def _shown(cell: Any) -> str:
    """Dates as ISO 8601. Numbers with the cell's decimals, padding and currency, a point, and no grouping."""
    match cell.value:
        case None:
            return ""
        case bool(truth):
            return str(truth).upper()
        case datetime.datetime() as moment:
            return moment.isoformat(" ", "seconds").removesuffix(" 00:00:00")
        case int(number) | float(number):
            return _number(
                Decimal(f"{number:.15g}") if isinstance(number, float) else Decimal(number), cell.number_format
            )
    return str(cell.value)


def _number(number: Decimal, pattern: str | None) -> str:
    pattern = (pattern or "").partition(";")[0]
    bare = re.sub(r'"[^"]*"|\[[^\]]*\]|[\\_*].', "", pattern)
    digits = re.search(r"(0+)(?:\.(0*)(#*))?", bare)
    if not digits or re.search("[Ee/]", bare):
        return f"{number:f}"
    percent = "%" * ("%" in bare)
    fixed, optional = len(digits[2] or ""), len(digits[3] or "")
    rounded = (number * 100 if percent else number).quantize(
        Decimal(10) ** -(fixed + optional), ROUND_HALF_UP, Context(prec=400)
    )
    whole, _, fraction = f"{rounded:f}".partition(".")
    fraction = fraction[:fixed] + fraction[fixed:].rstrip("0")
    currency = CURRENCY.search(pattern)
    unit = f" {currency[1] or currency[2]}" if currency else ""
    return f"{whole.zfill(len(digits[1]))}{'.' * bool(fraction)}{fraction}{percent}{unit}"
