"""What the authors of Gatehouse tools import. The agent provides it, so there is nothing to install."""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence
from pathlib import Path
from typing import Annotated, Any, Literal, NamedTuple, Protocol, TypeVar, Union, overload

__all__ = [
    "Cancelled",
    "Command",
    "Context",
    "Guard",
    "Image",
    "Path",
    "ReadOnlyPath",
    "Secret",
    "ToolError",
    "tool",
]

_Function = TypeVar("_Function", bound=Callable[..., Any])
_Guards = Union[Literal["none"], Mapping[str, str], None]


class ToolError(Exception):
    """A failure whose message is meant for the model. Of any other exception the model learns nothing."""


class Cancelled(BaseException):
    """Ends a cancelled call. Like KeyboardInterrupt, it passes through `except Exception`."""


class Guard(NamedTuple):
    """Holds an argument to a binding's limits in a dimension: `Annotated[str, Guard("repos")]`."""

    dimension: str
    read_only: bool = False


class _SecretMark:
    pass


ReadOnlyPath = Annotated[Path, Guard("paths", read_only=True)]
"""Like `Path`, which is held to `paths`, but it may name what bots can only read."""

Command = Annotated[list[str], Guard("commands")]
"""The bot sends one command line, and you get its checked words, to run with no shell."""

Image = Annotated[str, Guard("images")]

Secret = Annotated[str, _SecretMark]
"""Kept out of the audit log and the agent's log."""


class Context(Protocol):
    """A parameter with this hint gets the call's context, and the model does not see it."""

    @property
    def settings(self) -> Mapping[str, Any]:
        """What the owner configured."""

    @property
    def credentials(self) -> Mapping[str, str]:
        """The binding's credentials, by name. Do not keep them: the next call may be another bot's."""

    @property
    def cancelled(self) -> bool:
        """Whether the call was cancelled or timed out. A function that runs on has its process replaced."""

    def sleep(self, seconds: float) -> None:
        """Waits, but raises `Cancelled` as soon as the call is cancelled."""

    def progress(self, progress: float, total: float | None = None, message: str | None = None) -> None:
        """Tells the caller how far the work has come."""

    def allows(self, dimension: str, value: str | Path) -> bool:
        """Whether this call's limits allow a value, for a tool that lists things."""


class _Registration(NamedTuple):
    function: Callable[..., Any]
    fields: dict[str, Any]
    guards: _Guards
    secrets: Sequence[str]


_registrations: list[_Registration] = []


@overload
def tool(function: _Function, /) -> _Function: ...


@overload
def tool(
    *,
    name: str | None = None,
    title: str | None = None,
    description: str | None = None,
    annotations: Mapping[str, bool] | None = None,
    output_schema: Mapping[str, Any] | None = None,
    guards: _Guards = None,
    secrets: Sequence[str] = (),
) -> Callable[[_Function], _Function]: ...


def tool(
    function: Callable[..., Any] | None = None,
    /,
    *,
    name: str | None = None,
    title: str | None = None,
    description: str | None = None,
    annotations: Mapping[str, bool] | None = None,
    output_schema: Mapping[str, Any] | None = None,
    guards: _Guards = None,
    secrets: Sequence[str] = (),
) -> Callable[..., Any]:
    """Offers a plain or async function as a tool, and leaves it callable as it was.

    The schema comes from its type hints, and the descriptions from its docstring. `guards="none"` declares
    that no argument needs a limit.
    """
    fields = {
        "name": name,
        "title": title,
        "description": description,
        "annotations": annotations,
        "outputSchema": output_schema,
    }

    def register(function: _Function) -> _Function:
        if not callable(function):
            raise TypeError('The options of @tool have names, as in @tool(name="...").')
        given = {field: value for field, value in fields.items() if value is not None}
        _registrations.append(_Registration(function, given, guards, secrets))
        return function

    return register if function is None else register(function)
