"""Searching questioned voices against the suspects, for leads."""
