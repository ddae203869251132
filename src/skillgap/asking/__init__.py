"""What people ask for: a skill by its name or its tick box, and an answer to their issue."""
