"""The overview of a case, and its people."""
