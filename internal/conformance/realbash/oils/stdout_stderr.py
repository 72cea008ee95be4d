#!/usr/bin/python3 -IS
"""Print a line to stderr, then one to stdout. Arguments: stdout, stderr, status."""
import sys

out, err, status = (sys.argv[1:] + ["STDOUT", "STDERR", "0"][len(sys.argv) - 1:])[:3]
print(err, file=sys.stderr, flush=True)
print(out)
sys.exit(int(status))
