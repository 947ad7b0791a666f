"""Voxcase's window and command line."""
