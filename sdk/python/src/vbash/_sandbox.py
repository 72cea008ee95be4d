"""Sandboxes and shells."""

from __future__ import annotations

import asyncio
import functools
import inspect
import os
import posixpath
import threading
from collections.abc import Awaitable, Callable, Mapping, Sequence
from concurrent.futures import Future
from typing import Any, Self, TypeVar, cast, overload

from ._connection import Connection, Message, in_thread, to_bytes, to_data
from ._target import Awaiting, Blocking, Request, Target
from ._values import Call, Limits, Mount, Output

Content = str | bytes
Lazy = Callable[[], Content | Awaitable[Content]]
Command = Callable[[Call], Content | Output | None | Awaitable[Content | Output | None]]

C = TypeVar("C", bound=Command)
S = TypeVar("S", bound="Shell | AsyncShell")


def _known(handle: int) -> Future[int]:
    future: Future[int] = Future()
    future.set_result(handle)
    return future


class _Box(Target):
    """What both kinds of sandbox share."""

    def __init__(
        self,
        files: Mapping[str, Content | Lazy] | None = None,
        *,
        mounts: Sequence[Mount] = (),
        cwd: str = "/home/user",
        env: Mapping[str, str] | None = None,
        limits: Limits | None = None,
        hardened: bool = False,
        python: bool = False,
        javascript: bool = False,
        allow_urls: Sequence[str] = (),
        allow_methods: Sequence[str] = ("GET", "HEAD"),
        user: str = "",
        hostname: str = "",
    ) -> None:
        """Make a sandbox. A file's path may start from cwd, and a function gives its content when it is first needed."""
        by_path = {posixpath.normpath(posixpath.join(cwd, name)): content for name, content in (files or {}).items()}
        self._lazy = {path: content for path, content in by_path.items() if callable(content)}
        self._commands: dict[str, Command] = {}
        params = {
            "files": {path: {"lazy": True} if callable(each) else {"data": to_data(each)} for path, each in by_path.items()},
            "mounts": [{"host": os.path.abspath(each.host), "path": each.path, "mode": each.mode} for each in mounts],
            "cwd": cwd,
            "env": dict(env or {}),
            "limits": (limits or Limits())._params(),
            "hardened": hardened,
            "python": python,
            "javascript": javascript,
            "network": [{"prefix": prefix, "methods": allow_methods} for prefix in allow_urls if allow_methods],
            "user": user,
            "hostname": hostname,
        }
        connection = Connection.get()
        self._attach(connection, self._start(lambda: self._serve(connection, connection.call("create", params)["id"])))

    def _start(self, work: Callable[[], int]) -> Future[int]:
        """Do what must be over before the next request, and gives the handle."""
        raise NotImplementedError

    def _serve(self, connection: Connection, handle: int) -> int:
        connection.hosts[handle] = self
        return handle

    @overload
    def command(self, function: C, /) -> C: ...
    @overload
    def command(self, name: str, /) -> Callable[[C], C]: ...
    def command(self, given: C | str, /) -> C | Callable[[C], C]:
        """Make a function a command of the sandbox, by its own name or by the one given.

        It gets a Call, and returns its output, an Output or None. An exception is a message and status 1.
        A shell that is open already does not get the command.
        """
        if isinstance(given, str):
            return lambda function: self._define(given, function)
        return self._define(given.__name__, given)

    def _define(self, name: str, function: C) -> C:
        earlier, summary = self._handle, (inspect.getdoc(function) or "").partition("\n")[0]

        def define() -> int:
            self._connection.call("define", {"target": earlier.result(), "name": name, "summary": summary})
            return earlier.result()

        self._commands[name] = function
        self._handle = self._start(define)
        return function

    def _answer(self, method: str, params: Message, stopped: threading.Event) -> Any:
        if method == "lazyFile":
            return to_data(self._resolve(self._lazy[params["path"]]()))
        read = functools.cache(lambda: to_bytes(self._connection.call("stdin", {"call": params["call"]})))
        function = self._commands[params["name"]]
        call = Call(params["args"], params["cwd"], params["env"], cast("Sandbox | AsyncSandbox", self), stopped, read)
        returned = function(call)
        if inspect.isawaitable(returned):
            read()  # A coroutine that waited for its input would block the loop.
        returned = self._resolve(returned)
        output = returned if isinstance(returned, Output) else Output("" if returned is None else returned)
        return {
            "stdout": to_data(output.stdout),
            "stderr": to_data(output.stderr),
            "exitCode": output.exit_code,
            "keepStdin": read.cache_info().currsize > 0 and not call._used_stdin,
        }

    def _resolve(self, value: Any) -> Any:
        """Return a function's value. What must be awaited runs on the loop that uses the sandbox, if there is one."""
        if not inspect.isawaitable(value):
            return value

        async def wait() -> Any:
            return await value

        return asyncio.run_coroutine_threadsafe(wait(), self._loop).result() if self._loop else asyncio.run(wait())

    def _fork(self) -> Request[Self]:
        def convert(made: Message) -> Any:
            fork = object.__new__(type(self))
            fork._lazy, fork._commands = self._lazy, dict(self._commands)
            fork._attach(self._connection, _known(fork._serve(self._connection, made["id"])))
            return fork

        return Request("fork", {}, convert)

    def _shell(self, kind: type[S]) -> Request[S]:
        def convert(made: Message) -> S:
            shell = kind()
            shell._sandbox = self  # It answers for the shell's commands, so it must stay alive.
            shell._attach(self._connection, _known(made["id"]))
            return shell

        return Request("shell", {}, convert)


class Shell(Blocking):
    """A bash whose folder, variables, functions and jobs last from one call to the next."""

    _sandbox: _Box


class AsyncShell(Awaiting):
    """A Shell for asyncio."""

    _sandbox: _Box


class Sandbox(_Box, Blocking):
    """A file system and the commands that run over it. Its files last, and each exec is a fresh shell."""

    def _start(self, work: Callable[[], int]) -> Future[int]:
        return _known(work())

    def fork(self) -> Sandbox:
        """Return an independent sandbox with the same files, at a cost that does not depend on them."""
        return self._send(self._fork())

    def shell(self) -> Shell:
        return self._send(self._shell(Shell))


class AsyncSandbox(_Box, Awaiting):
    """A Sandbox for asyncio. A mistake in its arguments is raised by the first call."""

    def _start(self, work: Callable[[], int]) -> Future[int]:
        return in_thread(work)

    async def fork(self) -> AsyncSandbox:
        """Return an independent sandbox with the same files, at a cost that does not depend on them."""
        return await self._send(self._fork())

    async def shell(self) -> AsyncShell:
        return await self._send(self._shell(AsyncShell))
