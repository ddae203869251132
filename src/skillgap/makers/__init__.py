"""Skills that the makers of a project's dependencies publish. They are suggested on the dashboard, and no more."""
