"""Voxcase's engine: forensic speaker comparison as a library. See docs/library.md."""

__version__ = "0.1.0"
SOFTWARE = f"Voxcase {__version__}"
"""As reports and the audit log name it."""
