"""What one kind of value looks like as JSON Schema, and how its JSON becomes the value that was hinted."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from typing import Any, NamedTuple

from gatehouse import Guard

from .hints import DefinitionError
from .values import plain

TOO_DEEP = "a Path, Command, Image or Guard must be an argument, or a list of them"


class Shape(NamedTuple):
    schema: dict[str, Any]
    convert: Callable[[Any], Any]
    """Raises ValueError for a value of another shape, which is how a union finds its member."""
    guard: Guard | None = None
    is_secret: bool = False

    def with_keywords(self, keywords: dict[str, Any]) -> Shape:
        return self._replace(schema={**self.schema, **keywords})


def unchanged(value: Any) -> Any:
    return value


def _expect(value: Any, *kinds: type) -> Any:
    if type(value) not in kinds:
        raise ValueError(f"expected {kinds[0].__name__}")
    return value


def _to_int(value: Any) -> Any:
    return int(value) if type(value) is float and value.is_integer() else _expect(value, int)


def _to_float(value: Any) -> Any:
    """An integer that a float would round stays as it is."""
    return float(value) if abs(_expect(value, float, int)) <= 2**53 else value


ANY = Shape({}, unchanged)
SCALARS: dict[object, Shape] = {
    str: Shape({"type": "string"}, lambda value: _expect(value, str)),
    bool: Shape({"type": "boolean"}, lambda value: _expect(value, bool)),
    int: Shape({"type": "integer"}, _to_int),
    float: Shape({"type": "number"}, _to_float),
    type(None): Shape({"type": "null"}, lambda value: _expect(value, type(None))),
}


def text(parse: Callable[[str], Any], **keywords: Any) -> Shape:
    return Shape({"type": "string", **keywords}, lambda value: parse(_expect(value, str)))


def choice(members: Sequence[Any]) -> Shape:
    values = [plain(member) for member in members]
    kinds = {type(value) for value in values}
    schema = SCALARS.get(kinds.pop(), ANY).schema if len(kinds) == 1 else {}
    return Shape({**schema, "enum": values}, lambda value: members[values.index(value)])


def union(members: Sequence[Shape]) -> Shape:
    guards = {member.guard for member in members if member.guard}
    if len(guards) > 1:
        raise DefinitionError("one argument cannot be limited in two ways")

    def convert(value: Any) -> Any:
        for member in members:
            try:
                return member.convert(value)
            except ValueError:
                continue
        raise ValueError("it fits none of its types")

    schema = {"anyOf": [member.schema for member in members]}
    return Shape(schema, convert, next(iter(guards), None), any(member.is_secret for member in members))


def _holding(parts: Sequence[Shape], schema: dict[str, Any], convert: Callable[[Any], Any]) -> Shape:
    """Limits reach whole arguments only, so a deeper mark would promise a check that nobody makes."""
    if any(part.guard for part in parts):
        raise DefinitionError(TOO_DEEP)
    return Shape(schema, convert, is_secret=any(part.is_secret for part in parts))


def sequence(item: Shape, build: Callable[[Any], Any]) -> Shape:
    schema = {"type": "array", "items": item.schema}

    def convert(value: Any) -> Any:
        return build(item.convert(each) for each in _expect(value, list))

    if item.schema.get("type") == "array":
        return _holding([item], schema, convert)
    return Shape(schema, convert, item.guard, item.is_secret)


def fixed_tuple(items: Sequence[Shape]) -> Shape:
    def convert(value: Any) -> Any:
        if len(_expect(value, list)) != len(items):
            raise ValueError(f"expected {len(items)} items")
        return tuple(item.convert(each) for item, each in zip(items, value))

    length = {"minItems": len(items), "maxItems": len(items)}
    return _holding(
        items, {"type": "array", "prefixItems": [item.schema for item in items], **length}, convert
    )


def mapping(key: Shape, item: Shape) -> Shape:
    schema = {"type": "object", "additionalProperties": item.schema or True}
    has_integer_keys = key.schema.get("type") == "integer"
    if has_integer_keys:
        schema["propertyNames"] = {"pattern": "^-?[0-9]+$"}
    elif "enum" in key.schema:
        schema["propertyNames"] = key.schema

    def convert(value: Any) -> Any:
        return {
            key.convert(int(name) if has_integer_keys else name): item.convert(each)
            for name, each in _expect(value, dict).items()
        }

    return _holding([key, item], schema, convert)


def object_schema(fields: dict[str, Shape], required: list[str]) -> dict[str, Any]:
    properties = {name: field.schema for name, field in fields.items()}
    return {"type": "object", "properties": properties, "required": required, "additionalProperties": False}


def record(fields: dict[str, Shape], required: list[str], build: Callable[..., Any]) -> Shape:
    def convert(value: Any) -> Any:
        if not set(required) <= _expect(value, dict).keys() <= fields.keys():
            raise ValueError(f"expected the fields {', '.join(fields)}")
        return build(**{name: fields[name].convert(each) for name, each in value.items()})

    return _holding(list(fields.values()), object_schema(fields, required), convert)
