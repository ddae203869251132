"""The files that skillgap reads and writes."""
