#!/usr/bin/python3 -IS
"""Print each given descriptor's number and what can be read from it."""
import os
import sys

for fd in map(int, sys.argv[1:]):
    try:
        os.write(1, b"%d: %s" % (fd, os.read(fd, 1024)))
    except OSError as error:
        sys.exit(f"cannot read descriptor {fd}: {error}")
