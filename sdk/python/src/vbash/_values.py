"""What calls take and give."""

from __future__ import annotations

import os
import threading
import weakref
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any, Literal

from ._connection import Connection, Message

if TYPE_CHECKING:
    from ._sandbox import AsyncSandbox, Sandbox


@dataclass(frozen=True)
class Result:
    """What a script did."""

    stdout_bytes: bytes
    stderr_bytes: bytes
    exit_code: int
    stopped: str | None = None
    """The limit that stopped the script, such as "timeout"."""

    @property
    def stdout(self) -> str:
        """The output as UTF-8, with U+FFFD for what is not."""
        return self.stdout_bytes.decode(errors="replace")

    @property
    def stderr(self) -> str:
        return self.stderr_bytes.decode(errors="replace")


@dataclass(frozen=True)
class Limits:
    """Bounds on each run. Zero means the default, and a negative number no limit."""

    timeout: float = 0
    """In seconds, as job_timeout is. The sizes are in bytes."""
    job_timeout: float = 0
    memory: int = 0
    file_bytes: int = 0
    files: int = 0
    output: int = 0
    depth: int = 0
    jobs: int = 0
    script: int = 0
    steps: int = 0

    def _params(self) -> Message:
        params = dict(vars(self))
        params["timeoutMs"] = milliseconds(params.pop("timeout"))
        params["jobTimeoutMs"] = milliseconds(params.pop("job_timeout"))
        params["fileBytes"] = params.pop("file_bytes")
        return params


def milliseconds(seconds: float) -> int:
    """Convert a time limit, so that a tiny one does not become zero, the default."""
    return max(round(seconds * 1000), 1) if seconds > 0 else -1 if seconds else 0


@dataclass(frozen=True)
class Mount:
    """A folder of this machine in a sandbox. In an overlay, changes stay in memory until they are applied."""

    host: str | os.PathLike[str]
    path: str
    mode: Literal["overlay", "readonly", "writable"] = "overlay"


@dataclass(frozen=True)
class Change:
    path: str
    kind: Literal["created", "modified", "deleted", "touched"]


class Checkpoint:
    """The files at one moment, and a shell's state if a shell took it. It is freed when it is garbage."""

    def __init__(self, connection: Connection, handle: int) -> None:
        self._connection, self._handle = connection, handle
        weakref.finalize(self, connection.release, handle)


@dataclass
class Call:
    """One run of a host command."""

    args: list[str]
    """The arguments, without the command's name."""
    cwd: str
    env: dict[str, str]
    sandbox: Sandbox | AsyncSandbox
    stopped: threading.Event
    """Is set if the script is stopped."""
    _read: Callable[[], bytes] = field(repr=False)
    _used_stdin: bool = field(default=False, repr=False)

    @property
    def stdin_bytes(self) -> bytes:
        """All of the input. If a command never looks at it, it is left for the next one."""
        self._used_stdin = True
        return self._read()

    @property
    def stdin(self) -> str:
        return self.stdin_bytes.decode(errors="replace")


@dataclass(frozen=True)
class Output:
    """What a host command returns if its output is not all."""

    stdout: str | bytes = ""
    stderr: str | bytes = ""
    exit_code: int = 0


@dataclass(frozen=True)
class ToolResult:
    """What a model is told of its call of a tool."""

    text: str
    is_error: bool
    image: dict[str, str] | None = None
    """The "mediaType" and "base64" of a picture that read_file found."""

    def for_anthropic(self, tool_use_id: str) -> dict[str, Any]:
        """Return a tool_result block of the Messages API."""
        content: list[Message] = [{"type": "text", "text": self.text}]
        if self.image:
            source = {"type": "base64", "media_type": self.image["mediaType"], "data": self.image["base64"]}
            content.append({"type": "image", "source": source})
        return {"type": "tool_result", "tool_use_id": tool_use_id, "content": content, "is_error": self.is_error}

    def for_openai(self, tool_call_id: str) -> dict[str, Any]:
        """Return a tool message of the Chat Completions API, which holds only text."""
        note = " The image cannot be shown here." if self.image else ""
        return {"role": "tool", "tool_call_id": tool_call_id, "content": self.text + note}
