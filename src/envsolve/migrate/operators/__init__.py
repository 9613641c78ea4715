"""Replacements for vendored operators. Rules write their text into a checkout; envsolve never imports them."""
