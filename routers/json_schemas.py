"""JSON Schemas of an operation, plain enough for every MCP client."""

from functools import cache
from typing import Any

from fastmcp.utilities.json_schema import dereference_refs
from pydantic.json_schema import GenerateJsonSchema, JsonSchemaValue
from pydantic_core import core_schema

from services.core.operation import Operation


class Untitled(GenerateJsonSchema):
    """Titles only repeat the key, and cost an agent tokens."""

    def field_title_should_be_set(self, schema: Any) -> bool:
        return False

    def model_schema(self, schema: core_schema.ModelSchema) -> JsonSchemaValue:
        described = super().model_schema(schema)
        described.pop("title", None)
        return described


class _Plain(Untitled):
    """One type an argument: several clients cannot read `anyOf`. An optional one is simply left out."""

    def nullable_schema(self, schema: core_schema.NullableSchema) -> JsonSchemaValue:
        return self.generate_inner(schema["schema"])

    def default_schema(self, schema: core_schema.WithDefaultSchema) -> JsonSchemaValue:
        described = super().default_schema(schema)
        return {key: value for key, value in described.items() if (key, value) != ("default", None)}

    def decimal_schema(self, schema: core_schema.DecimalSchema) -> JsonSchemaValue:
        described = super().decimal_schema(schema)
        number: JsonSchemaValue = described.get("anyOf", [described])[0]
        return number


@cache
def input_schema(op: Operation) -> dict[str, Any]:
    return dereference_refs(op.arguments.model_json_schema(schema_generator=_Plain))


@cache
def output_schema(op: Operation) -> dict[str, Any]:
    schema = op.result.model_json_schema(schema_generator=Untitled, mode="serialization")
    return {"type": "object", **open_ended(schema)}


def open_ended(schema: Any) -> Any:
    """A later release may add keys to a result, so a result's schema must not forbid them."""
    if isinstance(schema, list):
        return [open_ended(item) for item in schema]
    if not isinstance(schema, dict):
        return schema
    return {k: open_ended(v) for k, v in schema.items() if (k, v) != ("additionalProperties", False)}
