"""The settings of reading."""

import os
from pathlib import Path

from pydantic import BaseModel, Field, PositiveFloat, PositiveInt


class ReadingSettings(BaseModel):
    models: Path | None = Field(None, description="A folder of OCR models, used instead of the hub")
    ocr_enabled: bool = Field(True, description="Off, a file that needs OCR gets OCR_DISABLED")
    ocr_workers: PositiveInt = Field(default_factory=lambda: os.cpu_count() or 1, description="Reader processes")
    max_file_mib: PositiveInt = Field(200, description="The largest file")
    max_pages: PositiveInt = Field(1000, description="The most pages in a file")
    page_seconds: PositiveFloat = Field(60, description="The time that one page may take")
