"""Has module subprocess start the sandbox's commands."""

import os
import sys

from _vbash import system

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any


def _execute_child(
    self: Any,
    args: Any,
    executable: Any,
    preexec_fn: object,
    close_fds: bool,
    pass_fds: tuple[int, ...],
    cwd: Any,
    env: Any,
    startupinfo: object,
    creationflags: int,
    shell: bool,
    *rest: Any,
) -> None:
    pipes, (_, gid, gids, uid, umask, *_) = rest[:6], rest[6:]
    given = {"pass_fds": pass_fds, "user": uid, "group": gid, "extra_groups": gids, "umask": umask >= 0}
    given["preexec_fn"] = preexec_fn not in (None, os.setsid, os.setpgrp)  # each child leads a group anyway
    for name, value in given.items():
        if value:
            raise NotImplementedError(f"subprocess: {name} is not supported in this sandbox")
    args = [args] if isinstance(args, str | bytes | os.PathLike) else list(args)
    if shell:
        args = ["/bin/sh", "-c", *args]
    args[0] = executable or args[0]
    sys.audit("subprocess.Popen", args[0], args, cwd, env)
    if cwd is not None:
        os.scandir(cwd).close()  # so that the error names the folder
    streams = [own if fd == -1 else fd for own, fd in enumerate([pipes[0], pipes[3], pipes[5]])]
    try:
        self.pid = system.spawn(args, env, cwd or "", streams)
    except OSError as error:
        raise OSError(error.errno, error.strerror, args[0]) from None
    self._child_created = True
    self._close_pipe_fds(*pipes)


def amend(module: dict[str, Any]) -> None:
    module["Popen"]._execute_child = _execute_child
