"""Imports the owner's file, and tells the agent which other files it needs."""

from __future__ import annotations

import inspect
import re
import sys
from collections.abc import Callable, Sequence
from importlib.machinery import ModuleSpec, PathFinder, SourceFileLoader
from importlib.util import module_from_spec, spec_from_file_location
from pathlib import Path
from types import FrameType, ModuleType

import gatehouse

from .declare import HostedTool

SDK_FOLDER = str(Path(__file__).parents[1])
_STANDARD_LIBRARY = str(Path(inspect.__file__).parent)
_PACKAGE = "gatehouse_tools"
_INSTALLED = re.compile(r".*?/(?:site|dist)-packages(?=/)")


def _is_own(path: str) -> bool:
    """Whether it is neither Python's, nor ours, nor installed."""
    return (
        path.startswith("/")
        and not path.startswith((_STANDARD_LIBRARY, SDK_FOLDER))
        and not _INSTALLED.match(path)
    )


def _importer() -> str:
    frame: FrameType | None = sys._getframe(2)
    while frame and frame.f_globals.get("__name__", "").startswith(("importlib", "_frozen_importlib")):
        frame = frame.f_back
    return frame.f_code.co_filename if frame else ""


class _SiblingFinder:
    """Lets the owner's code import its siblings.

    On `sys.path`, a tool file named email.py would replace Python's own, and a stray file would be run by any
    library that probes for an optional module.
    """

    def __init__(self, folders: list[str], report: Callable[[str], None]) -> None:
        self._folders = folders
        self._report = report

    def find_spec(
        self, name: str, path: Sequence[str] | None, target: ModuleType | None = None
    ) -> ModuleSpec | None:
        spec = PathFinder.find_spec(name, self._folders) if path is None and _is_own(_importer()) else None
        if spec and spec.origin:
            self._report(spec.origin)
        return spec


def _import(file: Path, root: Path, report: Callable[[str], None]) -> ModuleType:
    while (root / "__init__.py").exists() and root != root.parent:
        root = root.parent
    sys.meta_path.append(
        _SiblingFinder([str(folder) for folder in file.parents if folder.is_relative_to(root)], report)
    )
    # A package of our own above the file makes relative imports work.
    package = sys.modules[_PACKAGE] = ModuleType(_PACKAGE)
    package.__path__ = [str(root)]
    parts = [part.replace(".", "_") for part in file.relative_to(root).with_suffix("").parts]
    name = ".".join([_PACKAGE, *(part for part in parts if part != "__init__")])
    loader = SourceFileLoader(name, str(file))
    spec = spec_from_file_location(name, file, loader=loader)
    assert spec
    module = sys.modules[name] = module_from_spec(spec)
    loader.exec_module(module)
    return module


class ImportReporter:
    """Tells the agent what to watch, and what to keep bots from writing."""

    def __init__(self, send: Callable[[str], None]) -> None:
        self._send = send
        self._reported: set[str] = set()
        self._module_count = 0
        if sys.prefix != sys.base_prefix:
            self.report(sys.prefix)

    def report(self, path: str) -> None:
        if path not in self._reported:
            self._reported.add(path)
            self._send(path)

    def catch_up(self) -> None:
        if len(sys.modules) == self._module_count:
            return
        self._module_count = len(sys.modules)
        for module in list(sys.modules.values()):
            file = inspect.getattr_static(module, "__file__", None)
            if isinstance(file, str) and (installed := _INSTALLED.match(file)):
                self.report(installed[0])
            elif isinstance(file, str) and _is_own(file):
                self.report(file)


def load_tools(file: str, root: str, imports: ImportReporter) -> list[HostedTool]:
    try:
        module = _import(Path(file), Path(root), imports.report)
    finally:
        imports.catch_up()
    tools = {}
    for registration in gatehouse._registrations:
        function = registration.function
        outer = vars(module).get(getattr(function, "__name__", ""))
        is_wrapped = callable(outer) and inspect.unwrap(outer) is inspect.unwrap(function)
        tool = HostedTool(registration, outer if outer and is_wrapped else function)
        # A file that is also imported under another name registers everything twice.
        tools[tool.name, getattr(inspect.unwrap(function), "__code__", function)] = tool
    return list(tools.values())
