"""Follows values through parsed code, to tell what it reads, sends, runs, writes and deletes. Nothing is run."""
