"""Linking a case's calls into probable callers, and what the analyst does with them."""
