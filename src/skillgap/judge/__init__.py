"""From skills to candidates to a decision: fit, runtime needs, gates and mode."""
