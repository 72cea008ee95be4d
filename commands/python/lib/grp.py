"""The groups of the sandbox, from /etc/group."""

from collections import namedtuple

struct_group = namedtuple("struct_group", "gr_name gr_passwd gr_gid gr_mem")


def getgrall() -> list[struct_group]:
    try:
        with open("/etc/group") as file:
            rows = [line.rstrip("\n").split(":") for line in file]
    except OSError:
        return []
    return [struct_group(r[0], r[1], int(r[2]), r[3].replace(",", " ").split()) for r in rows if len(r) == 4]


def getgrgid(id: int) -> struct_group:
    for group in getgrall():
        if group.gr_gid == id:
            return group
    raise KeyError(f"getgrgid(): gid not found: {id}")


def getgrnam(name: str) -> struct_group:
    for group in getgrall():
        if group.gr_name == name:
            return group
    raise KeyError(f"getgrnam(): name not found: {name!r}")
