"""The settings of search."""

from pydantic import BaseModel, Field


class SearchSettings(BaseModel):
    language: str = Field("en", description="ISO code that picks the stemmer and the default embedding model")
    embedding_model: str | None = Field(None, description="Overrides the language's embedding model")
