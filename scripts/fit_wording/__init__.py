"""Fits the weights of `skillgap.scan.wording`."""
