from skillgap.changes.updating.advance import write_advances

__all__ = ["write_advances"]
