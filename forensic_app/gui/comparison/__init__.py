"""A comparison's path, from its propositions to its issued report."""
