"""What `memory/` says the agent cannot do."""

from skillgap.gaps.activity import missing_secrets
from skillgap.gaps.report import find_gaps

__all__ = ["find_gaps", "missing_secrets"]
