"""Searches, and the queue of leads."""
