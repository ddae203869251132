"""The values that the steps of a run hand to one another."""
