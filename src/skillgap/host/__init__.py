"""The outside world: processes, git, HTTP, GitHub, the clock, the disk and the embedding model."""
