"""Decoding, channels and telephone simulation."""
