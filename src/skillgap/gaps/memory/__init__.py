"""The files of `memory/`, read into values."""
