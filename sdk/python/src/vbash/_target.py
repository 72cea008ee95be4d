"""What sandboxes and shells both do. Each operation is written once, for blocking code and for asyncio."""

from __future__ import annotations

import asyncio
import codecs
import contextlib
import functools
import json
import queue
import weakref
from collections.abc import AsyncIterator, Callable, Coroutine, Iterator, Mapping, Sequence
from concurrent.futures import Future
from dataclasses import dataclass
from typing import Any, Concatenate, Generic, Literal, ParamSpec, Self, TypeVar, overload

from ._connection import Connection, Message, ProcessDied, result_of, to_bytes, to_data
from ._values import Change, Checkpoint, Result, ToolResult, milliseconds

P = ParamSpec("P")
T = TypeVar("T")


@dataclass
class Request(Generic[T]):
    """A request about a target, and what to make of its result."""

    method: str
    params: Message
    convert: Callable[[Any], T]
    on_output: Callable[[Message], None] = lambda _: None
    checkpoint: Checkpoint | None = None
    """One that the request names, which must not be freed before it is answered."""


class operation(Generic[P, T]):
    """Makes a method of a function that describes a request. On an asyncio class it is awaited."""

    def __init__(self, describe: Callable[Concatenate[Any, P], Request[T]]) -> None:
        self._describe = describe

    @overload
    def __get__(self, target: Blocking, owner: type) -> Callable[P, T]: ...
    @overload
    def __get__(self, target: Awaiting, owner: type) -> Callable[P, Coroutine[Any, Any, T]]: ...
    def __get__(self, target: Blocking | Awaiting | None, owner: type) -> Any:
        if target is None:
            return self._describe
        describe = self._describe.__get__(target)
        return functools.wraps(describe)(lambda *args, **kwargs: target._send(describe(*args, **kwargs)))


def _nothing(_: Any) -> None:
    return None


def _text(data: Any) -> str:
    """Decode a patch so that encoding it with errors="surrogateescape" gives its bytes back."""
    return to_bytes(data).decode(errors="surrogateescape")


def _changes(changes: list[Message]) -> list[Change]:
    return [Change(each["path"], each["kind"]) for each in changes]


_TOOL_FORMS: dict[str, Callable[[Message, Message], Message]] = {
    "anthropic": lambda about, schema: {**about, "input_schema": schema},
    "openai": lambda about, schema: {"type": "function", "function": {**about, "parameters": schema}},
    "openai-responses": lambda about, schema: {"type": "function", **about, "parameters": schema, "strict": False},
}


class Target:
    """An object of the server. It is freed by close, or else once it is garbage."""

    _loop: asyncio.AbstractEventLoop | None = None  # the last one that used it

    def _attach(self, connection: Connection, handle: Future[int]) -> None:
        def release(made: Future[int]) -> None:
            if not made.exception():
                connection.release(made.result())

        self._connection, self._handle = connection, handle
        self._finalizer = weakref.finalize(self, handle.add_done_callback, release)

    def _since(self, checkpoint: Checkpoint) -> Message:
        if checkpoint._connection is not self._connection:
            raise ProcessDied("The checkpoint belongs to a vbash process that has ended.")
        return {"checkpoint": checkpoint._handle}

    @operation
    def exec(
        self,
        script: str,
        *,
        args: Sequence[str] | None = None,
        stdin: str | bytes | None = None,
        env: Mapping[str, str] | None = None,
        cwd: str = "",
        timeout: float = 0,
        on_stdout: Callable[[str], object] | None = None,
        on_stderr: Callable[[str], object] | None = None,
    ) -> Request[Result]:
        """Run a script, with args as $1 and so on. One that fails, or that a limit stops, is a result too.

        on_stdout and on_stderr get the output as it is written. An interrupt or a cancelled task stops the script.
        """
        listeners = {"stdout": on_stdout, "stderr": on_stderr}
        decoders = {name: codecs.getincrementaldecoder("utf-8")("replace") for name in listeners}
        streamed = {name: bytearray() for name in listeners}

        def on_output(params: Message) -> None:
            name, chunk = params["stream"], to_bytes(params["data"])
            streamed[name] += chunk
            if listener := listeners[name]:
                listener(decoders[name].decode(chunk))

        def convert(ran: Message) -> Result:
            stdout, stderr = (bytes(streamed[name]) + to_bytes(ran[name]) for name in listeners)
            return Result(stdout, stderr, ran["exitCode"], ran.get("stopped"))

        params = {
            "script": script,
            "args": args,
            "stdin": None if stdin is None else to_data(stdin),
            "env": dict(env or {}),
            "cwd": cwd,
            "timeoutMs": milliseconds(timeout),
            "stream": bool(on_stdout or on_stderr),
        }
        return Request("exec", params, convert, on_output)

    @operation
    def read_bytes(self, path: str) -> Request[bytes]:
        """Read a file. A relative path starts from the working directory."""
        return Request("readFile", {"path": path}, to_bytes)

    @operation
    def read_file(self, path: str) -> Request[str]:
        """Read a file as UTF-8."""
        return Request("readFile", {"path": path}, lambda data: to_bytes(data).decode())

    @operation
    def write_file(self, path: str, content: str | bytes) -> Request[None]:
        """Write a file, and make its folders."""
        return Request("writeFile", {"path": path, "data": to_data(content)}, _nothing)

    @operation
    def checkpoint(self) -> Request[Checkpoint]:
        return Request("checkpoint", {}, lambda made: Checkpoint(self._connection, made["id"]))

    @operation
    def rollback(self, to: Checkpoint) -> Request[None]:
        return Request("rollback", self._since(to), _nothing, checkpoint=to)

    @operation
    def changes(self, since: Checkpoint) -> Request[list[Change]]:
        return Request("changes", self._since(since), _changes, checkpoint=since)

    @operation
    def diff(self, since: Checkpoint, *, dir: str = "/", binary: bool = False) -> Request[str]:
        """Return a unified diff, with names from dir on. With binary, git can apply it whatever the files hold."""
        return Request("diff", {**self._since(since), "dir": dir, "binary": binary}, _text, checkpoint=since)

    @operation
    def pending(self, mount: str = "") -> Request[str]:
        """Return all that an overlay mount has not written to its folder yet, as a patch for git."""
        return Request("pending", {"mount": mount}, _text)

    @operation
    def apply(
        self, mount: str = "", *, paths: Sequence[str] | None = None, force: bool = False, unsafe: bool = False
    ) -> Request[list[Change]]:
        """Write an overlay mount's changes to its folder, or raise ApplyError and write nothing."""
        return Request("apply", {"mount": mount, "paths": paths, "force": force, "unsafe": unsafe}, _changes)

    @operation
    def save(self) -> Request[bytes]:
        """Return a snapshot of the files, with a shell's state if this is one."""
        return Request("save", {}, to_bytes)

    @operation
    def load(self, snapshot: bytes) -> Request[None]:
        return Request("load", {"data": to_data(snapshot)}, _nothing)

    @operation
    def tools(self, api: Literal["anthropic", "openai", "openai-responses"]) -> Request[list[dict[str, Any]]]:
        """Describe bash, read_file, edit_file and write_file for a model's API. They share one shell."""
        form = _TOOL_FORMS[api]

        def convert(tools: list[Message]) -> list[Message]:
            return [form({"name": each["name"], "description": each["description"]}, each["inputSchema"]) for each in tools]

        return Request("tools", {}, convert)

    @operation
    def call_tool(self, name: str, input: object) -> Request[ToolResult]:
        """Carry out a model's call. input is its arguments, parsed or as JSON."""
        if isinstance(input, str):
            with contextlib.suppress(ValueError):  # The tool tells the model what is wrong.
                input = json.loads(input)
        params = {"name": name, "input": input}
        return Request("callTool", params, lambda said: ToolResult(said["text"], said["isError"], said.get("image")))


class Blocking(Target):
    def _send(self, request: Request[T]) -> T:
        inbox: queue.SimpleQueue[Message] = queue.SimpleQueue()
        number = self._connection.request(request.method, {"target": self._handle.result(), **request.params}, inbox.put)
        try:
            while "method" in (message := inbox.get()):
                request.on_output(message["params"])
        except BaseException:
            self._connection.cancel(number)
            raise
        return request.convert(result_of(message))

    @contextlib.contextmanager
    def transaction(self) -> Iterator[Checkpoint]:
        """Roll back if the block raises. It gets the checkpoint at its start."""
        start = self.checkpoint()
        try:
            yield start
        except BaseException:
            self.rollback(start)
            raise

    def close(self) -> None:
        """Stop what is running, and free it all."""
        if self._finalizer.detach():
            with contextlib.suppress(ProcessDied):
                self._connection.call("release", {"id": self._handle.result()})

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()


class Awaiting(Target):
    async def _ready(self) -> int:
        return self._handle.result() if self._handle.done() else await asyncio.wrap_future(self._handle)

    async def _send(self, request: Request[T]) -> T:
        return await self._exchange(request, {"target": await self._ready()})

    async def _exchange(self, request: Request[T], about: Message) -> T:
        loop = self._loop = asyncio.get_running_loop()
        inbox: asyncio.Queue[Message] = asyncio.Queue()

        def deliver(message: Message) -> None:
            with contextlib.suppress(RuntimeError):  # The loop has closed, so nobody waits.
                loop.call_soon_threadsafe(inbox.put_nowait, message)

        number = self._connection.request(request.method, {**about, **request.params}, deliver)
        try:
            while "method" in (message := await inbox.get()):
                request.on_output(message["params"])
        except BaseException:
            self._connection.cancel(number)
            raise
        return request.convert(result_of(message))

    @contextlib.asynccontextmanager
    async def transaction(self) -> AsyncIterator[Checkpoint]:
        """Roll back if the block raises. It gets the checkpoint at its start."""
        start = await self.checkpoint()
        try:
            yield start
        except BaseException:
            await self.rollback(start)
            raise

    async def close(self) -> None:
        """Stop what is running, and free it all."""
        if self._finalizer.detach():
            with contextlib.suppress(ProcessDied):
                await self._exchange(Request("release", {}, _nothing), {"id": await self._ready()})

    async def __aenter__(self) -> Self:
        return self

    async def __aexit__(self, *_: object) -> None:
        await self.close()
