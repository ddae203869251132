"""The places in which a gap can show."""
