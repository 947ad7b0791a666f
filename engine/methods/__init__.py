"""The field's earlier methods and the network trainer, for teaching and laboratories. Casework needs none of it."""
