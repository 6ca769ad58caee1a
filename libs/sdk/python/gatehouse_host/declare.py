"""Makes a tool of a function."""

from __future__ import annotations

import inspect
import os
import shlex
from collections.abc import Callable
from typing import Any, get_args

from gatehouse import Context, Guard, ToolError, _Registration

from .docstrings import read_docstring
from .hints import DefinitionError, evaluate
from .schemas import HintReader, with_default, with_description
from .shapes import Shape, object_schema, unchanged
from .values import plain, to_json


class HostedTool:
    def __init__(self, registration: _Registration, function: Callable[..., Any]) -> None:
        """`function` is the registered one, inside any decorators that stand above @tool."""
        self.function = function
        self.name: str = registration.fields.get("name") or registration.function.__name__
        self.is_async = inspect.iscoroutinefunction(function)
        self._registration = registration
        self._inner = inspect.unwrap(registration.function)
        self._reader = HintReader()
        self._shapes: dict[str, Shape] = {}
        self._required: list[str] = []
        self._context_names: list[str] = []
        self._takes_any_name = False
        self._description, self._descriptions = read_docstring(inspect.getdoc(registration.function) or "")
        if inspect.isasyncgenfunction(self._inner):
            raise DefinitionError(
                f"{self.name} yields. Return one result, and report progress through a Context."
            )
        if isinstance(registration.guards, str) and registration.guards != "none":
            raise DefinitionError(
                f'The guards of {self.name} must be "none", or a dict such as {{"file": "paths"}}.'
            )
        parameters = inspect.signature(registration.function).parameters.values()
        self._positional = [each for each in parameters if each.kind is each.POSITIONAL_ONLY]
        for parameter in parameters:
            try:
                self._add(parameter)
            except DefinitionError as error:
                raise DefinitionError(f"In {self.name}, parameter {parameter.name}: {error}.") from None

    def _add(self, parameter: inspect.Parameter) -> None:
        name, default = parameter.name, parameter.default
        if parameter.kind in (parameter.VAR_POSITIONAL, parameter.VAR_KEYWORD):
            self._takes_any_name |= parameter.kind is parameter.VAR_KEYWORD
            return
        namespace = getattr(self._inner, "__globals__", {})
        hint = evaluate(parameter.annotation, namespace)
        if Context in (hint, *get_args(hint)):
            self._context_names.append(name)
            return
        shape = with_description(self._reader.shape_of(hint, namespace), self._descriptions.get(name))
        if dimension := self._named_guards.get(name):
            shape = shape._replace(guard=Guard(dimension))
        if name in self._registration.secrets:
            shape = shape._replace(is_secret=True)
        if shape.guard and shape.guard.dimension == "commands":
            shape = shape._replace(convert=unchanged)
            if isinstance(default, (list, tuple)) and default and shape.schema.get("type") != "array":
                default = shlex.join(default)

        if default is parameter.empty:
            self._required.append(name)
        elif shape.guard and default is not None:
            # The agent checks a default too, so it must know it.
            shape = shape.with_keywords({"default": plain(default)})
        else:
            shape = with_default(shape, default)
        self._shapes[name] = shape

    @property
    def _named_guards(self) -> dict[str, str]:
        guards = self._registration.guards
        return {} if guards is None or isinstance(guards, str) else dict(guards)

    def declaration(self) -> dict[str, Any]:
        schema = {**object_schema(self._shapes, self._required), "additionalProperties": self._takes_any_name}
        if self._reader.definitions:
            schema["$defs"] = self._reader.definitions
        described = {"description": self._description} if self._description else {}
        definition = {"name": self.name, **described, **self._registration.fields, "inputSchema": schema}
        # A name that is no parameter goes along, for the agent to refuse.
        guards = {name: Guard(dimension) for name, dimension in self._named_guards.items()}
        guards.update({name: shape.guard for name, shape in self._shapes.items() if shape.guard})
        secrets = {
            *self._registration.secrets,
            *(name for name, shape in self._shapes.items() if shape.is_secret),
        }
        declared: dict[str, Any] = {"definition": to_json(definition), "secretArguments": sorted(secrets)}
        if guards or self._registration.guards is not None:
            declared["guards"] = [
                {
                    "argument": name,
                    "dimension": guard.dimension,
                    **({"isOnlyRead": True} if guard.read_only else {}),
                }
                for name, guard in guards.items()
            ]
        if code := getattr(self._inner, "__code__", None):
            declared["origin"] = os.path.realpath(code.co_filename)
        return declared

    def call(self, arguments: dict[str, Any], context: Context) -> Any:
        for name, value in arguments.items():
            if shape := self._shapes.get(name):
                try:
                    arguments[name] = shape.convert(value)
                except (ValueError, ArithmeticError) as error:
                    raise ToolError(f'The argument "{name}" is not valid: {error}') from None
        for name in self._context_names:
            arguments[name] = context
        return self.function(
            *[arguments.pop(each.name, each.default) for each in self._positional], **arguments
        )
