"""Entities."""

from typing import Self

from pydantic import model_validator

from contracts.api.base import Body, ForeignId, Name, Paging
from contracts.shape import Shape
from contracts.words import EntityType


class EntityRef(Body):
    type: EntityType
    id: ForeignId


class Linking(Body):
    """A request that may name an entity."""

    entity_type: EntityType | None = None
    entity_id: ForeignId | None = None

    @model_validator(mode="after")
    def _both_or_neither(self) -> Self:
        if (self.entity_type is None) != (self.entity_id is None):
            raise ValueError("entityType and entityId go together")
        return self

    @property
    def entity(self) -> EntityRef | None:
        return EntityRef(type=self.entity_type, id=self.entity_id) if self.entity_type and self.entity_id else None


class EntityBody(Body):
    name: Name
    parent: EntityRef | None = None


class EntityView(Shape):
    type: EntityType
    id: str
    name: str
    parent: EntityRef | None


class EntityFilter(Paging, Linking):
    """`entityType` and `entityId` list what lies under that entity."""

    type: EntityType | None = None
    q: Name | None = None
