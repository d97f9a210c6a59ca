"""The settings of search."""

import re

from pydantic import BaseModel, Field, field_validator


class SearchSettings(BaseModel):
    language: str = Field("en", description="ISO code that picks the stemmer and the default embedding model")
    embedding_model: str | None = Field(None, description="Overrides the language's embedding model")

    @field_validator("language")
    @classmethod
    def _without_region(cls, code: str) -> str:
        if not (match := re.fullmatch(r"([a-z]{2})(?:[-_].*)?", code.strip().lower())):
            raise ValueError("must be a two-letter ISO 639-1 code, such as en or es")
        return match[1]
