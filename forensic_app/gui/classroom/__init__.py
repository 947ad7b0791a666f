"""The classroom: lessons for a trainer to show."""
