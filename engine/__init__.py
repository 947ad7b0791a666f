"""Voxcase's engine: forensic speaker comparison as a library. See docs/library.md."""

__version__ = "0.2.0"
SOFTWARE = f"Voxcase {__version__}"
"""As reports and the audit log name it."""
