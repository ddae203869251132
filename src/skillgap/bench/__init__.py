"""`skillgap bench`: speed, traffic and growth, each ratio taken side by side in one run."""
