"""Has http.client, and so urllib, make each request with the sandbox's curl.

One list of allowed URLs then governs both.
"""

import errno
import io
import re

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

_TIMED_OUT = 28  # curl's status


class _Exchange:
    """Stands for a socket: it keeps a request until that is complete."""

    def __init__(self, origin: str, timeout: object) -> None:
        self._origin, self._timeout, self._sent = origin, timeout, bytearray()
        self._response = io.BytesIO()

    def sendall(self, data: bytes) -> None:
        self._sent += data

    def settimeout(self, timeout: float | None) -> None:
        self._timeout = timeout

    def close(self) -> None:
        self._sent.clear()

    def makefile(self, mode: str) -> io.BufferedReader[io.BytesIO]:
        if self._sent:
            self.complete()
        return io.BufferedReader(self._response)

    def complete(self) -> None:
        head, _, body = bytes(self._sent).partition(b"\r\n\r\n")
        self._sent.clear()
        line, *fields = head.decode("latin-1").split("\r\n")
        method, target, _ = line.split(" ")
        if any(field.lower() == "transfer-encoding: chunked" for field in fields):
            body = _unchunked(body)
        self._response = io.BytesIO(_fetch(self._options(method, target, fields, body), body))

    def _options(self, method: str, target: str, fields: list[str], body: bytes) -> list[str]:
        options = ["--url", self._origin + target if target.startswith("/") else target]
        options += ["-I", "-o", "/dev/null"] if method == "HEAD" else ["-X", method]
        given = set()
        for field in fields:
            name, _, value = field.partition(":")
            given.add(name.lower())
            if name.lower() not in ("host", "content-length", "transfer-encoding", "connection"):
                options += ["-H", field if value.strip() else name + ";"]
        for default in sorted({"accept", "content-type", "user-agent"} - given):
            options += ["-H", default + ":"]
        if body or "content-length" in given:
            options += ["--data-binary", "@-"]
        if isinstance(self._timeout, int | float):
            options += ["-m", f"{max(self._timeout, 0.001):.3f}"]
        return options


def _unchunked(body: bytes) -> bytes:
    source, parts = io.BytesIO(body), []
    while size := int(source.readline(), 16):
        parts.append(source.read(size))
        source.readline()
    return b"".join(parts)


def _fetch(options: list[str], body: bytes) -> bytes:
    """Return the response as a server would have sent it."""
    import subprocess

    try:
        command = ["/usr/bin/curl", "-gsS", "-D", "/dev/stderr", *options]
        done = subprocess.run(command, input=body, capture_output=True, env={}, check=False)
    except FileNotFoundError:
        raise OSError(errno.ENETUNREACH, "this sandbox has no network access") from None
    lines = done.stderr.strip().splitlines()
    if done.returncode == _TIMED_OUT:
        raise TimeoutError("timed out")
    if done.returncode:
        raise ConnectionError(re.sub(r"^curl: (\(\d+\) )?", "", lines[-1].decode(errors="replace")))
    head = [b"HTTP/1.1 " + lines[0].partition(b" ")[2]]
    head += [line for line in lines[1:] if not line.lower().startswith(b"transfer-encoding:")]  # curl undid it
    return b"\r\n".join([*head, b"", done.stdout])


def _connect(connection: Any) -> None:
    scheme, usual_port = ("https", 443) if connection.default_port == 443 else ("http", 80)
    host = f"[{connection.host}]" if ":" in connection.host else connection.host
    port = "" if connection.port == usual_port else f":{connection.port}"
    connection.sock = _Exchange(f"{scheme}://{host}{port}", connection.timeout)


def amend(module: dict[str, Any]) -> None:
    send = module["HTTPConnection"].request

    def request(connection: Any, *args: Any, **keywords: Any) -> None:
        send(connection, *args, **keywords)
        if isinstance(connection.sock, _Exchange):
            connection.sock.complete()  # urllib expects a failure to connect here, and makes it a URLError

    module["HTTPConnection"].request = request
    module["HTTPResponse"].fp = None  # it is closed even if it could not be made
    module["HTTPConnection"].connect = module["HTTPSConnection"].connect = _connect
