"""What the runs of the last week report, and how much it weighs."""
