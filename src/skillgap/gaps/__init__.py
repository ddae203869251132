"""What `memory/` says the agent cannot do."""
