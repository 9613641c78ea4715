"""Read a checkout into a Profile, running none of its code."""
