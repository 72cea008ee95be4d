"""The users of the sandbox, from /etc/passwd."""

from collections import namedtuple

struct_passwd = namedtuple("struct_passwd", "pw_name pw_passwd pw_uid pw_gid pw_gecos pw_dir pw_shell")


def getpwall() -> list[struct_passwd]:
    try:
        with open("/etc/passwd") as file:
            rows = [line.rstrip("\n").split(":") for line in file]
    except OSError:
        return []
    return [struct_passwd(r[0], r[1], int(r[2]), int(r[3]), r[4], r[5], r[6]) for r in rows if len(r) == 7]


def getpwuid(uid: int, /) -> struct_passwd:
    for user in getpwall():
        if user.pw_uid == uid:
            return user
    raise KeyError(f"getpwuid(): uid not found: {uid}")


def getpwnam(name: str, /) -> struct_passwd:
    for user in getpwall():
        if user.pw_name == name:
            return user
    raise KeyError(f"getpwnam(): name not found: {name!r}")
