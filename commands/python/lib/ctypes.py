"""Stands in the place of ctypes, which would need native libraries."""

raise ImportError("ctypes is not available in this sandbox", name="ctypes")
