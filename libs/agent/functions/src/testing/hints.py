import enum
from dataclasses import dataclass, field
from datetime import date
from typing import Annotated, Literal, Optional, TypedDict, Union

from gatehouse import Secret, tool


class Colour(enum.Enum):
    RED = "red"
    GREEN = "green"


class City(TypedDict):
    city: str


class Place(City, total=False):
    zip: str


@tool
def everything(
    count: Annotated[int, {"minimum": 1}],
    /,
    either: Union[int, list[str]],
    colour: Colour = Colour.RED,
    mode: Literal["a", "b"] = "a",
    ratio: "float | None" = None,
    scores: Optional[dict[str, int]] = None,
    pair: tuple[int, str] = (0, ""),
    place: Optional[Place] = None,
    tree: Optional["Node"] = None,
    *,
    day: date = date(2020, 1, 2),
    token: Secret = "built-in-token",
    free=5,
):
    """Shows what arrived.

    Args:
        count (int): How many,
            on two lines.

        mode: Which: a or b.

    Returns:
        Each value.
    """
    return " ".join(map(repr, [count, either, colour, ratio, pair, tree, day]))


@dataclass
class Node:
    name: str
    children: list["Node"] = field(default_factory=list)


@tool
def numpy_style(a: int, b: int):
    """Adds.

    Parameters
    ----------
    a : int
        The first,
        continued.
    b
        The second.

    Returns
    -------
    int
    """


@tool()
def sphinx_style(a: int, b: int):
    """Adds.

    :param int a: The first,
        continued.
    :param b: The second.
    :type b: int
    """


@tool(name="rich")
def renamed():
    return {"node": Node("é"), "values": [Colour.RED, date(2020, 1, 2), {1}, float("nan"), "\ud800"]}
