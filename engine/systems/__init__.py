"""Build, validate, save and load a system."""
