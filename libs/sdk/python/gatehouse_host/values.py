"""Turns what a function returned into an MCP result."""

from __future__ import annotations

import dataclasses
import datetime
import enum
import json
import math
import os
import sys
from collections.abc import Iterable, Mapping
from typing import Any

_RESULT_FIELDS = {"content", "structuredContent", "isError", "_meta"}
_BLOCK_TYPES = ("text", "image", "audio", "resource", "resource_link")
_encode = json.JSONEncoder(separators=(",", ":"), allow_nan=False, ensure_ascii=False).encode


def is_instance(value: object, module: str, name: str) -> bool:
    """Spares the import of a module that the author's code does not use."""
    return module in sys.modules and isinstance(value, getattr(sys.modules[module], name))


def plain(value: Any) -> Any:
    """The value in JSON's own types. Raises TypeError for what has no such form."""
    if isinstance(value, enum.Enum):
        return plain(value.value)
    if isinstance(value, float):
        return value if math.isfinite(value) else None
    if value is None or isinstance(value, (str, int)):
        return value
    if isinstance(value, Mapping):
        return {plain(key): plain(item) for key, item in value.items()}
    if dataclasses.is_dataclass(value):
        return {field.name: plain(getattr(value, field.name)) for field in dataclasses.fields(value)}
    if isinstance(value, (datetime.date, datetime.time)):
        return value.isoformat()
    if isinstance(value, os.PathLike):
        return os.fspath(value)
    if is_instance(value, "uuid", "UUID") or is_instance(value, "decimal", "Decimal"):
        return str(value)
    if hasattr(value, "model_dump"):
        return value.model_dump(mode="json")
    if hasattr(value, "tolist"):
        return plain(value.tolist())
    if isinstance(value, Iterable) and not isinstance(value, (bytes, bytearray)):
        return [plain(item) for item in value]
    raise TypeError(f"A {type(value).__name__} cannot be sent as JSON.")


def to_json(value: object) -> str:
    try:
        return _encode(value)
    except (TypeError, ValueError):
        return _encode(plain(value))


def _is_mcp_result(value: object) -> bool:
    return (
        isinstance(value, dict)
        and isinstance(value.get("content"), list)
        and value.keys() <= _RESULT_FIELDS
        and all(isinstance(block, dict) and block.get("type") in _BLOCK_TYPES for block in value["content"])
    )


def _with_text(text: str, more_fields: str = "") -> str:
    return f'{{"content":[{{"type":"text","text":{_encode(text)}}}]{more_fields}}}'


def error_result(message: str) -> str:
    return _with_text(message, ',"isError":true')


def result_of(value: object) -> str:
    if isinstance(value, str):
        return _with_text(value)
    if value is None:
        return '{"content":[]}'
    text = to_json(value)
    if _is_mcp_result(value):
        return text
    if text.startswith('"'):
        return _with_text(json.loads(text))
    return _with_text(text, f',"structuredContent":{text}' if text.startswith("{") else "")
