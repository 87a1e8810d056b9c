"""Schemas for a model whose replies are too short to hold a skill.

A small model writes on until it is cut off. Where the provider enforces a schema, a bounded one stops it.
"""

from collections.abc import Mapping

from pydantic import WithJsonSchema

from fedskill.llm import Model

PHRASE = {"type": "string", "maxLength": 60}


def is_needed(model: Model) -> bool:
    return model.spec.reply_tokens < 1024


def few(item: object, most: int) -> dict[str, object]:
    return {"type": "array", "items": item, "maxItems": most}


def listing(fields: Mapping[str, object], most: int) -> WithJsonSchema:
    return WithJsonSchema(few({"type": "object", "properties": fields, "required": list(fields)}, most))
