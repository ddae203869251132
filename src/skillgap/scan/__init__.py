"""The security scan: rules, and what applies them to the files of a skill."""
