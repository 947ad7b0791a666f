"""Bringing recordings and their call records into a case."""
