"""The one ``vbash --rpc`` process that serves all of this program's sandboxes."""

from __future__ import annotations

import base64
import contextlib
import errno
import itertools
import json
import os
import queue
import shutil
import subprocess
import threading
import weakref
from collections.abc import Callable
from concurrent.futures import Future
from pathlib import Path
from typing import Any, Protocol, TypeVar

PROTOCOL = 1

Message = dict[str, Any]
T = TypeVar("T")


class VbashError(Exception):
    """A failure of a call. A script that fails is a result, and a missing file is an OSError."""


class ProcessDied(VbashError):
    """The vbash process ended. Its sandboxes are lost, and a new one starts a new process."""


class ApplyError(VbashError):
    """An apply wrote nothing. The attributes map each path to a reason."""

    def __init__(self, message: str, conflicts: dict[str, str], refused: dict[str, str]) -> None:
        super().__init__(message)
        self.conflicts, self.refused = conflicts, refused


def to_data(content: str | bytes) -> Any:
    """Return bytes as the protocol carries them."""
    return content if isinstance(content, str) else {"base64": base64.b64encode(content).decode()}


def to_bytes(data: Any) -> bytes:
    return data.encode() if isinstance(data, str) else base64.b64decode(data["base64"])


def result_of(answer: Message) -> Any:
    """Return the result in an answer, or raise its error."""
    if "error" not in answer:
        return answer["result"]
    message, data = answer["error"]["message"], answer["error"].get("data")
    kind = data["kind"] if isinstance(data, dict) else ""
    if kind == "apply":
        conflicts, refused = ({each["path"]: each["reason"] for each in data.get(key, [])} for key in ("conflicts", "refused"))
        raise ApplyError(message, conflicts, refused)
    if kind.startswith("E"):
        raise OSError(getattr(errno, kind), message)
    raise (ProcessDied if kind == "died" else VbashError)(message)


def in_thread(work: Callable[[], T]) -> Future[T]:
    """Run work in a thread that does not keep the program from exiting."""
    future: Future[T] = Future()
    future.set_running_or_notify_cancel()

    def run() -> None:
        try:
            future.set_result(work())
        except BaseException as error:
            future.set_exception(error)

    threading.Thread(target=run, daemon=True).start()
    return future


def find_program() -> str:
    named = os.environ.get("VBASH_BIN")
    found = shutil.which(named) if named else shutil.which("vbash", path=Path(__file__).parent / "bin") or shutil.which("vbash")
    if found:
        return found
    where = f"at VBASH_BIN ({named})" if named else "in this package or on PATH"
    raise VbashError(
        f'There is no vbash program {where}. Build it with "go install ./cmd/vbash" in a checkout of '
        "github.com/vbash-dev/vbash, or take it from a release, and put it on PATH or name it in VBASH_BIN."
    )


class Host(Protocol):
    """What answers the server's requests for one sandbox."""

    def _answer(self, method: str, params: Message, stopped: threading.Event) -> Any: ...


class Connection:
    """A vbash process. One thread writes to it and one reads, so no caller blocks on its pipes."""

    _current: Connection | None = None
    _starting = threading.Lock()

    @classmethod
    def get(cls) -> Connection:
        """Return the running process, or start one."""
        with cls._starting:
            if cls._current is None or cls._current._why_gone():
                cls._current = Connection(find_program())
            return cls._current

    def __init__(self, program: str) -> None:
        self.hosts: weakref.WeakValueDictionary[int, Host] = weakref.WeakValueDictionary()
        self._owner = os.getpid()
        self._ids = itertools.count(1)
        # A SimpleQueue may be used by a finalizer, at any point in any thread.
        self._outbox: queue.SimpleQueue[bytes] = queue.SimpleQueue()
        self._lock = threading.Lock()
        self._waiting: dict[int, Callable[[Message], None]] = {}
        self._commands: dict[int, threading.Event] = {}
        self._death = ""
        self._child = subprocess.Popen([program, "--rpc"], stdin=subprocess.PIPE, stdout=subprocess.PIPE, bufsize=0)
        self.request("hello", {}, self._check_protocol)
        in_thread(self._write)
        in_thread(self._read)

    def _check_protocol(self, answer: Message) -> None:
        if "result" in answer and answer["result"]["protocol"] != PROTOCOL:
            raise VbashError(f"it speaks protocol {answer['result']['protocol']}, and this package {PROTOCOL}")

    def _why_gone(self) -> str:
        return self._death if os.getpid() == self._owner else "The sandbox belongs to the process that this one was forked from."

    def request(self, method: str, params: Message, deliver: Callable[[Message], None]) -> int:
        """Send a request. deliver gets its output and then its answer, and must not block."""
        if gone := self._why_gone():
            raise ProcessDied(gone)
        number = next(self._ids)
        line = _encode({"id": number, "method": method, "params": params})
        with self._lock:
            if self._death:
                raise ProcessDied(self._death)
            self._waiting[number] = deliver
        self._outbox.put(line)
        return number

    def call(self, method: str, params: Message) -> Any:
        """Send a request, and wait for its result."""
        answers: queue.SimpleQueue[Message] = queue.SimpleQueue()
        self.request(method, params, answers.put)
        return result_of(answers.get())

    def cancel(self, request: int) -> None:
        self._outbox.put(_encode({"method": "cancel", "params": {"request": request}}))

    def release(self, handle: int) -> None:
        """Free one of the server's objects, without waiting."""
        self._outbox.put(_encode({"id": next(self._ids), "method": "release", "params": {"id": handle}}))

    def _write(self) -> None:
        assert self._child.stdin
        with contextlib.suppress(OSError), self._child.stdin as pipe:  # The reader tells of the process's end.
            while rest := memoryview(self._outbox.get()):
                while rest:
                    rest = rest[pipe.write(rest) :]

    def _read(self) -> None:
        assert self._child.stdout
        try:
            with self._child.stdout as raw, open(raw.fileno(), "rb", closefd=False) as lines:
                for line in lines:
                    self._receive(json.loads(line))
            how = f"ended with status {self._child.wait()}"
        except Exception as error:
            self._child.kill()
            how = f"could not be understood ({error}), and ended with status {self._child.wait()}"
        with self._lock:
            self._death = f"The vbash process {how}. Its sandboxes are lost; a new one starts a new process."
            waiting, self._waiting = self._waiting, {}
        self._outbox.put(b"")
        for stopped in list(self._commands.values()):
            stopped.set()
        for deliver in waiting.values():
            deliver({"error": {"message": self._death, "data": {"kind": "died"}}})

    def _receive(self, message: Message) -> None:
        method, params = message.get("method"), message.get("params", {})
        if method is None:
            if deliver := self._waiting.pop(message["id"], None):
                deliver(message)
        elif method == "output":
            self._waiting[params["request"]](message)
        elif method == "abandon":
            self._commands.get(params["call"], threading.Event()).set()
        else:
            stopped = self._commands[params.get("call", 0)] = threading.Event()
            in_thread(lambda: self._answer(message, stopped))

    def _answer(self, request: Message, stopped: threading.Event) -> None:
        params = request["params"]
        try:
            host = self.hosts.get(params["sandbox"])
            if host is None:
                raise VbashError("the sandbox is closed")
            line = _encode({"id": request["id"], "result": host._answer(request["method"], params, stopped)})
        except BaseException as error:
            line = _encode({"id": request["id"], "error": {"code": 1, "message": str(error) or type(error).__name__}})
        self._commands.pop(params.get("call", 0), None)
        self._outbox.put(line)


def _encode(message: Message) -> bytes:
    return json.dumps({"jsonrpc": "2.0", **message}).encode() + b"\n"
