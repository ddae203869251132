"""Installing a skill: by hand, or as a pull request."""
