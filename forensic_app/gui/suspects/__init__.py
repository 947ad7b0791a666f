"""The database of suspects."""
