"""The former home of two names."""

from skillgap.model.skills import Files, main_file

__all__ = ["Files", "main_file"]
