"""Every change to a repository's skills, and the checks on what is installed."""
