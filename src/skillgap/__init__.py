"""Finds what an autonomous agent cannot do yet and proposes one skill for it."""

__version__ = "0.1.0"
