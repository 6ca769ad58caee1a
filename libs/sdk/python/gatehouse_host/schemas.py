"""Finds the shape of a type hint."""

from __future__ import annotations

import contextlib
import dataclasses
import datetime
import enum
import inspect
import re
import sys
import types
from collections import abc
from pathlib import PurePath
from typing import Annotated, Any, Literal, Union, get_args, get_origin

from gatehouse import Guard, _SecretMark

from . import shapes
from .docstrings import read_docstring
from .hints import DefinitionError, evaluate
from .shapes import Shape
from .values import plain, to_json

_UNIONS = (Union, getattr(types, "UnionType", Union))
_LISTS = (list, abc.Sequence, abc.MutableSequence, abc.Iterable, abc.Collection)
_SETS = (set, frozenset, abc.Set, abc.MutableSet)
_MAPPINGS = (dict, abc.Mapping, abc.MutableMapping)
_TIME_FORMATS: dict[Any, str] = {datetime.datetime: "date-time", datetime.date: "date", datetime.time: "time"}
_PARSED_FROM_TEXT = {"uuid.UUID": "uuid", "decimal.Decimal": "decimal"}


def with_default(shape: Shape, default: object) -> Shape:
    """Shows the default to the model, unless it is secret or has no JSON form."""
    if default is not None and not shape.is_secret and not isinstance(default, abc.Iterator):
        with contextlib.suppress(TypeError):
            return shape.with_keywords({"default": plain(default)})
    return shape


def with_description(shape: Shape, description: str | None) -> Shape:
    return shape._replace(schema={"description": description, **shape.schema}) if description else shape


def _presence_of(hint: object) -> str | None:
    """By name, since before Python 3.11 these two come from typing_extensions."""
    name = getattr(get_origin(hint), "_name", None)
    return name if name in ("Required", "NotRequired") else None


def _marked(shape: Shape, mark: object) -> Shape:
    if isinstance(mark, Guard):
        if mark.dimension == "commands":
            return Shape({"type": "string", "minLength": 1}, shapes.unchanged, mark, shape.is_secret)
        return shape._replace(guard=mark)
    if mark is _SecretMark:
        return shape._replace(is_secret=True)
    if isinstance(mark, str):
        return shape.with_keywords({"description": mark})
    return shape.with_keywords(mark) if isinstance(mark, dict) else shape


class HintReader:
    """Reads the hints of one tool."""

    def __init__(self) -> None:
        self.definitions: dict[str, Any] = {}
        self._classes: dict[type, Shape | None] = {}
        self._recursive: set[type] = set()

    def shape_of(self, hint: Any, namespace: dict[str, Any]) -> Shape:
        hint = evaluate(hint, namespace)
        origin, arguments = get_origin(hint) or hint, get_args(hint)
        if origin is Literal:
            return shapes.choice(arguments)
        if origin is Annotated:
            shape = self.shape_of(arguments[0], namespace)
            for mark in arguments[1:]:
                shape = _marked(shape, mark)
            return shape
        parts = [self.shape_of(argument, namespace) for argument in arguments if argument is not ...]
        first, second = [*parts, shapes.ANY, shapes.ANY][:2]
        if _presence_of(hint):
            return first
        if origin in _UNIONS:
            return shapes.union(parts)
        if origin in _LISTS:
            return shapes.sequence(first, list)
        if origin in _SETS:
            return shapes.sequence(first, frozenset if origin is frozenset else set)
        if origin is tuple:
            return (
                shapes.fixed_tuple(parts) if parts and ... not in arguments else shapes.sequence(first, tuple)
            )
        if origin in _MAPPINGS:
            return shapes.mapping(first, second)
        if hint in (Any, object, inspect.Parameter.empty):
            return shapes.ANY
        # A NewType, or a `type` statement.
        if alias := getattr(hint, "__supertype__", None) or getattr(hint, "__value__", None):
            return self.shape_of(alias, namespace)
        return self._of_class(type(None) if hint is None else hint)

    def _of_class(self, hint: Any) -> Shape:
        if isinstance(hint, type):
            if hint in shapes.SCALARS:
                return shapes.SCALARS[hint]
            if issubclass(hint, enum.Enum):
                return shapes.choice(list(hint))
            if issubclass(hint, PurePath):
                return shapes.text(hint, minLength=1)._replace(guard=Guard("paths"))
            if hint in _TIME_FORMATS:
                parse = hint.fromisoformat  # type: ignore[attr-defined]
                # Before Python 3.11 it knows no Z.
                return shapes.text(
                    lambda text: parse(text.replace("Z", "+00:00")), format=_TIME_FORMATS[hint]
                )
            if text_format := _PARSED_FROM_TEXT.get(f"{hint.__module__}.{hint.__name__}"):
                return shapes.text(hint, format=text_format)
            if dataclasses.is_dataclass(hint) or hasattr(hint, "__required_keys__"):
                return self._of_record(hint)
            if hasattr(hint, "model_json_schema"):
                return self._of_pydantic_model(hint)
        raise DefinitionError(f"{getattr(hint, '__name__', hint)} has no JSON form")

    def _of_pydantic_model(self, model: Any) -> Shape:
        schema = model.model_json_schema()
        if re.search(r'"format":"(?:file-|directory-)?path"', to_json(schema)):
            raise DefinitionError(shapes.TOO_DEEP)
        self.definitions.update(schema.pop("$defs", {}))
        return Shape(schema, model.model_validate)

    def _of_record(self, record: type) -> Shape:
        if record not in self._classes:
            self._classes[record] = None
            shape = self._classes[record] = self._read_fields(record)
            if record in self._recursive:
                self.definitions[record.__name__] = shape.schema
        if known := self._classes[record]:
            return known
        self._recursive.add(record)
        return Shape(
            {"$ref": f"#/$defs/{record.__name__}"}, lambda value: self._of_record(record).convert(value)
        )

    def _read_fields(self, record: Any) -> Shape:
        namespace = vars(sys.modules[record.__module__])
        fields: dict[str, Shape] = {}
        required = []
        if dataclasses.is_dataclass(record):
            for field in filter(lambda field: field.init, dataclasses.fields(record)):
                fields[field.name] = self.shape_of(field.type, namespace)
                if field.default is not dataclasses.MISSING:
                    fields[field.name] = with_default(fields[field.name], field.default)
                elif field.default_factory is dataclasses.MISSING:
                    required.append(field.name)
        else:
            for name, written in record.__annotations__.items():
                hint = evaluate(written, namespace)
                fields[name] = self.shape_of(hint, namespace)
                # `__required_keys__` cannot see into a postponed hint.
                presence = _presence_of(hint)
                if presence == "Required" if presence else name in record.__required_keys__:
                    required.append(name)
        _, descriptions = read_docstring(inspect.cleandoc(record.__doc__ or ""))
        described = {name: with_description(shape, descriptions.get(name)) for name, shape in fields.items()}
        return shapes.record(described, required, record)
