"""Every skill of a project, whoever put it there, and where those without a record came from."""
