"""Moved."""

from skillgap.proposals.pull_request import with_postscript

__all__ = ["with_postscript"]
