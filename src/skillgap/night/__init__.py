"""The steps of a night: observe, plan, apply, report. None calls one that comes after it."""
