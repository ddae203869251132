"""What `memory/` says the agent cannot do."""

from skillgap.gaps.report import find_gaps
from skillgap.gaps.secrets import missing_secrets

__all__ = ["find_gaps", "missing_secrets"]
