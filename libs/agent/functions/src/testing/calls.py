import asyncio
import os
import sys
import threading
from typing import Optional

from gatehouse import Command, Context, Image, Path, ReadOnlyPath, ToolError, tool

everyone = threading.Barrier(40)
never = asyncio.Event()


@tool
def echo(value):
    print("echoing")
    return value


@tool
def pid():
    return os.getpid()


@tool
def marked(
    image: Image,
    file: Path = Path("work/out.txt"),
    inputs: Optional[list[ReadOnlyPath]] = None,
    command: Command = ("git", "log", "a b"),
):
    return {"file": file, "is_path": isinstance(file, Path), "command": command}


@tool(guards="none")
async def visible(repos: list[str], context: Context):
    return [repo for repo in repos if context.allows("repos", repo)]


@tool
def meet():
    return everyone.wait()


@tool
def fail(how: str, context: Context):
    if how == "politely":
        raise ToolError("No such order.")
    if how == "exit":
        sys.exit(1)
    if how == "crash":
        os._exit(1)
    raise RuntimeError(f"inner {context.credentials['token']}")


@tool
def wait(context: Context):
    context.progress(1)
    context.sleep(1000)


@tool
async def wait_async(context: Context):
    context.progress(1)
    await never.wait()


@tool
def spin(context: Context):
    context.progress(1)
    while True:
        pass


@tool
async def spin_async(context: Context):
    spin(context)
