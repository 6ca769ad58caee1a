"""One call, from its arguments to its answer."""

from __future__ import annotations

import json
import os
import threading
import traceback
from collections.abc import Callable
from pathlib import Path
from typing import Any

from gatehouse import Cancelled, ToolError

from .channel import Channel
from .declare import HostedTool
from .loader import SDK_FOLDER
from .values import error_result, result_of, to_json


def trace_of(error: BaseException) -> str:
    """From the author's first frame on."""
    frames = error.__traceback__
    while frames and frames.tb_frame.f_code.co_filename.startswith((SDK_FOLDER, "<frozen")):
        frames = frames.tb_next
    return "".join(traceback.format_exception(type(error), error, frames)).strip()


class Call:
    """The `Context` that a function sees, and what the host needs to run and answer it."""

    def __init__(
        self, channel: Channel, number: int, header: dict[str, Any], settings: dict[str, Any]
    ) -> None:
        self.number = number
        self.settings = settings
        self.credentials: dict[str, str] = header.get("credentials", {})
        self.cancelled = False
        self.on_cancel: Callable[[], object] | None = None
        self._channel = channel
        self._header = header
        # Held until the cancel. An Event would cost each call several times as much.
        self._until_cancelled = threading.Lock()
        self._until_cancelled.acquire()

    def sleep(self, seconds: float) -> None:
        if self._until_cancelled.acquire(timeout=max(seconds, 0)):
            self._until_cancelled.release()
            raise Cancelled

    def progress(self, progress: float, total: float | None = None, message: str | None = None) -> None:
        if self._header.get("progress"):
            report = {"progress": progress, "total": total, "message": message}
            self._channel.send("progress", self.number, to_json(report))

    def allows(self, dimension: str, value: str | Path) -> bool:
        return self._channel.allows(self.number, dimension, os.fspath(value))

    def cancel(self) -> None:
        self._channel.send("heard", self.number)
        if not self.cancelled:
            self.cancelled = True
            self._until_cancelled.release()
            if self.on_cancel:
                self.on_cancel()

    def start(self, tool: HostedTool, arguments_json: bytes) -> Any:
        if self.cancelled:
            raise Cancelled
        return tool.call({**json.loads(arguments_json), **self._header.get("checked", {})}, self)

    def answer(self, value: object) -> None:
        self._channel.send("result", self.number, result_of(value))

    def fail(self, error: BaseException) -> None:
        if isinstance(error, ToolError):
            self._channel.send("result", self.number, error_result(str(error)))
        else:
            self._channel.send("threw", self.number, to_json(trace_of(error)))
