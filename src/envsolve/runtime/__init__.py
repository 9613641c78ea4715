"""What the install scripts run inside a locked environment: standard library only, Python 3.6+."""
