"""These commands run on the workspace that casework's own tests use."""

from tests.casework.conftest import add_call, call, case, suspects, voxcase, workspace

__all__ = ["add_call", "call", "case", "suspects", "voxcase", "workspace"]
