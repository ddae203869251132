"""The steps of `upkeep`: observe, plan, apply, report. Each returns a value that the next one reads."""
