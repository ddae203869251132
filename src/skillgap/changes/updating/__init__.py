"""Moving a locked skill to a newer version: by hand, or as a pull request."""
