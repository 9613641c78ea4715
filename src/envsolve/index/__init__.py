"""Package indexes: the only stage that uses the network."""
