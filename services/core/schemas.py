"""The shapes that arguments and results share."""

import json
from collections.abc import Mapping
from dataclasses import dataclass
from functools import cache
from types import UnionType
from typing import Annotated, Any, Generic, TypeVar, Union, get_args, get_origin

from pydantic import BaseModel, BeforeValidator, ConfigDict, Field, StringConstraints, model_validator
from pydantic.json_schema import SkipJsonSchema

from services.core.names import fold

T = TypeVar("T")


class Model(BaseModel):
    """Forgives what agents commonly send (numbers for ids, JSON in a string, nulls), but no unknown key."""

    model_config = ConfigDict(
        extra="forbid",
        coerce_numbers_to_str=True,
        allow_inf_nan=False,
        validate_by_name=True,
        serialize_by_alias=True,
        json_schema_serialization_defaults_required=False,
        defer_build=True,
    )

    @model_validator(mode="before")
    @classmethod
    def _forgive(cls, given: Any) -> Any:
        if not isinstance(given, dict):
            return given
        shapes = _shapes(cls)
        taken = {}
        for key, value in given.items():
            shape = shapes.get(key)
            if shape is None:
                if cls.model_config.get("extra") == "forbid":
                    valid = ", ".join(field.alias or name for name, field in cls.model_fields.items())
                    raise ValueError(f"unknown argument {key!r}; the valid ones are: {valid or 'none'}")
                taken[key] = value
            elif value is not None or shape.required:
                taken[key] = _unpack(key, value, shape.container) if shape.container else value
        return taken


@dataclass(frozen=True)
class _Shape:
    required: bool
    container: type | None


@cache
def _shapes(model: type[BaseModel]) -> dict[str, _Shape]:
    return {
        key: _Shape(field.is_required(), container_of(field.annotation))
        for name, field in model.model_fields.items()
        for key in (name, field.alias or name)
    }


def container_of(annotation: Any) -> type | None:
    """`list` or `dict` when JSON carries this type as one."""
    origin = get_origin(annotation)
    if origin is Annotated:
        return container_of(get_args(annotation)[0])
    if origin in (Union, UnionType):
        kinds = {container_of(option) for option in get_args(annotation) if option is not type(None)}
        return kinds.pop() if len(kinds) == 1 else None
    kind = origin or annotation
    if kind in (list, tuple):
        return list
    return dict if isinstance(kind, type) and issubclass(kind, dict | BaseModel) else None


def _unpack(key: str, value: Any, container: type) -> Any:
    if isinstance(value, str) and value.lstrip().startswith(("[", "{")):
        try:
            value = json.loads(value)
        except (ValueError, RecursionError) as error:
            raise ValueError(f"{key} looks like JSON but is not: {error}") from error
    if container is list and isinstance(value, str | int | dict):
        return [value] if value != "" else []
    return value


class Written(Model):
    view_url: str = Field(description="A page that shows what was stored.")


class Listing(Model, Generic[T]):
    total: int
    items: list[T]


@dataclass(frozen=True)
class Picture:
    data: bytes
    media_type: str = "image/png"


class Illustrated(Model):
    """A result whose pictures reach an MCP client as image content, beside the JSON."""

    pictures: SkipJsonSchema[list[Picture]] = Field(default_factory=list, exclude=True)


def labelled(labels: Mapping[str, str]) -> BeforeValidator:
    """Lets an enumeration take the labels that teachers use, and any letter case of its values."""
    known = {fold(value): value for value in labels.values()} | {fold(k): v for k, v in labels.items()}
    return BeforeValidator(
        lambda given: known.get(fold(given), fold(given)) if isinstance(given, str) else given
    )


Id = Annotated[str, StringConstraints(strip_whitespace=True, min_length=1, max_length=200)]
Ids = list[Id]
Page = Annotated[int, Field(ge=1, le=1_000_000, description="Which page of the list, from 1.")]
PageSize = Annotated[int, Field(ge=1, le=200, description="How many items a page holds.")]
