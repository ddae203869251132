"""One searchable file of the skills in many public repositories."""
