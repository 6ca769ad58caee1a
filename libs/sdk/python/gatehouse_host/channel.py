"""The line to the agent. libs/agent/functions/src/wire.ts lists what is said on it."""

from __future__ import annotations

import itertools
import os
import threading
from collections.abc import Iterator
from queue import SimpleQueue

from .values import to_json

_DESCRIPTOR = 4


class Channel:
    def __init__(self) -> None:
        os.set_inheritable(_DESCRIPTOR, False)
        self._input = os.fdopen(_DESCRIPTOR, "rb", buffering=1 << 16, closefd=False)
        self._lock = threading.Lock()
        self._questions: dict[int, SimpleQueue[bool]] = {}
        self._numbers = itertools.count(1)

    def messages(self) -> Iterator[tuple[bytes, int, list[bytes]]]:
        for line in self._input:
            verb, number, *bodies = line.rstrip().split(b"\t")
            if verb == b"answer":
                self._questions.pop(int(number)).put(bodies == [b"true"])
            else:
                yield verb, int(number), bodies

    def send(self, verb: str, number: int, body: str = "") -> None:
        # A lone surrogate can stand only inside a JSON string, where this escape means the same.
        rest = memoryview(f"{verb}\t{number}\t{body}\n".encode(errors="backslashreplace"))
        with self._lock:
            while rest:
                rest = rest[os.write(_DESCRIPTOR, rest) :]

    def allows(self, call: int, dimension: str, value: str) -> bool:
        """Asks the agent, since there is one policy function and it is there."""
        number = next(self._numbers)
        answer = self._questions[number] = SimpleQueue()
        self.send("allows", call, to_json([number, dimension, value]))
        return answer.get()
