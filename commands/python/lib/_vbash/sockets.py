"""Has module socket say that there are none."""

import errno
import os

from _vbash.system import refusing

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

_MESSAGE = "sockets are not available in this sandbox; urllib works where curl does"


def amend(module: dict[str, Any]) -> None:
    module["socket"].__init__ = module["socketpair"] = refusing(OSError, errno.ENOTSUP, _MESSAGE)
    for lookup in "getaddrinfo", "getnameinfo", "gethostbyname", "gethostbyname_ex", "gethostbyaddr", "getprotobyname":
        module[lookup] = refusing(module["gaierror"], module["EAI_FAIL"], _MESSAGE)
    module["gethostname"] = lambda: os.uname().nodename
