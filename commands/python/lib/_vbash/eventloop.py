"""Has asyncio wake its loop through a pipe, since there are no sockets."""

import os

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any


class _PipeEnd:
    """As much of a socket as the loop uses."""

    def __init__(self, fd: int) -> None:
        self._fd = fd

    def fileno(self) -> int:
        return self._fd

    def recv(self, size: int) -> bytes:
        return os.read(self._fd, size)

    def send(self, data: bytes) -> int:
        return os.write(self._fd, data)

    def close(self) -> None:
        os.close(self._fd)


def _make_self_pipe(loop: Any) -> None:
    ends = os.pipe()
    for fd in ends:
        os.set_blocking(fd, False)
    loop._ssock, loop._csock = map(_PipeEnd, ends)
    loop._internal_fds += 1
    loop._add_reader(ends[0], loop._read_from_self)


def amend(module: dict[str, Any]) -> None:
    module["BaseSelectorEventLoop"]._make_self_pipe = _make_self_pipe
