"""The steps of a night: observe, plan, apply, report. Each returns a value that the next one reads."""
