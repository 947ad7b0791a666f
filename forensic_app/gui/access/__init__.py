"""Locking and unlocking the workspace, and the people who can."""
