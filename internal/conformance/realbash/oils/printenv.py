#!/usr/bin/python3 -IS
"""Print each named environment variable, or None."""
import os
import sys

for name in sys.argv[1:]:
    os.write(1, os.environb.get(os.fsencode(name), b"None") + b"\n")
