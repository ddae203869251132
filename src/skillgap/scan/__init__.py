"""The security scan: rules, and what applies them to the files of a skill."""

from skillgap.scan.rules import RULES
from skillgap.scan.scanner import scan_files, verdict

__all__ = ["RULES", "scan_files", "verdict"]
