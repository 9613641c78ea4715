"""Small source edits that let old code run on a newer stack.

This package is copied beside each lock and runs on the locked Python: standard library only,
Python 3.6 syntax, relative imports.
"""
