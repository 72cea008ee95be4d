"""Fits CPython to the sandbox. The host calls the functions of this module."""

import errno
import gc
import os
import sys

from _vbash import system

TYPE_CHECKING = False  # importing typing would slow every start
if TYPE_CHECKING:
    from typing import Any, TextIO


def install() -> None:
    """Make the changes that are the same for every script."""
    sys.platform = "linux"  # as the sandbox's uname says, and as scripts expect
    system.install()


def begin(script: str | None) -> None:
    """Prepare for the script that is about to run."""
    if os.environ.get("TZ", "UTC") != "UTC":
        system.tzset()
    if sys.prefix != sys.base_prefix:
        os.environ.pop("PYTHONEXECUTABLE", None)  # module venv sets it for this process alone
    if script is None:
        return
    try:
        os.stat(script)
    except OSError as error:  # C would report it with Emscripten's number
        if error.errno != errno.ENOTDIR:  # it may be inside a zip file
            print(f"{sys.orig_argv[0]}: can't open file {script!r}: [Errno {error.errno}] {error.strerror}", file=sys.stderr, flush=True)
            os._exit(2)


def set_environment(environment: bytes) -> None:
    """Give a copy of a started interpreter its variables."""
    os.environ.clear()
    for entry in environment.split(b"\0"):
        name, equals, value = entry.partition(b"=")
        if name and equals:
            os.environb[name] = value


def resume(buffered: bool) -> None:
    """Bring that copy to where booting would have brought it."""
    vars(sys)["getfilesystemencoding"] = lambda: "utf-8"  # only booting normalises the name
    for fd, name_of_stream in enumerate(["stdin", "stdout", "stderr"]):
        stream = _open_standard(fd, name_of_stream, unbuffered=fd > 0 and not buffered)
        setattr(sys, name_of_stream, stream)
        setattr(sys, f"__{name_of_stream}__", stream)
    # The script's globals must not be frozen, or a file that it leaves open might never be flushed.
    main = type(sys)("__main__")
    vars(main).update(vars(sys.modules["__main__"]))
    sys.modules["__main__"] = main
    if search := os.environ.get("PYTHONPATH"):
        sys.path[:0] = dict.fromkeys(map(os.path.abspath, search.split(":")))
    site = sys.modules["site"]
    site.addsitepackages(None)  # the packages may have .pth files
    site.execsitecustomize()


def _open_standard(fd: int, name: str, *, unbuffered: bool) -> TextIO:
    io = sys.modules["_io"]
    mode = "w" if fd else "r"
    binary = io.open(fd, mode + "b", 0 if unbuffered else -1, closefd=False)
    getattr(binary, "raw", binary).name = f"<{name}>"
    errors = "backslashreplace" if fd == 2 else "surrogateescape"
    stream: Any = io.TextIOWrapper(binary, "utf-8", errors, "\n", fd == 2 and not unbuffered, unbuffered)
    stream.mode = mode
    return stream  # type: ignore[no-any-return]


def settle() -> None:
    """Prepare an interpreter that has booted to be copied."""
    import linecache  # noqa: F401  # CPython needs it for -c, and it is slow to load

    sys.path_importer_cache.clear()  # these listed a library that had no packages
    gc.collect()


def freeze() -> None:
    """Spare every later collection the objects that booting made, which are never garbage."""
    gc.freeze()


def bytecode(name: bytes, source: bytes) -> bytes:
    """Return the .pyc file for a source, marked as one that is never out of date."""
    external = sys.modules["_frozen_importlib_external"]
    code = compile(source, os.fsdecode(name), "exec", dont_inherit=True)
    return bytes(external._code_to_hash_pyc(code, bytes(8), False))


def containers() -> list[object]:
    """Return every object that may hold hashes, except strings and bytes."""
    found = gc.get_objects()
    seen = set(map(id, found))
    for item in found:  # the collector does not track tuples of constants
        inner = [item.co_consts] if isinstance(item, type(install.__code__)) else gc.get_referents(item)
        for other in inner:
            if id(other) not in seen:
                seen.add(id(other))
                found.append(other)
    return found
