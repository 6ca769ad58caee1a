"""Reads docstrings in the styles of Google, NumPy and Sphinx."""

from __future__ import annotations

import re

_HEADING = re.compile(r"(?:keyword )?(?:args|arguments|parameters|params|attributes):?", re.IGNORECASE)
_UNDERLINE = re.compile(r"\s*-{3,}\s*")
_GOOGLE_ENTRY = re.compile(r"(?:[-*] )?\**`?(\w+)`?\s*(?:\(.*?\))?\s*(?::|--? )\s*(.*)")
_NUMPY_ENTRY = re.compile(r"\**(\w+)\s*(?::.*)?()")
_SPHINX_ENTRY = re.compile(r":(param|parameter|arg|type)\s+(?:[^:]*\s)?(\w+):\s*(.*)")


def _indent(line: str) -> int:
    return len(line) - len(line.lstrip())


def _take_deeper(lines: list[str], indent: int) -> str:
    """Removes the lines that continue an entry, and gives them as one."""
    taken = []
    while lines and _indent(next((line for line in lines if line.strip()), "")) > indent:
        taken.append(lines.pop(0))
    return " ".join(" ".join(taken).split())


def _take_section(lines: list[str], arguments: dict[str, str]) -> None:
    is_numpy = bool(lines and _UNDERLINE.fullmatch(lines[0]))
    if is_numpy:
        lines.pop(0)
    indent = None
    while lines:
        line = lines[0]
        if not line.strip():
            lines.pop(0)
            continue
        indent = _indent(line) if indent is None else indent
        entry = (_NUMPY_ENTRY if is_numpy else _GOOGLE_ENTRY).fullmatch(line.strip())
        is_heading = line.strip() in ("Returns:", "Raises:") or any(map(_UNDERLINE.fullmatch, lines[1:2]))
        if not entry or is_heading or _indent(line) != indent:
            return
        lines.pop(0)
        arguments[entry[1]] = f"{entry[2]} {_take_deeper(lines, indent)}".strip()


def read_docstring(docstring: str) -> tuple[str, dict[str, str]]:
    """Gives the text without its list of arguments, and the description of each argument."""
    lines = docstring.splitlines()
    kept = []
    arguments: dict[str, str] = {}
    while lines:
        line = lines.pop(0)
        if entry := _SPHINX_ENTRY.fullmatch(line.strip()):
            text = f"{entry[3]} {_take_deeper(lines, _indent(line))}".strip()
            if entry[1] != "type":
                arguments[entry[2]] = text
        elif _HEADING.fullmatch(line.strip()):
            _take_section(lines, arguments)
        else:
            kept.append(line)
    return "\n".join(kept).strip(), arguments
