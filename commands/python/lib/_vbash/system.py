"""The parts of Linux that Emscripten lacks: children, hard links, locks and identity."""

import _signal  # type: ignore[import-not-found]
import _thread
import errno
import fcntl
import gc
import os
import posix
import sys
import time

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable, Mapping, Sequence
    from typing import IO, NoReturn

    type Path = str | bytes | os.PathLike[str] | os.PathLike[bytes]

_WORKING_DIR = -100
_USER = 1000
_set_handler = _signal.signal
_c_strerror = os.strerror
_c_errnos = {0: 0}  # Emscripten's number for each of Linux's
_interval = 0.0


def ask(*fields: Path | int) -> int:
    """Make a request of the host, and raise its error."""
    parts = [b"%d" % field if isinstance(field, int) else os.fsencode(field) for field in fields]
    if any(b"\0" in part for part in parts):
        raise ValueError("embedded null byte")
    while True:
        result: int = sys._vbash_host(b"\0".join(parts))  # type: ignore[attr-defined]
        if result >= 0:
            return result
        if result != -errno.EINTR:
            raise OSError(-result, os.strerror(-result))


def spawn(
    args: Sequence[Path],
    env: Mapping[Path, Path] | None = None,
    cwd: Path = "",
    streams: Sequence[int] = (0, 1, 2),
) -> int:
    """Start a program of the sandbox, and return its process id."""
    variables = os.environb if env is None else {os.fsencode(name): os.fsencode(env[name]) for name in env}
    if any(b"=" in name for name in variables):
        raise ValueError("illegal environment variable name")
    return ask("spawn", *streams, cwd, len(args), *args, *(name + b"=" + value for name, value in variables.items()))


def waitpid(pid: int, options: int, /) -> tuple[int, int]:
    try:
        return pid, ask("wait", pid, not options & os.WNOHANG)
    except BlockingIOError:
        return 0, 0


def system(command: Path) -> int:
    return waitpid(spawn(["/bin/sh", "-c", command]), 0)[1]


def execve(path: Path, argv: Sequence[Path], env: Mapping[Path, Path] | None = None) -> NoReturn:
    """Run a program and end with its status, which is as near to replacing this one as can be."""
    if not argv or not argv[0]:
        raise ValueError("execv() arg 2 must not be empty")
    status = waitpid(spawn([os.path.abspath(path), *argv[1:]], env), 0)[1]
    os._exit(status >> 8)


def kill(pid: int, signal: int, /) -> None:
    if pid == getpid() and signal not in (0, _signal.SIGKILL):
        _signal.raise_signal(signal)
    else:
        ask("kill", pid, signal)


def getpid() -> int:
    return ask("pid")


def pidfd_open(pid: int, flags: int = 0) -> int:
    if pid == getpid():  # asyncio tries this first, and it must never be readable
        return os.pipe()[0]
    return ask("watch", pid)


def link(
    src: Path,
    dst: Path,
    *,
    src_dir_fd: int | None = None,
    dst_dir_fd: int | None = None,
    follow_symlinks: bool = True,
) -> None:
    target = os.path.realpath(src) if follow_symlinks and src_dir_fd is None else src
    try:
        ask("link", src_dir_fd or _WORKING_DIR, target, dst_dir_fd or _WORKING_DIR, dst)
    except OSError as error:
        raise OSError(error.errno, error.strerror, os.fspath(src), None, os.fspath(dst)) from None


def mkfifo(path: Path, mode: int = 0o666) -> None:
    ask("mkfifo", path, mode)


def flock(file: int | IO[bytes], operation: int, /) -> None:
    kind = {fcntl.LOCK_UN: 0, fcntl.LOCK_SH: 1, fcntl.LOCK_EX: 2}[operation & ~fcntl.LOCK_NB]
    ask("flock", file if isinstance(file, int) else file.fileno(), kind, not operation & fcntl.LOCK_NB)


def uname() -> os.uname_result:
    return os.uname_result(("Linux", "localhost", "6.1.0", "#1 SMP vbash", "wasm32"))


def signal(number: int, handler: object, /) -> object:
    previous = _set_handler(number, handler)
    if number == _signal.SIGPIPE:
        ask("sigpipe", handler != _signal.SIG_DFL)
    return previous


def setitimer(which: int, seconds: float, interval: float = 0.0, /) -> tuple[float, float]:
    if which != _signal.ITIMER_REAL:
        raise _signal.ItimerError(errno.ENOTSUP, "only ITIMER_REAL is available in this sandbox")
    global _interval
    previous = ask("alarm", round(seconds * 1e6), round(interval * 1e6)) / 1e6, _interval
    _interval = interval
    return previous


def alarm(seconds: int, /) -> int:
    return int(-(-setitimer(_signal.ITIMER_REAL, seconds)[0] // 1))


def strerror(code: int, /) -> str:
    return _c_strerror(_c_errnos[code]) if code in _c_errnos else f"Unknown error {code}"


def _renumber_errors() -> None:
    """Give module errno, and the table by which OSError picks a subclass, the numbers of Linux."""
    linux = {number: ask("errno", number) for number in errno.errorcode}
    _c_errnos.update({new: old for old, new in linux.items()})
    vars(errno).update({name: linux[number] for name, number in vars(errno).items() if isinstance(number, int)})
    subclasses = next(d for d in gc.get_referrers(FileNotFoundError) if isinstance(d, dict) and _c_errnos[errno.ENOENT] in d)
    for table in vars(errno)["errorcode"], subclasses:
        renumbered = {linux[number]: value for number, value in table.items()}
        table.clear()
        table.update(renumbered)


def tzset() -> None:
    ask("zone", os.environ.get("TZ", ""))
    year = time.localtime().tm_year
    seasons = [time.localtime(time.mktime((year, month, 1, 0, 0, 0, 0, 0, -1))) for month in (1, 7)]
    standard, summer = sorted(seasons, key=lambda moment: moment.tm_gmtoff)
    time.timezone, time.altzone = -standard.tm_gmtoff, -summer.tm_gmtoff
    time.daylight = int(time.timezone != time.altzone)
    time.tzname = (standard.tm_zone, summer.tm_zone)


def refusing(kind: type[Exception], *message: object) -> Callable[..., NoReturn]:
    """Return a function that fails with a message, whatever it is given."""

    def refuse(*args: object, **keywords: object) -> NoReturn:
        raise kind(*message)

    return refuse


def install() -> None:
    """Put these functions in the place of the built-in ones."""
    _renumber_errors()
    replacements: dict[str, object] = {
        function.__name__: function for function in (waitpid, system, execve, kill, getpid, pidfd_open, link, mkfifo, uname, strerror)
    }
    replacements |= dict.fromkeys(["geteuid", "getgid", "getegid"], lambda: _USER)
    replacements["execv"] = execve
    replacements["killpg"] = kill  # a child's signals reach all that it has started
    replacements["fork"] = refusing(OSError, errno.ENOSYS, "fork is not available in this sandbox; use subprocess")
    vars(posix).update(replacements)
    vars(os).update(replacements)
    no_threads = refusing(RuntimeError, "can't start new thread: threads are not available in this sandbox")
    vars(_thread).update(start_new_thread=no_threads, start_joinable_thread=no_threads)
    vars(time)["tzset"] = tzset
    vars(fcntl)["flock"] = flock
    vars(_signal).update(signal=signal, alarm=alarm, setitimer=setitimer)
