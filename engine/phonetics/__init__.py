"""Acoustic phonetics: F0, formants, articulation rate and the alignment of a phrase. Nothing here gives an LR."""
