"""Replacements for vendored operators. Rules copy their text into a checkout; nothing imports them."""
