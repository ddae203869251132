"""Moved."""

from skillgap.proposals.workspace import LocalWorkspace

__all__ = ["LocalWorkspace"]
