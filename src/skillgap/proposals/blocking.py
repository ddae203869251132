"""Moved."""

from skillgap.proposals.workspace import why_blocked

__all__ = ["why_blocked"]
