"""Claude Code sub-agents: searching, fetching, plugin discovery and conversion for Opencode."""
