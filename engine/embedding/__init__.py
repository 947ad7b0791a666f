"""Features and extractors."""
