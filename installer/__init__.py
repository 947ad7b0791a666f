"""Builds the application that runs without Python. `python -m installer.build` is the entrance."""
