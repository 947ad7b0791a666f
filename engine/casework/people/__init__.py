"""A case as people, and the briefing."""
