"""A bash and a file system for AI agents, in a sandbox that a child process serves."""

from ._connection import ApplyError, ProcessDied, VbashError
from ._sandbox import AsyncSandbox, AsyncShell, Sandbox, Shell
from ._values import Call, Change, Checkpoint, Limits, Mount, Output, Result, ToolResult

__all__ = [
    "ApplyError",
    "AsyncSandbox",
    "AsyncShell",
    "Call",
    "Change",
    "Checkpoint",
    "Limits",
    "Mount",
    "Output",
    "ProcessDied",
    "Result",
    "Sandbox",
    "Shell",
    "ToolResult",
    "VbashError",
]
