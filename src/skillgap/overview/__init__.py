"""How things stand after the jobs: whether installed skills helped, and the dashboard that lists all that is open."""
