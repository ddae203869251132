"""Gap fit: how well a skill's name and description answer a query, from 1 to 5."""
