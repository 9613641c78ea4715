"""From a lock to the files that rebuild it."""
