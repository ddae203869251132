"""The one install path, and the checks on what it installed."""
