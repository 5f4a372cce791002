"""The OpenAPI document, made from the operations when it is first asked for."""

import re
from typing import Any

from pydantic.json_schema import models_json_schema

from routers.api import BINDINGS
from routers.json_schemas import Untitled, input_schema, open_ended
from routers.rest import BODY_METHODS, Binding
from services.core.schemas import Model
from services.core.version import VERSION
from services.files.uploads import Uploaded

_FAILURE = {
    "type": "object",
    "properties": {
        "code": {"type": "string"},
        "message": {"type": "string"},
        "retryable": {"type": "boolean"},
    },
    "required": ["code", "message", "retryable"],
}


def describe() -> dict[str, Any]:
    results: list[type[Model]] = [Uploaded, *(binding.op.result for binding in BINDINGS)]
    references, definitions = models_json_schema(
        [(model, "serialization") for model in dict.fromkeys(results)],
        ref_template="#/components/schemas/{model}",
        schema_generator=Untitled,
    )
    paths: dict[str, dict[str, Any]] = {
        "/health": {"get": _HEALTH},
        "/api/files": {"post": _UPLOAD | _responses(references[Uploaded, "serialization"])},
    }
    named: set[str] = set()
    for binding in BINDINGS:
        name = binding.op.name
        identifier = f"{name}_{binding.method.lower()}" if name in named else name
        named.add(name)
        paths.setdefault(binding.path, {})[binding.method.lower()] = {
            "operationId": identifier,
            "tags": [binding.tag],
            "summary": name,
            "description": binding.op.description,
            **_arguments(binding),
            **_responses(references[binding.op.result, "serialization"]),
        }
    return {
        "openapi": "3.1.0",
        "info": {
            "title": "teachdesk",
            "version": VERSION,
            "description": "Each route is also a tool at /mcp.",
        },
        "paths": paths,
        "security": [{"bearer": []}, {}],
        "components": {
            "schemas": open_ended(definitions["$defs"]) | {"Failure": _FAILURE},
            "securitySchemes": {"bearer": {"type": "http", "scheme": "bearer"}},
        },
    }


def _arguments(binding: Binding) -> dict[str, Any]:
    schema = input_schema(binding.op)
    in_path = re.findall(r"{(\w+)", binding.path)
    required = schema.get("required", [])
    has_body = binding.method in BODY_METHODS
    described: dict[str, Any] = {
        "parameters": [
            _parameter(name, shape, "path" if name in in_path else "query", name in required + in_path)
            for name, shape in schema["properties"].items()
            if name in in_path or not has_body
        ]
    }
    if has_body:
        body = schema | {
            "properties": {
                name: shape for name, shape in schema["properties"].items() if name not in in_path
            },
            "required": [name for name in required if name not in in_path],
        }
        described["requestBody"] = {"required": bool(body["required"]), "content": _json(body)}
    return described


def _parameter(name: str, shape: dict[str, Any], place: str, required: bool) -> dict[str, Any]:
    parameter = {"name": name, "in": place, "required": required, "description": shape.get("description", "")}
    # Swagger shows a parameter's `example`, and not its schema's `examples`.
    example = {"example": shape["examples"][0]} if shape.get("examples") else {}
    return parameter | example | {"schema": shape}


def _json(schema: dict[str, Any]) -> dict[str, Any]:
    return {"application/json": {"schema": schema}}


def _responses(result: dict[str, Any]) -> dict[str, Any]:
    failure = {"description": "A failure.", "content": _json({"$ref": "#/components/schemas/Failure"})}
    return {
        "responses": {"200": {"description": "The result.", "content": _json(result)}, "default": failure}
    }


_TEXT = {"text/plain": {"schema": {"type": "string"}}}
_HEALTH = {
    "operationId": "health",
    "tags": ["service"],
    "summary": "For load balancers: needs no token",
    "security": [],
    "responses": {
        "200": {"description": "OK", "content": _TEXT},
        "503": {"description": "The database does not answer.", "content": _TEXT},
    },
}
_FILE_FIELD = {
    "type": "object",
    "properties": {"file": {"type": "string", "format": "binary"}},
    "required": ["file"],
}
_UPLOAD = {
    "operationId": "upload",
    "tags": ["service"],
    "summary": "Upload a file of up to 50 MB",
    "requestBody": {"required": True, "content": {"multipart/form-data": {"schema": _FILE_FIELD}}},
}
