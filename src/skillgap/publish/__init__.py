"""From a decision to a branch, a pull request, a message and a log entry. `templates/` holds the wording."""
