"""The torch trainer for small speaker networks."""
