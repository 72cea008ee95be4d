#!/usr/bin/python3 -IS
"""Print the arguments as Python 2 prints a list of byte strings."""
import os
import sys

print("[" + ", ".join(repr(os.fsencode(arg))[1:] for arg in sys.argv[1:]) + "]")
