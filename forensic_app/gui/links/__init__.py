"""The view of a case's linked calls."""
