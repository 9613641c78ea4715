"""The constraint database, as typed look-ups."""
