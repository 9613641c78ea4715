"""Explain what is already broken or installed: diagnose, doctor, verify and check."""
