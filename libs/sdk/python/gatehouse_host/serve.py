"""Runs calls: async functions on the main thread's event loop, and each plain one on a thread."""

from __future__ import annotations

import contextlib
import inspect
import json
import os
import sys
import threading
from collections.abc import Awaitable
from queue import SimpleQueue
from typing import TYPE_CHECKING, Any

from .calls import Call, trace_of
from .channel import Channel
from .declare import HostedTool
from .hints import DefinitionError
from .loader import ImportReporter, load_tools
from .values import to_json

if TYPE_CHECKING:
    from asyncio import AbstractEventLoop

_MOST_IDLE_THREADS = 128

_Job = tuple[Call, HostedTool, bytes]


def _event_loop() -> AbstractEventLoop:
    import asyncio  # Only a file with async tools pays for it.

    if sys.version_info < (3, 10):
        # A Lock or Queue that the file has made is bound to the default loop, if asyncio.run has left one.
        with contextlib.suppress(RuntimeError):
            return asyncio.get_event_loop()
    return asyncio.new_event_loop()


class Server:
    def __init__(
        self, channel: Channel, tools: list[HostedTool], settings: dict[str, Any], imports: ImportReporter
    ) -> None:
        self._imports = imports
        self._channel = channel
        self._tools = {tool.name: tool for tool in tools}
        self._settings = settings
        self._running: dict[int, tuple[Call, HostedTool]] = {}
        self._jobs: SimpleQueue[_Job] = SimpleQueue()
        # An item for each thread that no job has a claim on. Unlike a number, a list needs no lock.
        self._idle: list[None] = []
        self._loop = _event_loop() if any(tool.is_async for tool in tools) else None

    def run(self) -> None:
        if self._loop:
            threading.Thread(target=self._read, daemon=True).start()
            self._loop.run_forever()
        else:
            self._read()

    def _read(self) -> None:
        try:
            for verb, number, bodies in self._channel.messages():
                if verb == b"call":
                    self._begin(number, json.loads(bodies[0]), bodies[1])
                elif verb == b"cancel":
                    self._cancel(number)
        except Exception as error:
            print(trace_of(error), file=sys.stderr)
            os._exit(1)
        os._exit(0)

    def _begin(self, number: int, header: dict[str, Any], arguments: bytes) -> None:
        call, tool = Call(self._channel, number, header, self._settings), self._tools[header["tool"]]
        self._running[number] = (call, tool)
        if self._loop and tool.is_async:
            self._loop.call_soon_threadsafe(self._loop.create_task, self._run_async(call, tool, arguments))
            return
        # No call waits for a thread, so none can be blocked by another.
        if self._idle:
            self._idle.pop()
        else:
            threading.Thread(target=self._work, daemon=True).start()
        self._jobs.put((call, tool, arguments))

    def _cancel(self, number: int) -> None:
        if running := self._running.get(number):
            call, tool = running
            if self._loop and tool.is_async:
                # Answered from the loop, so that the agent notices a blocked one.
                self._loop.call_soon_threadsafe(call.cancel)
            else:
                call.cancel()

    def _end(self, call: Call) -> None:
        del self._running[call.number]
        self._imports.catch_up()

    def _work(self) -> None:
        while True:
            self._run_plain(*self._jobs.get())
            if len(self._idle) >= _MOST_IDLE_THREADS:
                return
            self._idle.append(None)

    def _run_plain(self, call: Call, tool: HostedTool, arguments: bytes) -> None:
        try:
            value = call.start(tool, arguments)
            call.answer(self._wait_for(value) if inspect.iscoroutine(value) else value)
        except BaseException as error:
            call.fail(error)
        self._end(call)

    def _wait_for(self, coroutine: Awaitable[object]) -> object:
        """For an async function that a plain decorator hides."""
        import asyncio

        return asyncio.run(coroutine)  # type: ignore[arg-type]

    async def _run_async(self, call: Call, tool: HostedTool, arguments: bytes) -> None:
        import asyncio

        if task := asyncio.current_task():
            call.on_cancel = task.cancel
        try:
            call.answer(await call.start(tool, arguments))
        except BaseException as error:
            call.fail(error)
        call.on_cancel = None
        self._end(call)


def serve() -> None:
    channel = Channel()
    _, _, [body] = next(channel.messages())
    start = json.loads(body)
    imports = ImportReporter(lambda path: channel.send("imported", 0, to_json(path)))
    try:
        tools = load_tools(start["file"], start["root"], imports)
        declarations = to_json([tool.declaration() for tool in tools])
    except BaseException as error:
        channel.send(
            "failed", 0, to_json(str(error) if isinstance(error, DefinitionError) else trace_of(error))
        )
        return
    server = Server(channel, tools, start["settings"], imports)
    channel.send("ready", 0, declarations)
    server.run()
