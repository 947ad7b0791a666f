"""Voxcase's engine: forensic speaker comparison as a library. See docs/library.md."""

__version__ = "0.1.0"
