"""From a query to skills: the curated catalogs, and the directories that point at others."""
