"""Audit this machine and an environment that is already installed."""
